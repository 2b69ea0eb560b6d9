//! The calls behind [`OwnFolder`](crate::sys::OwnFolder).

use std::fs::File;
use std::io;

use super::entries;
pub(in crate::sys) use super::entries::{remove, replace};
use crate::sys::Kind;

pub(in crate::sys) fn create(own: &File, name: &str) -> io::Result<File> {
    entries::create(own, name, Kind::File, true)
}

/// A file would keep its access list, and a private folder keeps nobody from a file in it whose name they know.
pub(in crate::sys) fn link(_folder: &File, _name: &str, _own: &File, _own_name: &str) -> io::Result<()> {
    Err(io::ErrorKind::PermissionDenied.into())
}

/// A file that goes when it is closed.
pub fn anonymous_file() -> io::Result<File> {
    tempfile::tempfile()
}
