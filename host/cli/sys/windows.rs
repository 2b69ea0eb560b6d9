//! The binary's calls on Windows.

use std::fs::{File, Metadata, OpenOptions};
use std::io::{self, ErrorKind};
use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
use std::os::windows::io::AsRawHandle;
use std::path::Path;

use tokio::signal::windows::{CtrlBreak, CtrlC, ctrl_break, ctrl_c};
use windows_sys::Win32::Storage::FileSystem::{FILE_APPEND_DATA, FILE_FLAG_BACKUP_SEMANTICS};
use windows_sys::Win32::System::Console::{
    ENABLE_VIRTUAL_TERMINAL_PROCESSING, GetConsoleMode, SetConsoleMode,
};

pub const MAY_HAVE_LANDLOCK: bool = false;

/// Windows has no limit that a server could reach.
pub fn raise_file_limit() {}

/// For a folder, that right is the one to add a folder.
pub fn may_write(path: &Path) -> io::Result<()> {
    OpenOptions::new()
        .access_mode(FILE_APPEND_DATA)
        .custom_flags(FILE_FLAG_BACKUP_SEMANTICS)
        .open(path)
        .map(drop)
}

/// Returns whether the console of stdout now acts on escape sequences.
pub fn enable_colour() -> bool {
    let (console, mut mode) = (io::stdout().as_raw_handle(), 0);
    // SAFETY: `mode` outlives the call, and both calls fail for a handle that is no console's.
    #[allow(unsafe_code, reason = "the standard library has no console modes")]
    unsafe {
        GetConsoleMode(console, &mut mode) != 0
            && SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0
    }
}

pub fn require_http() -> io::Result<()> {
    let why =
        "serving HTTP, and its tokens, need Linux or macOS. On Windows, run `rootbound serve` without --http";
    Err(io::Error::new(ErrorKind::Unsupported, why))
}

pub fn stop_signals() -> io::Result<(CtrlBreak, CtrlC)> {
    Ok((ctrl_break()?, ctrl_c()?))
}

/// Tells a file from one that has taken its name.
pub fn identity(file: &Metadata) -> u64 {
    file.creation_time()
}

/// When the file was last written, in nanoseconds.
pub fn changed(file: &Metadata) -> i128 {
    i128::from(file.last_write_time()) * 100
}

/// Only a token file is replaced that way.
pub fn keep_owner(_new: &File, _old: &Metadata) -> io::Result<()> {
    require_http()
}
