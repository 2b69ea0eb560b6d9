//! Globs that pick entries of a walk.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use rootbound_kit::{Code, Error, Result, excerpt};

use super::{Found, readings};
use crate::fs::{Kind, Place, Roots};

const MAX_PATTERN: usize = 4096;
/// Braces are compiled by recursion.
const MAX_BRACES: usize = 100;

pub struct Filter {
    /// An entry is picked if it matches one of these, or if there are none.
    wanted: Vec<Glob>,
    /// These are the globs with a leading `!`.
    unwanted: Vec<Glob>,
    only_files: bool,
}

/// One glob, in each of its readings.
struct Glob {
    readings: GlobSet,
    /// What each reading starts with, before any wildcard.
    fixed_starts: Vec<String>,
    /// A pattern without a slash is about the name, at any depth.
    is_by_name: bool,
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
    /// Each pattern is relative to `start`, but may also spell `start` out, or be absolute.
    pub fn new(roots: &Roots, patterns: &[&str], start: Option<&Place<'_>>) -> Result<Self> {
        check_pattern(&patterns.concat())?;
        let mut filter = Self { wanted: Vec::new(), unwanted: Vec::new(), only_files: false };
        for pattern in patterns.iter().flat_map(|pattern| readings::items(pattern)) {
            match pattern.strip_prefix('!') {
                Some(rest) => filter.unwanted.push(Glob::new(roots, rest, start)?),
                None => filter.wanted.push(Glob::new(roots, &pattern, start)?),
            }
        }
        Ok(filter)
    }

    /// For a search, where a final slash picks the files in those folders.
    pub fn for_files(self) -> Self {
        Self { only_files: true, ..self }
    }

    pub fn picks(&self, found: &Found<'_>) -> bool {
        let path = found.relative;
        let is_folder = found.kind == Kind::Directory;
        let picks = |glob: &Glob| {
            if glob.wants_folders && self.only_files {
                path.match_indices('/').any(|(end, _)| glob.matches(&path[..end]))
            } else {
                is_folder == glob.wants_folders && glob.matches(path)
            }
        };
        let is_wanted = if self.wanted.is_empty() { !is_folder } else { self.wanted.iter().any(picks) };
        is_wanted && !self.unwanted.iter().any(|glob| !glob.wants_folders && glob.matches(path))
    }

    /// Whether this is a folder that the walk must not, or need not, enter.
    pub fn rules_out_folder(&self, found: &Found<'_>) -> bool {
        if found.kind != Kind::Directory {
            return false;
        }
        let may_hold_match =
            self.wanted.is_empty() || self.wanted.iter().any(|glob| glob.could_be_below(found.relative));
        !may_hold_match || self.unwanted.iter().any(|glob| glob.matches(found.relative))
    }
}

impl Glob {
    fn new(roots: &Roots, pattern: &str, start: Option<&Place<'_>>) -> Result<Self> {
        let wrong = |why: &str| Error::invalid(format!("the glob {} {why}.", excerpt(pattern)));
        let rest = pattern.strip_suffix('/').unwrap_or(pattern);
        if rest.split('/').any(|name| name == "..") {
            return Err(wrong("cannot go up with `..`. Give the folder as `path`"));
        }
        if rest.matches('{').count() > MAX_BRACES {
            return Err(wrong(&format!("has more than {MAX_BRACES} braces")));
        }
        let is_absolute = roots.is_absolute(rest);
        let under_root = is_absolute.then(|| roots.locate(rest).ok()).flatten().map(|place| place.shown());
        let relative = under_root.as_deref().unwrap_or(rest).trim_start_matches("./").trim_start_matches('/');
        let spelt_out = start.and_then(|start| relative.strip_prefix(&start.shown())?.strip_prefix('/'));

        let mut set = GlobSetBuilder::new();
        let mut fixed_starts = Vec::new();
        let mut first_error = None;
        for reading in [relative].into_iter().chain(spelt_out).flat_map(readings::of) {
            match compile(&reading) {
                Ok(glob) => {
                    set.add(glob);
                    fixed_starts.extend(reading.split(['*', '?', '[', '{', '\\']).next().map(String::from));
                }
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        if let Some(error) = first_error.filter(|_| fixed_starts.is_empty()) {
            return Err(wrong(&format!("is not valid: {}", error.kind())));
        }
        Ok(Self {
            readings: set.build().map_err(|_| wrong("is too complex"))?,
            fixed_starts,
            is_by_name: !rest.contains('/') && under_root.is_none(),
            wants_folders: rest.len() < pattern.len(),
        })
    }

    fn matches(&self, path: &str) -> bool {
        self.readings.is_match(if self.is_by_name { path.rsplit('/').next().unwrap_or(path) } else { path })
    }

    fn could_be_below(&self, folder: &str) -> bool {
        self.is_by_name
            || self.fixed_starts.iter().any(|start| start.starts_with(folder) || folder.starts_with(start))
    }
}

pub fn compile(glob: &str) -> std::result::Result<globset::Glob, globset::Error> {
    GlobBuilder::new(glob).literal_separator(true).backslash_escape(true).build()
}
