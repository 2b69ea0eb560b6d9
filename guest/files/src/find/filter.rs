//! A glob that picks entries of a walk.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use rootbound_kit::{Code, Error, Result, excerpt};

use super::Found;
use crate::fs::{Kind, Place};

const MAX_PATTERN: usize = 4096;
/// Braces are compiled by recursion.
const MAX_BRACES: usize = 100;

pub struct Filter {
    globs: GlobSet,
    /// A pattern without a slash is about the name, at any depth.
    is_by_name: bool,
    /// A leading `!` picks what does not match.
    is_negated: bool,
    /// A final slash picks folders instead of files.
    wants_folders: bool,
}

/// The bound on any pattern, glob or regular expression.
pub fn check_pattern(pattern: &str) -> Result<()> {
    match pattern.len() {
        0 => Err(Error::invalid("the pattern is empty. Say what to look for.")),
        1..=MAX_PATTERN => Ok(()),
        _ => {
            Err(Error::new(Code::LIMIT, format!("the pattern is over {MAX_PATTERN} bytes long. Shorten it.")))
        }
    }
}

impl Filter {
    /// `pattern` is relative to `start`, but may also spell `start` out.
    pub fn new(pattern: &str, start: Option<&Place<'_>>) -> Result<Self> {
        check_pattern(pattern)?;
        let wrong =
            |why: &dyn std::fmt::Display| Error::invalid(format!("the glob {} {why}.", excerpt(pattern)));
        let (is_negated, rest) = pattern.strip_prefix('!').map_or((false, pattern), |rest| (true, rest));
        let (wants_folders, rest) = rest.strip_suffix('/').map_or((false, rest), |rest| (true, rest));
        if rest.split('/').any(|name| name == "..") {
            return Err(wrong(&"cannot go up with `..`. Give the folder as `path`"));
        }
        if rest.matches('{').count() > MAX_BRACES {
            return Err(wrong(&format_args!("has more than {MAX_BRACES} braces")));
        }
        let relative = rest.trim_start_matches("./").trim_start_matches('/');
        let spelt_out = start.and_then(|start| relative.strip_prefix(&start.shown())?.strip_prefix('/'));
        let mut globs = GlobSetBuilder::new();
        for glob in [relative].into_iter().chain(spelt_out) {
            let glob = GlobBuilder::new(glob).literal_separator(true).backslash_escape(true).build();
            globs.add(glob.map_err(|error| wrong(&format_args!("is not valid: {}", error.kind())))?);
        }
        let globs = globs.build().map_err(|_| wrong(&"is too complex"))?;
        Ok(Self { globs, is_by_name: !rest.contains('/'), is_negated, wants_folders })
    }

    pub fn picks(&self, found: &Found<'_>) -> bool {
        let matches = |path: &str| {
            self.globs.is_match(if self.is_by_name { path.rsplit('/').next().unwrap_or(path) } else { path })
        };
        let is_folder = found.kind == Kind::Directory;
        if !self.is_negated {
            return is_folder == self.wants_folders && matches(found.relative);
        }
        // Leaving a folder out leaves out what it holds.
        let mut folders = found.relative.match_indices('/').map(|(end, _)| &found.relative[..end]);
        !is_folder && !folders.any(matches) && (self.wants_folders || !matches(found.relative))
    }
}
