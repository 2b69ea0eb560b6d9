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
        let compile = |prepare: fn(&str) -> Cow<'_, str>| {
            let mut builder = GitignoreBuilder::new(".");
            builder.allow_unclosed_class(false);
            for pattern in patterns {
                let wrong = |why: String| SetupError::Grant(format!("the deny pattern {pattern:?} {why}"));
                // Git would pass over these without a word, and so deny nothing.
                if pattern.trim().is_empty() || pattern.starts_with('#') {
                    return Err(wrong("is empty or a comment. Write a leading # as \\#".into()));
                }
                let anchored = pattern.strip_prefix("./").map(|rest| format!("/{rest}"));
                let line = prepare(anchored.as_deref().unwrap_or(pattern));
                builder.add_line(None, &line).map_err(|error| wrong(format!("is not valid: {error}")))?;
            }
            builder
                .build()
                .map_err(|error| SetupError::Grant(format!("the deny patterns are not valid: {error}")))
        };
        let patterns =
            if patterns.is_empty() { None } else { Some((compile(|given| given.into())?, compile(fold)?)) };
        Ok(Self { patterns, reserved: Vec::new() })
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
