//! A glob that picks entries of a walk.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use rootbound_kit::{Code, Error, Result, excerpt};

use super::Found;
use crate::fs::{Kind, Place, Roots};

const MAX_PATTERN: usize = 4096;
/// Braces are compiled by recursion.
const MAX_BRACES: usize = 100;

pub struct Filter {
    globs: GlobSet,
    /// What each glob starts with, before any wildcard.
    fixed_starts: Vec<String>,
    /// A pattern without a slash is about the name, at any depth.
    is_by_name: bool,
    /// A leading `!` picks what does not match.
    is_negated: bool,
    /// A final slash picks folders instead of files.
    wants_folders: bool,
    only_files: bool,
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
    /// `pattern` is relative to `start`, but may also spell `start` out, or be absolute.
    pub fn new(roots: &Roots, pattern: &str, start: Option<&Place<'_>>) -> Result<Self> {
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
        let under_root =
            rest.starts_with('/').then(|| roots.locate(rest).ok()).flatten().map(|place| place.shown());
        let relative = under_root.as_deref().unwrap_or(rest).trim_start_matches("./").trim_start_matches('/');
        let spelt_out = start.and_then(|start| relative.strip_prefix(&start.shown())?.strip_prefix('/'));
        let (mut globs, mut fixed_starts) = (GlobSetBuilder::new(), Vec::new());
        for glob in [relative].into_iter().chain(spelt_out) {
            fixed_starts.extend(glob.split(['*', '?', '[', '{', '\\']).next().map(String::from));
            let glob = GlobBuilder::new(glob).literal_separator(true).backslash_escape(true).build();
            globs.add(glob.map_err(|error| wrong(&format_args!("is not valid: {}", error.kind())))?);
        }
        let globs = globs.build().map_err(|_| wrong(&"is too complex"))?;
        Ok(Self {
            globs,
            fixed_starts,
            is_by_name: !rest.contains('/'),
            is_negated,
            wants_folders,
            only_files: false,
        })
    }

    /// For a search, where a final slash picks the files in those folders.
    pub fn for_files(self) -> Self {
        Self { only_files: true, ..self }
    }

    pub fn picks(&self, found: &Found<'_>) -> bool {
        let (path, is_folder) = (found.relative, found.kind == Kind::Directory);
        match (self.is_negated, self.wants_folders) {
            (false, true) if self.only_files => {
                path.match_indices('/').any(|(end, _)| self.matches(&path[..end]))
            }
            (false, _) => is_folder == self.wants_folders && self.matches(path),
            (true, _) => !is_folder && (self.wants_folders || !self.matches(path)),
        }
    }

    /// Whether this is a folder that the walk must not, or need not, enter.
    pub fn rules_out_folder(&self, found: &Found<'_>) -> bool {
        let could_lead_to =
            |start: &String| start.starts_with(found.relative) || found.relative.starts_with(start);
        found.kind == Kind::Directory
            && if self.is_negated {
                self.matches(found.relative)
            } else {
                !self.is_by_name && !self.fixed_starts.iter().any(could_lead_to)
            }
    }

    fn matches(&self, path: &str) -> bool {
        self.globs.is_match(if self.is_by_name { path.rsplit('/').next().unwrap_or(path) } else { path })
    }
}
