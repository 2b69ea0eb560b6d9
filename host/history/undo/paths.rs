//! The paths that a selection names.

use std::collections::HashSet;
use std::path::Path;

use crate::history::api::{HistoryError, Selection};
use crate::sys;
use crate::wall::{Bounds, Patterns, Shape};

/// The last rule that matches decides.
pub struct Paths {
    rules: Vec<Rule>,
    /// Other names that the plainly named files and folders have had.
    other_names: HashSet<String>,
}

struct Rule {
    is_exception: bool,
    /// The pattern as a plain path, which `[id].tsx` is too.
    plain: String,
    glob: Option<Patterns>,
}

impl Paths {
    pub fn new(selection: &Selection, bounds: &Bounds) -> Result<Self, HistoryError> {
        let rule = |pattern: &String| {
            let (is_exception, pattern) = pattern
                .strip_prefix('!')
                .filter(|_| !selection.has_only_plain_paths)
                .map_or((false, &**pattern), |rest| (true, rest));
            if pattern.trim().is_empty() {
                return Err(HistoryError::Usage("a path to select is empty".into()));
            }
            let pattern = &*sys::paths::with_slashes(pattern);
            let path = Path::new(pattern);
            let inside = path.is_absolute().then(|| bounds.spelling_inside(path)).flatten();
            // As in gitignore, `!build` leaves out every folder of that name.
            let is_glob = pattern.contains(['*', '?', '[', '{']) || (is_exception && !pattern.contains('/'));
            let glob = (is_glob && !selection.has_only_plain_paths)
                .then(|| Patterns::new("path", &[pattern.into()], &bounds.roots, &mut Vec::new()));
            let glob = match glob.transpose() {
                Err(error) if pattern.contains('*') => return Err(HistoryError::Usage(error.to_string())),
                glob => glob.unwrap_or_default(),
            };
            Ok(Rule { is_exception, plain: normal(inside.as_deref().unwrap_or(pattern)), glob })
        };
        Ok(Self {
            rules: selection.paths.iter().map(rule).collect::<Result<_, _>>()?,
            other_names: HashSet::new(),
        })
    }

    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// `shown` is a path as the agent sees it.
    pub fn matches(&self, shown: &str) -> bool {
        let fits = |rule: &&Rule| {
            below(shown, &rule.plain).is_some()
                || rule.glob.as_ref().is_some_and(|glob| glob.covers(shown, Shape::Either))
        };
        match self.rules.iter().rfind(fits) {
            Some(rule) => !rule.is_exception,
            None if self.other_names.iter().any(|name| below(shown, name).is_some()) => true,
            None => self.rules.iter().all(|rule| rule.is_exception),
        }
    }

    /// Notes that what is called `known` on one side of a move is called `other` on the other side.
    pub fn follow(&mut self, known: &str, other: &str) {
        let plain = self.rules.iter().filter(|rule| !rule.is_exception).map(|rule| &rule.plain);
        let moved = plain.chain(&self.other_names).filter_map(|name| below(name, known));
        let names: Vec<_> = moved.map(|rest| format!("{other}{rest}")).collect();
        self.other_names.extend(names);
    }

    pub fn forget_other_names(&mut self) {
        self.other_names.clear();
    }
}

/// What `path` has after `folder`, if it is that or lies in it.
fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    path.strip_prefix(folder).filter(|rest| folder.is_empty() || rest.is_empty() || rest.starts_with('/'))
}

fn normal(path: &str) -> String {
    let mut names = Vec::new();
    for name in path.split('/') {
        match name {
            "" | "." => {}
            ".." if names.last().is_some_and(|last| *last != "..") => _ = names.pop(),
            name => names.push(name),
        }
    }
    names.join("/")
}
