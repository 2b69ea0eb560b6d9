//! Which paths a grant hides. This compares names, and is not what confines.

use std::borrow::Cow;

use caseless::Caseless;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use unicode_normalization::UnicodeNormalization;

use crate::SetupError;

#[derive(Default)]
pub struct Deny {
    /// The patterns as given, and folded. A path that matches either is denied.
    patterns: Option<(Gitignore, Gitignore)>,
    /// The folders that the patterns name on the way to a match, folded.
    ways: Option<Gitignore>,
    /// Folded paths that the host keeps for itself, whatever the patterns allow.
    reserved: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    File,
    Folder,
    /// A link, or nothing yet. It is denied if a file or a folder of that name would be.
    Either,
}

impl Deny {
    pub fn new(patterns: &[String]) -> Result<Self, SetupError> {
        if patterns.is_empty() {
            return Ok(Self::default());
        }
        let anchor =
            |pattern: &String| pattern.strip_prefix("./").map_or(pattern.clone(), |rest| format!("/{rest}"));
        let given: Vec<_> = patterns.iter().map(anchor).collect();
        let folded: Vec<_> = given.iter().map(|pattern| fold(pattern).into_owned()).collect();
        let patterns = Some((compile(&given)?, compile(&folded)?));
        // A slash within braces leaves no valid start, and then any folder may be on the way.
        let ways = compile(&folded.iter().flat_map(|pattern| ways(pattern)).collect::<Vec<_>>());
        Ok(Self { patterns, ways: Some(ways.or_else(|_| compile(&["*".into()]))?), reserved: Vec::new() })
    }

    pub fn reserve(&mut self, path: &str) {
        self.reserved.push(fold(path).into_owned());
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_none() && self.reserved.is_empty()
    }

    /// Whether this very path is denied. The caller asks about each folder on the way to it.
    pub fn matches(&self, path: &str, shape: Shape) -> bool {
        let folded = fold(path);
        let matches_as = |is_folder| {
            self.patterns.as_ref().is_some_and(|(as_given, as_folded)| {
                as_given.matched(path, is_folder).is_ignore()
                    || as_folded.matched(&*folded, is_folder).is_ignore()
            })
        };
        self.reserved.iter().any(|reserved| *reserved == folded)
            || (shape != Shape::Folder && matches_as(false))
            || (shape != Shape::File && matches_as(true))
    }

    /// Whether this path or a folder on the way to it is denied.
    pub fn covers(&self, path: &str, shape: Shape) -> bool {
        path.match_indices('/').any(|(end, _)| self.matches(&path[..end], Shape::Folder))
            || self.matches(path, shape)
    }

    /// Whether a link here would give a denied path to a file that is not denied.
    pub fn is_on_the_way(&self, path: &str) -> bool {
        let folded = fold(path);
        let is_below =
            |reserved: &String| reserved.strip_prefix(&*folded).is_some_and(|rest| rest.starts_with('/'));
        self.reserved.iter().any(is_below)
            || self.ways.as_ref().is_some_and(|ways| ways.matched(&*folded, true).is_ignore())
    }
}

fn compile(patterns: &[String]) -> Result<Gitignore, SetupError> {
    let mut builder = GitignoreBuilder::new(".");
    builder.allow_unclosed_class(false);
    for pattern in patterns {
        let wrong = |why: String| SetupError::Grant(format!("the deny pattern {pattern:?} {why}"));
        // Git would pass over these without a word, and so deny nothing.
        if pattern.trim().is_empty() || pattern.starts_with('#') {
            return Err(wrong("is empty or a comment. Write a leading # as \\#".into()));
        }
        builder.add_line(None, pattern).map_err(|error| wrong(format!("is not valid: {error}")))?;
    }
    builder.build().map_err(|error| SetupError::Grant(format!("the deny patterns are not valid: {error}")))
}

/// Patterns for the folders that `pattern` names: `/a` and `/a/b` for `a/b/c`.
fn ways(pattern: &str) -> impl Iterator<Item = String> {
    let path = if pattern.starts_with('!') { "" } else { pattern.trim_matches('/') };
    // What matches at any depth matches behind a link as well.
    let starts = path.match_indices('/').map(|(end, _)| &path[..end]).filter(|start| *start != "**");
    starts.map(|start| format!("/{start}"))
}

/// One spelling for all names that some filesystem takes to be the same.
fn fold(name: &str) -> Cow<'_, str> {
    if name.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
        return name.into();
    }
    if name.is_ascii() {
        return name.to_ascii_lowercase().into();
    }
    let is_invisible = |character: &char| matches!(character, '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{206F}' | '\u{FEFF}');
    name.chars().filter(|character| !is_invisible(character)).nfd().default_case_fold().nfc().collect()
}
