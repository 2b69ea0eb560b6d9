//! Other agents' ignore files at the top of a root.

use std::io::{self, Read};
use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::lists::IGNORE_FILES;
use crate::commit::names::fold;
use crate::sys;
use crate::wall::bounds::{host_paths, readings};

const MAX_SIZE: u64 = 256 << 10;
const LINE_ENDS: [char; 2] = ['\n', '\r'];
/// Cline's way to take in another file's lines.
const INCLUDE: &str = "!include ";

/// One ignore file, as it was read.
#[derive(Clone, PartialEq, Eq)]
pub struct IgnoreFile {
    pub name: &'static str,
    /// Its lines, or why they could not be read.
    pub text: Result<String, String>,
    /// Every path in the root that the lines came from or through, folded.
    pub sources: Vec<String>,
}

pub fn read_all(root: &Path) -> Vec<IgnoreFile> {
    let is_absent = |name: &str| {
        root.join(name).symlink_metadata().is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
    };
    IGNORE_FILES.iter().filter(|name| !is_absent(name)).map(|name| IgnoreFile::read(root, name)).collect()
}

impl IgnoreFile {
    fn read(root: &Path, name: &'static str) -> Self {
        let mut sources = Vec::new();
        let mut read = |name: &str| {
            let path = root.join(name);
            sources.extend(host_paths::entries_in(root, &path).map(|entry| fold(&entry).into_owned()));
            read_text(root, &path)
        };
        let text = read(name).and_then(|own| {
            let expand = |line: &str| match line.trim().strip_prefix(INCLUDE) {
                Some(other) => read(other.trim()).or_else(empty_if_absent),
                None => Ok(line.into()),
            };
            Ok(own.split(LINE_ENDS).map(expand).collect::<io::Result<Vec<_>>>()?.join("\n"))
        });
        Self { name, text: text.map_err(|error| error.to_string()), sources }
    }

    /// The rules for folded paths.
    pub fn compile(&self) -> Result<Gitignore, String> {
        let mut builder = GitignoreBuilder::new(".");
        for line in self.text.as_ref()?.split(LINE_ENDS).map(str::trim).filter(|line| !line.starts_with('#'))
        {
            // The line would hide nothing, and nobody would know.
            if line.contains(char::REPLACEMENT_CHARACTER) {
                return Err("it is not saved as UTF-8".into());
            }
            for reading in readings::of_listed(&fold(line)) {
                // git, too, passes over a line that it cannot parse.
                let _ = builder.add_line(None, &reading);
            }
        }
        builder.build().map_err(|error| error.to_string())
    }
}

fn read_text(root: &Path, path: &Path) -> io::Result<String> {
    // Which paths were hidden would tell of a file that the grant does not reach.
    let real = sys::paths::real(path)?;
    if !real.starts_with(root) {
        return Err(io::Error::other("it leads out of the root"));
    }
    let mut bytes = Vec::new();
    sys::start::open_regular_file(&real)?.take(MAX_SIZE + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_SIZE {
        return Err(io::Error::other("it is over 256 KiB"));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

fn empty_if_absent(error: io::Error) -> io::Result<String> {
    if error.kind() == io::ErrorKind::NotFound { Ok(String::new()) } else { Err(error) }
}
