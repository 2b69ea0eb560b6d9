//! Calls on the operator's own paths, made before any guest runs.

use std::ffi::OsString;
use std::fs::{DirBuilder, File, OpenOptions};
use std::io;
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, Mode, OFlags};

use super::disk::sync;
use super::stat::stat;

const MOUNTS: &str = "/proc/self/mounts";
pub(super) const MOUNT_DETAILS: &str = "/proc/self/mountinfo";
pub(super) const OPEN_FILES: &str = "/proc/self/fdinfo";
/// What the making of a sandbox reads besides the grant's own paths.
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the HTTP server has to allow them"))]
pub const SYSTEM_FILES: [&str; 3] = [MOUNTS, MOUNT_DETAILS, OPEN_FILES];

const SYSTEM_FILESYSTEMS: [&str; 8] =
    ["proc", "sysfs", "devtmpfs", "devpts", "cgroup", "cgroup2", "debugfs", "tracefs"];

pub fn open_root(path: &Path) -> io::Result<File> {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
    Ok(rustix::fs::open(path, flags, Mode::empty())?.into())
}

pub fn require_changeable_disk(_: &File) -> io::Result<()> {
    Ok(())
}

pub fn usual_cache() -> Option<PathBuf> {
    let in_home = if cfg!(target_os = "macos") { "Library/Caches/rootbound" } else { ".cache/rootbound" };
    Some(std::env::home_dir()?.join(in_home))
}

pub fn usual_history() -> Option<PathBuf> {
    Some(std::env::home_dir()?.join(".local/state/rootbound"))
}

/// Opens a file by a path that has no link in it. Merely opening a device can act on it.
pub fn open_regular_file(path: &Path) -> io::Result<File> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    Ok(rustix::fs::open(path, flags, Mode::empty())?.into())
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
    let log = OpenOptions::new().append(true).create(true).mode(0o600).open(path)?;
    if !log.metadata()?.is_file() {
        return Ok(log);
    }
    Ok(OpenOptions::new().append(true).read(true).open(path).unwrap_or(log))
}

/// Whether the file is empty or ends in a line break.
pub fn ends_whole(log: &File) -> io::Result<bool> {
    let Some(last) = stat(log)?.size.checked_sub(1) else { return Ok(true) };
    let mut byte = [0];
    log.read_exact_at(&mut byte, last)?;
    Ok(byte == *b"\n")
}

pub fn make_private_folders(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Opens a folder that nobody but this user and root can have written.
pub fn open_private_folder(path: &Path) -> io::Result<File> {
    open_private(CWD, path, OFlags::DIRECTORY)
}

/// Opens a file that nobody but this user and root can have written.
pub fn open_private_file(folder: &File, name: &str) -> io::Result<File> {
    open_private(folder, Path::new(name), OFlags::NOFOLLOW)
}

fn open_private(folder: impl AsFd, path: &Path, flags: OFlags) -> io::Result<File> {
    let flags = flags | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = File::from(rustix::fs::openat(folder, path, flags, Mode::empty())?);
    let stat = stat(&file)?;
    let is_ours = stat.owner == 0 || stat.owner == rustix::process::geteuid().as_raw();
    if !is_ours || stat.mode & 0o022 != 0 {
        return Err(io::Error::other(format!("others can write {}", path.display())));
    }
    Ok(file)
}

/// A path that leads to this very file, where the system has one.
pub fn path_of(file: &File) -> Option<PathBuf> {
    let path = PathBuf::from(format!("/dev/fd/{}", file.as_raw_fd()));
    path.exists().then_some(path)
}

/// Where Linux has mounted its own filesystems, which a chroot or container may have elsewhere too.
pub fn system_mounts() -> Vec<PathBuf> {
    let table = std::fs::read(MOUNTS).unwrap_or_default();
    let mount_point = |line: &[u8]| {
        let mut fields = line.split(|byte| *byte == b' ').skip(1);
        let path = fields.next()?;
        let filesystem = fields.next()?;
        SYSTEM_FILESYSTEMS.iter().any(|system| system.as_bytes() == filesystem).then(|| unescape(path))
    };
    table.split(|byte| *byte == b'\n').filter_map(mount_point).collect()
}

/// The mount table writes spaces and the like as a backslash and three octal digits.
fn unescape(field: &[u8]) -> PathBuf {
    let mut parts = field.split(|byte| *byte == b'\\');
    let mut bytes = parts.next().unwrap_or_default().to_vec();
    for (digits, rest) in parts.filter_map(|part| part.split_at_checked(3)) {
        bytes.push(digits.iter().fold(0_u8, |byte, digit| byte << 3 | digit & 7));
        bytes.extend(rest);
    }
    OsString::from_vec(bytes).into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn mount_points_are_unescaped() {
        assert_eq!(super::unescape(br"/my\040jail/proc"), std::path::Path::new("/my jail/proc"));
    }
}
