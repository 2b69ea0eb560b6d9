//! The binary's calls on Linux and macOS.

use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::signal::unix::{Signal, SignalKind, signal};

pub const MAY_HAVE_LANDLOCK: bool = cfg!(target_os = "linux");

/// Parallel calls hold more files than the usual soft limit allows. Failing to raise it only makes
/// some of them fail.
pub fn raise_file_limit() {
    let files = getrlimit(Resource::Nofile);
    let _ = setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files });
}

pub fn may_write(path: &Path) -> io::Result<()> {
    Ok(rustix::fs::access(path, rustix::fs::Access::WRITE_OK)?)
}

pub fn enable_colour() -> bool {
    true
}

pub fn require_http() -> io::Result<()> {
    Ok(())
}

pub fn stop_signals() -> io::Result<(Signal, Signal)> {
    Ok((signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?))
}

/// Tells a file from one that has taken its name.
pub fn identity(file: &Metadata) -> u64 {
    file.ino()
}

/// When anything about the file last changed, in nanoseconds.
pub fn changed(file: &Metadata) -> i128 {
    i128::from(file.ctime()) * 1_000_000_000 + i128::from(file.ctime_nsec())
}

pub fn keep_owner(new: &File, old: &Metadata) -> io::Result<()> {
    std::os::unix::fs::fchown(new, Some(old.uid()), Some(old.gid()))
}
