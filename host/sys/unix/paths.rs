//! How paths are spelt. Unix takes each as it is written.

use std::borrow::Cow;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

pub fn why_unusable(_name: &str) -> Option<&'static str> {
    None
}

pub fn is_short_name(_folder: &File, _name: &str) -> bool {
    false
}

pub fn as_the_system_reads(path: &str) -> Cow<'_, str> {
    path.into()
}

pub fn of_link_target(target: &str) -> &Path {
    Path::new(target)
}

pub fn real(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}

pub fn absolute(path: &Path) -> io::Result<PathBuf> {
    std::path::absolute(path)
}

pub fn with_long_name(path: PathBuf) -> PathBuf {
    path
}

pub fn with_slashes(path: &str) -> Cow<'_, str> {
    path.into()
}

pub fn below<'p>(folder: &Path, path: &'p Path) -> Option<&'p Path> {
    path.strip_prefix(folder).ok()
}
