//! Calls on the operator's own paths, made before any guest runs.

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::windows::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use windows_sys::Win32::Foundation::ERROR_DIRECTORY;
use windows_sys::Win32::Storage::FileSystem::{FILE_FLAG_BACKUP_SEMANTICS, FILE_GENERIC_READ};

use super::descriptor::Descriptor;
use super::disk::{is_fat, sync};
use super::entries::create;
use super::errors::error;
use super::read::open_file;
use super::stat::stat;
use crate::sys::Kind;

/// What the making of a sandbox reads besides the grant's own paths.
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the HTTP server has to allow them"))]
pub const SYSTEM_FILES: [&str; 0] = [];

/// Opens a file or a folder, through any link.
pub(super) fn open_path(path: &Path, access: u32) -> io::Result<File> {
    OpenOptions::new().access_mode(access).custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path)
}

pub fn open_root(path: &Path) -> io::Result<File> {
    let folder = open_path(path, FILE_GENERIC_READ)?;
    if stat(&folder)?.kind == Kind::Folder { Ok(folder) } else { Err(error(ERROR_DIRECTORY)) }
}

/// The engine knows a file by its id, which on FAT is the place of its name.
pub fn require_changeable_disk(root: &File) -> io::Result<()> {
    let why = "on FAT and exFAT, Windows cannot tell a renamed file from another, so grant it read-only";
    if is_fat(root) { Err(io::Error::other(why)) } else { Ok(()) }
}

pub fn usual_cache() -> Option<PathBuf> {
    Some(local_data()?.join(r"rootbound\cache"))
}

pub fn usual_history() -> Option<PathBuf> {
    Some(local_data()?.join(r"rootbound\history"))
}

fn local_data() -> Option<PathBuf> {
    let named = std::env::var_os("LOCALAPPDATA").map(PathBuf::from).filter(|path| path.is_absolute());
    named.or_else(|| Some(std::env::home_dir()?.join(r"AppData\Local")))
}

/// Opens a file by a path that has no link in it.
pub fn open_regular_file(path: &Path) -> io::Result<File> {
    let (folder, name) = split(path)?;
    let file = open_file(&folder, name)?;
    if stat(&file)?.kind == Kind::File { Ok(file) } else { Err(io::Error::other("it is not a regular file")) }
}

/// A write into the root is reported as being on disk, so the root must be too.
pub fn make_root(path: &Path) -> io::Result<()> {
    std::fs::create_dir(path)?;
    // A folder that cannot be listed cannot be synced either.
    let Ok(parent) = open_root(&path.join("..")) else { return Ok(()) };
    sync(&parent).inspect_err(|_| remove_empty_root(path))
}

pub fn remove_empty_root(path: &Path) {
    // If something has been put there meanwhile, it stays.
    let _ = std::fs::remove_dir(path);
}

/// A regular file is opened for reading too, if this user may, so that [`ends_whole`] can look at it.
pub fn open_private_log(path: &Path) -> io::Result<File> {
    let path = std::path::absolute(path)?;
    // Unless the file is there or the path is a device's, the opening below fails too.
    let _ = split(&path).and_then(|(folder, name)| create(&folder, name, Kind::File, true));
    let open = |reads| OpenOptions::new().append(true).read(reads).open(&path);
    open(true).or_else(|_| open(false))
}

/// Whether the file is empty or ends in a line break.
pub fn ends_whole(log: &File) -> io::Result<bool> {
    let Some(last) = stat(log)?.size.checked_sub(1) else { return Ok(true) };
    let mut byte = [0];
    log.seek_read(&mut byte, last)?;
    Ok(byte == *b"\n")
}

pub fn make_private_folders(path: &Path) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let missing: Vec<_> = path.ancestors().take_while(|above| !above.is_dir()).collect();
    for path in missing.into_iter().rev() {
        let (folder, name) = split(path)?;
        match create(&folder, name, Kind::Folder, true) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists || !path.is_dir() => return Err(error),
            _ => {}
        }
    }
    Ok(())
}

/// Opens a folder that nobody but this user and the administrators can have written.
pub fn open_private_folder(path: &Path) -> io::Result<File> {
    require_private(open_root(path)?, path)
}

/// Opens a file that nobody but this user and the administrators can have written.
pub fn open_private_file(folder: &File, name: &str) -> io::Result<File> {
    require_private(open_file(folder, name)?, Path::new(name))
}

fn require_private(file: File, path: &Path) -> io::Result<File> {
    if Descriptor::of(&file)?.lets_others_write() {
        return Err(io::Error::other(format!("others can write {}", path.display())));
    }
    Ok(file)
}

/// No path is sure to lead to this very file.
pub fn path_of(_: &File) -> Option<PathBuf> {
    None
}

/// Devices and pipes lie in no folder of a disk.
pub fn system_mounts() -> Vec<PathBuf> {
    Vec::new()
}

/// The open folder of `path`, and its name there.
fn split(path: &Path) -> io::Result<(File, &str)> {
    let name = path.file_name().and_then(|name| name.to_str());
    let (folder, name) = path.parent().zip(name).ok_or(ErrorKind::NotFound)?;
    Ok((open_root(folder)?, name))
}
