//! Removes temporary files: a transaction's own, and those that no journal accounts for.

use std::fs::File;
use std::io;
use std::sync::PoisonError;
use std::time::Duration;

use super::change;
use super::names::{self, Temporary};
use super::root::RootFolder;
use crate::sys::{self, Flow, Kind, Unreadable};

const MAX_REMEMBERED_FOLDERS: usize = 256;
/// The journal that lists a temporary file may be another grant's, which has this long to come back to it.
const JOURNAL_LIFETIME: Duration = Duration::from_hours(30 * 24);
const MAX_NAMES: usize = 250_000;

/// Removes whatever has `name`, with all that it holds.
pub fn remove_whole(folder: &File, name: &str) -> io::Result<()> {
    let Some(stat) = sys::stat_at(folder, name)? else { return Ok(()) };
    if stat.kind == Kind::Folder {
        sys::walk::<io::Error>(&sys::open_folder(folder, name)?, Unreadable::Fail, |found| {
            if found.is_done || found.stat.kind != Kind::Folder {
                change::remove(found.folder, found.name, found.stat.kind)?;
            }
            Ok(Flow::Go)
        })?;
    }
    change::remove(folder, name, stat.kind)
}

/// Reading a large folder at every write would be slow, so a sandbox sweeps each only at its first write there.
pub fn sweep_once(root: &RootFolder, folder: &File) -> io::Result<()> {
    let mut swept = root.swept.lock().unwrap_or_else(PoisonError::into_inner);
    if swept.len() == MAX_REMEMBERED_FOLDERS {
        swept.clear();
    }
    if swept.insert(sys::stat(folder)?.id) {
        for entry in sys::names(folder)?.take(MAX_NAMES) {
            remove_if_leftover(folder, &entry?.0.to_string_lossy());
        }
    }
    Ok(())
}

/// A call of the first release that was killed amid many files has leftovers in any number of folders.
pub fn sweep_after_old_batch(root: &RootFolder) -> io::Result<()> {
    if sys::stat_at(&root.file, names::OLD_BATCH)?.is_none() {
        return Ok(());
    }
    sys::walk(&root.file, Unreadable::Skip, |found| {
        let name = found.name.to_string_lossy();
        let is_passed_over =
            found.is_done || names::is_history(&name) || remove_if_leftover(found.folder, &name);
        Ok(if is_passed_over { Flow::Skip } else { Flow::Go })
    })
}

/// Returns whether `name` is a temporary one.
fn remove_if_leftover(folder: &File, name: &str) -> bool {
    let Some(temporary) = names::as_temporary(name) else { return false };
    let is_old = || {
        sys::stat_at(folder, name)
            .is_ok_and(|stat| stat.is_some_and(|stat| stat.changed.age() > JOURNAL_LIFETIME))
    };
    if temporary == Temporary::Loose || is_old() {
        // What stays is hidden, and a later sweep tries again.
        let _ = remove_whole(folder, name);
    }
    true
}
