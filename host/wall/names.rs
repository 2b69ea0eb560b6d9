//! How names compare, and which of them are reserved for unfinished writes and for histories.
//!
//! WASI has no permissions and no atomic replacement, so guest and wall agree on names instead.
//! `docs/architecture.md` lists them.

use std::borrow::Cow;
use std::path::Path;

use caseless::Caseless;
use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

const RESERVED: &str = ".rootbound-tmp-";
/// The wall's own file, made for a moment to see which mode a new file gets.
pub const MODE_SAMPLE: &str = ".rootbound-tmp-mode";
/// The file by which machines take turns in a root. Its name is reserved, so every release hides it.
pub const LOCK: &str = ".rootbound-tmp-lock";
/// The first name that a guest tries for a batch, at the top of a root.
pub const FIRST_BATCH: &str = ".rootbound-tmp-batch-0";
/// A tree has this name while the wall empties it.
pub const GONE: &str = ".rootbound-tmp-gone-0";
/// Every history's folder has this ending, so that a grant need not know of one to be kept out of it.
const HISTORY_ENDING: &str = ".rootbound-history";

/// What a temporary file or folder is for, as its name says.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Purpose {
    Replacement,
    Copy {
        /// The source's inode.
        source: u64,
        /// A move, like a rename, takes nothing from what it replaces.
        is_move: bool,
    },
    /// A list of changes, for the gate to make all or none of.
    Batch,
    /// Whatever is renamed to it is thereby removed, with all that it holds.
    Gone,
}

/// One spelling for all names that some filesystem takes to be the same.
pub fn fold(name: &str) -> Cow<'_, str> {
    if name.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
        return name.into();
    }
    if name.is_ascii() {
        return name.to_ascii_lowercase().into();
    }
    name.chars().filter(|character| !is_invisible(*character)).nfd().default_case_fold().nfc().collect()
}

fn is_invisible(character: char) -> bool {
    matches!(
        character,
        '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{206F}' | '\u{FEFF}'
    )
}

/// Whether some filesystem would take this for a reserved name.
pub fn is_reserved(name: &str) -> bool {
    let could_be = name.starts_with(|first: char| first == '.' || is_invisible(first));
    could_be && fold(name).starts_with(RESERVED)
}

/// Whether some filesystem could take this for the name of the lock file.
pub fn is_lock(name: &str) -> bool {
    is_reserved(name) && fold(name).starts_with(LOCK)
}

/// Whether some filesystem would take this for the name of a history's folder.
pub fn is_history(name: &str) -> bool {
    // FAT and SMB drop dots and spaces at the end of a name.
    let name = name.trim_end_matches(['.', ' ']);
    let could_be = name.ends_with(|last: char| matches!(last, 'y' | 'Y') || is_invisible(last));
    could_be && fold(name).ends_with(HISTORY_ENDING)
}

/// The root's own name is there for people, and the hash tells roots apart.
pub fn history_folder(key: &Path) -> String {
    let own = key.file_name().unwrap_or_default().to_string_lossy();
    let own: String = own.chars().filter(char::is_ascii_alphanumeric).take(32).collect();
    let hash = format!("{:x}", Sha256::digest(key.as_os_str().as_encoded_bytes()));
    format!("{own}_{}{HISTORY_ENDING}", &hash[..32])
}

/// The names to try for the temporary file of a replacement.
pub fn replacement_names() -> impl Iterator<Item = String> {
    (0..1000).map(|attempt| format!("{RESERVED}{attempt}"))
}

/// Where the new content of a batch's record waits for its turn.
pub fn staged(number: usize) -> String {
    format!("{RESERVED}new-{number}")
}

/// Where what a batch's record replaces or removes stays until the batch is through.
pub fn kept(number: usize) -> String {
    format!("{RESERVED}old-{number}")
}

/// Whether [`staged`] or [`kept`] gives this name.
pub fn is_of_batch(name: &str) -> bool {
    is_ours(name) && matches!(name[RESERVED.len()..].split('-').next(), Some("new" | "old"))
}

/// Whether Rootbound itself gives out exactly this name. No other is ever removed as a leftover.
pub fn is_ours(name: &str) -> bool {
    name == MODE_SAMPLE || name == LOCK || parse(name).is_some()
}

pub fn purpose(name: &str) -> Purpose {
    parse(name).unwrap_or(Purpose::Replacement)
}

fn parse(name: &str) -> Option<Purpose> {
    let is_attempt = |word: &str| word.len() <= 3 && word.parse::<u16>().is_ok();
    let words: Vec<_> = name.strip_prefix(RESERVED)?.split('-').collect();
    match words[..] {
        // Users' disks may still have leftovers of the second form.
        [attempt] | ["copy", attempt] if is_attempt(attempt) => Some(Purpose::Replacement),
        ["new" | "old", number] if number.parse::<u32>().is_ok() => Some(Purpose::Replacement),
        ["batch", attempt] if is_attempt(attempt) => Some(Purpose::Batch),
        ["gone", attempt] if is_attempt(attempt) => Some(Purpose::Gone),
        ["copy", attempt, kind @ ("of" | "from"), inode] if is_attempt(attempt) => {
            Some(Purpose::Copy { source: inode.parse().ok()?, is_move: kind == "from" })
        }
        _ => None,
    }
}
