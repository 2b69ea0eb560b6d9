//! The paths that `deny`, `denyWrite` or `allow` names. This compares names, and is not what confines.

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::readings;
use super::root::Root;
use crate::commit::names::fold;
use crate::error::SetupError;
use crate::sys::Kind;

#[derive(Default)]
pub struct Patterns {
    compiled: Option<Compiled>,
    /// Folded paths that the host keeps for itself, whatever the patterns allow.
    reserved: Vec<String>,
}

/// A path matches if it does so as written or folded.
struct Compiled {
    as_written: Gitignore,
    folded: Gitignore,
    /// The folders that the patterns name above a match, folded.
    ancestors: Gitignore,
}

/// What a path stands for. Some patterns match only folders.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// Anything but a folder or a link.
    File,
    /// A real folder.
    Folder,
    /// A link, or nothing yet. It matches if a file or a folder of that name would.
    Either,
}

impl From<Kind> for Shape {
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Folder => Self::Folder,
            Kind::Link => Self::Either,
            _ => Self::File,
        }
    }
}

impl Patterns {
    /// `setting` names the patterns in errors and warnings.
    pub fn new(
        setting: &str,
        given: &[String],
        roots: &[Root],
        warnings: &mut Vec<String>,
    ) -> Result<Self, SetupError> {
        let mut patterns = Vec::new();
        for pattern in given {
            let about = |why: &str| format!("the {setting} pattern {pattern:?} {why}");
            let wrong = |why: String| SetupError::Grant(about(&why));
            check(pattern).map_err(wrong)?;
            readings::refuse_host_path(pattern, roots).map_err(wrong)?;
            let readings = readings::of(pattern, roots);
            patterns.extend(readings.patterns.into_iter().filter(|reading| check(reading).is_ok()));
            warnings.extend(readings.warning.map(about));
        }
        let invalid = |error| SetupError::Grant(format!("the {setting} patterns are not valid: {error}"));
        let compiled =
            (!patterns.is_empty()).then(|| Compiled::new(&patterns)).transpose().map_err(invalid)?;
        Ok(Self { compiled, reserved: Vec::new() })
    }

    pub fn reserve(&mut self, path: &str) {
        self.reserved.push(fold(path).into_owned());
    }

    pub fn is_empty(&self) -> bool {
        self.compiled.is_none() && self.reserved.is_empty()
    }

    /// Whether this very path matches, whatever the folders above it do.
    pub fn matches(&self, path: &str, shape: Shape) -> bool {
        if self.is_empty() {
            return false;
        }
        let folded = fold(path);
        if self.reserved.iter().any(|reserved| *reserved == folded) {
            return true;
        }
        let Some(compiled) = &self.compiled else { return false };
        let matches_as = |is_folder| {
            compiled.as_written.matched(path, is_folder).is_ignore()
                || compiled.folded.matched(&*folded, is_folder).is_ignore()
        };
        (shape != Shape::Folder && matches_as(false)) || (shape != Shape::File && matches_as(true))
    }

    /// Whether this path or a folder above it matches.
    pub fn covers(&self, path: &str, shape: Shape) -> bool {
        let mut ancestors = path.match_indices('/').map(|(end, _)| &path[..end]);
        ancestors.any(|folder| self.matches(folder, Shape::Folder)) || self.matches(path, shape)
    }

    /// Like [`Self::covers`], for patterns that open the grant: an exception wins wherever on the way it matches.
    pub fn lifts(&self, path: &str, shape: Shape) -> bool {
        let Some(compiled) = &self.compiled else { return false };
        let folded = fold(path);
        let mut on_the_way =
            lineage(&folded).map(|start| (start, start.len() < folded.len() || shape != Shape::File));
        self.covers(path, shape)
            && !on_the_way.any(|(path, is_folder)| compiled.folded.matched(path, is_folder).is_whitelist())
    }

    /// Whether a link at this path would give a matching name to a file that has another.
    pub fn is_above_match(&self, path: &str) -> bool {
        let folded = fold(path);
        let is_below =
            |reserved: &String| reserved.strip_prefix(&*folded).is_some_and(|rest| rest.starts_with('/'));
        self.reserved.iter().any(is_below)
            || self
                .compiled
                .as_ref()
                .is_some_and(|compiled| compiled.ancestors.matched(&*folded, true).is_ignore())
    }
}

impl Compiled {
    fn new(patterns: &[String]) -> Result<Self, ignore::Error> {
        let folded: Vec<_> = patterns.iter().map(|pattern| fold(pattern).into_owned()).collect();
        let ancestors: Vec<_> = folded.iter().flat_map(|pattern| ancestors(pattern)).collect();
        Ok(Self {
            as_written: compile(patterns)?,
            folded: compile(&folded)?,
            // A slash within braces leaves no valid start, and then any folder may be above a match.
            ancestors: compile(&ancestors).or_else(|_| compile(&["*".into()]))?,
        })
    }
}

fn check(pattern: &str) -> Result<(), String> {
    // Git would pass over these without a word, and so match nothing.
    if pattern.trim().is_empty() || pattern.starts_with('#') {
        return Err("is empty or a comment. Write a leading # as \\#".into());
    }
    for spelling in [pattern, &fold(pattern)] {
        builder().add_line(None, spelling).map_err(|error| format!("is not valid: {error}"))?;
    }
    Ok(())
}

fn builder() -> GitignoreBuilder {
    let mut builder = GitignoreBuilder::new(".");
    builder.allow_unclosed_class(false);
    builder
}

fn compile(patterns: &[String]) -> Result<Gitignore, ignore::Error> {
    let mut builder = builder();
    for pattern in patterns {
        builder.add_line(None, pattern)?;
    }
    builder.build()
}

/// Each folder above `path` from the top down, and then `path`.
pub fn lineage(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end]).chain([path])
}

/// Patterns for the folders that `pattern` names: `/a` and `/a/b` for `a/b/c`.
fn ancestors(pattern: &str) -> impl Iterator<Item = String> {
    let path = if pattern.starts_with('!') { "" } else { pattern.trim_matches('/') };
    // What matches at any depth matches behind a link as well.
    let starts = path.match_indices('/').map(|(end, _)| &path[..end]).filter(|start| *start != "**");
    starts.map(|start| format!("/{start}"))
}
