//! The histories in one folder: which of them is a root's, and whose each is.

use std::fs::File;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::commit::names;
use crate::sys::{self, Disk, Identity, OwnFolder};
use crate::wall::real_as_far_as_it_exists;

const ABOUT: &str = "root.json";

/// What a history says of itself outside its database, so that many are quickly looked through.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct About {
    /// The root's real path at its latest change.
    pub path: String,
    pub inode: u64,
    pub keep_seconds: u64,
}

/// Where a root's history is, or will be.
pub struct Home {
    /// What other roots' histories know this root by.
    pub key: PathBuf,
    pub folder: PathBuf,
    /// The name that it should have, if it is a history of format 1, which went by the path alone.
    pub successor: Option<PathBuf>,
}

impl About {
    pub fn read(history: &Path) -> Option<Self> {
        serde_json::from_reader(OwnFolder::open(history).ok()?.open_file(ABOUT).ok()?.take(64 << 10)).ok()
    }

    pub fn write(&self, history: &OwnFolder) -> std::io::Result<()> {
        history.put(ABOUT, &serde_json::to_vec(self)?)
    }

    pub fn keep(&self) -> Duration {
        Duration::from_secs(self.keep_seconds)
    }
}

/// The folders of all histories in `top`.
pub fn list(top: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = top.read_dir().into_iter().flatten().flatten();
    entries.filter(|entry| names::is_history(&entry.file_name().to_string_lossy())).map(|entry| entry.path())
}

impl Home {
    /// A history belongs to a folder and not to its path, as far as the disk can tell the two apart.
    pub fn of(top: &Path, real: &Path, root: &File) -> Self {
        let key = shared_key(top, real, root).unwrap_or_else(|| real.into());
        let by_path = top.join(names::history_folder(&key, key.as_os_str().as_encoded_bytes()));
        let Some(identity) = Identity::of(root).ok().filter(|_| sys::has_lasting_inodes(root)) else {
            return Self { key, folder: by_path, successor: None };
        };
        let with_path = [real.as_os_str().as_encoded_bytes(), &identity.inode().to_le_bytes()].concat();
        let mut folder = top.join(names::history_folder(real, &with_path));
        if !folder.exists() && follows_renames(root, identity) {
            let own = by_identity(top, real, identity);
            if !About::read(&own).is_some_and(|about| is_snapshot_of(&about, root, identity)) {
                folder = own;
            }
        }
        match !folder.exists() && by_path.exists() {
            true => Self { key, folder: by_path, successor: Some(folder) },
            false => Self { key, folder, successor: None },
        }
    }

    /// Ties a history of format 1 to the folder that is at its path now.
    pub fn adopt(&mut self) {
        if let Some(successor) = self.successor.take()
            && (std::fs::rename(&self.folder, &successor).is_ok() || successor.exists())
        {
            self.folder = successor;
        }
    }
}

/// An inode alone can be given to a later folder.
pub fn follows_renames(root: &File, identity: Identity) -> bool {
    identity.has_birth() && sys::has_lasting_inodes(root) && sys::has_lasting_births(root)
}

/// The start of the name is the root's when the history was begun.
fn by_identity(top: &Path, real: &Path, identity: Identity) -> PathBuf {
    let name = names::history_folder(real, &identity.to_bytes());
    let ending = &name[name.find('_').unwrap_or(0)..];
    let renamed = || list(top).find(|other| other.to_string_lossy().ends_with(ending));
    Some(top.join(&name)).filter(|folder| folder.exists()).or_else(renamed).unwrap_or_else(|| top.join(&name))
}

/// A snapshot of a disk has the inodes of the original, which may still be in use.
fn is_snapshot_of(about: &About, root: &File, identity: Identity) -> bool {
    let device = |folder: &File| sys::stat(folder).ok().map(|stat| stat.id.device);
    sys::start::open_root(Path::new(&about.path)).is_ok_and(|original| {
        Identity::of(&original).is_ok_and(|other| identity.is(other)) && device(&original) != device(root)
    })
}

/// Machines can mount a disk in different places. So a history on the root's own shared disk goes by the way from the
/// one to the other, unless it has been begun under the real path.
fn shared_key(top: &Path, real: &Path, root: &File) -> Option<PathBuf> {
    let top = (Disk::of(root) != Disk::Local).then(|| real_as_far_as_it_exists(top))?;
    let common = top.ancestors().find(|above| real.starts_with(above))?;
    let is_on_this_disk = sys::stat_path(common).ok()?.id.device == sys::stat(root).ok()?.id.device;
    let shared = common.components().count();
    let up = top.components().skip(shared).map(|_| Component::ParentDir);
    let key = up.chain(real.components().skip(shared)).collect();
    let by_path = top.join(names::history_folder(real, real.as_os_str().as_encoded_bytes()));
    (is_on_this_disk && !by_path.exists()).then_some(key)
}
