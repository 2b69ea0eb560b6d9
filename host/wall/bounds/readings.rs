//! What an operator may have meant by a pattern.
//!
//! A pattern that matches nothing looks just like one that works, so every plausible reading is
//! enforced beside the one that gitignore syntax gives.

use std::path::{Component, Path, PathBuf};

use super::root::{Root, lexical};
use crate::sys::paths;

const HOME: [&str; 5] = ["~/", "$HOME/", "${HOME}/", "${userHome}/", "%USERPROFILE%/"];

pub struct Readings {
    /// In gitignore syntax.
    pub patterns: Vec<String>,
    /// Why the pattern may still miss what was meant. It completes a sentence about the pattern.
    pub warning: Option<&'static str>,
}

pub fn of(pattern: &str, roots: &[Root]) -> Readings {
    let mut readings = Readings { patterns: vec![anchored(pattern)], warning: None };
    // An exception opens the grant, so it is taken only as it is written.
    if pattern.starts_with('!') {
        return readings;
    }
    for item in [pattern].into_iter().chain(list_items(pattern)) {
        if item.starts_with('!') {
            readings.warning = Some("holds an exception, which counts only as a pattern by itself");
            continue;
        }
        readings.add(item, roots);
        if item.contains('\\') && Path::new(item).is_absolute() {
            in_roots(Path::new(item), roots).for_each(|reading| readings.push(reading));
        }
        if item.contains('\\') && !item.starts_with('\\') {
            readings.add(&item.replace('\\', "/"), roots);
        }
    }
    readings
}

/// The readings of a line in an ignore file. Its author's program may have taken braces or a backslash as plain.
pub fn of_listed(line: &str) -> Vec<String> {
    let mut readings = vec![anchored(line)];
    if !line.starts_with(['!', '#', '\\']) {
        readings.push(with_plain_brackets(&anchored(&line.replace('\\', "/"))));
        readings.dedup();
    }
    readings
}

/// An absolute path is refused, since it could as well be a pattern that starts at the root.
pub fn refuse_host_path(pattern: &str, roots: &[Root]) -> Result<(), String> {
    match in_roots(Path::new(pattern), roots).next() {
        Some(meant) if pattern.starts_with('/') => {
            Err(format!("must be a path as the agent sees it, such as {meant}"))
        }
        _ => Ok(()),
    }
}

impl Readings {
    fn add(&mut self, item: &str, roots: &[Root]) {
        self.push(anchored(item));
        self.push(with_plain_brackets(&anchored(item)));
        if let Some(plain) = without_detours(item) {
            self.push(plain);
        }
        if let Some(path) = in_home(item) {
            let inside: Vec<_> = roots.iter().filter_map(|root| from_above(&path, root)).collect();
            if inside.is_empty() {
                self.warning = Some("names nothing inside a granted folder");
            }
            inside.into_iter().for_each(|reading| self.push(reading));
        } else if item.contains("${") || item.starts_with(['$', '~']) && item.contains('/') {
            self.warning = Some("holds a variable that nothing filled in, so it may match nothing");
        } else if item.starts_with('^') || item.ends_with('$') {
            self.warning = Some("looks like a regular expression, but is read as a line of .gitignore");
        } else if item.trim_end_matches('/').contains('/') {
            let path = Path::new(item.strip_prefix("file://").unwrap_or(item));
            in_roots(path, roots).for_each(|reading| self.push(reading));
        }
    }

    fn push(&mut self, reading: String) {
        if !self.patterns.contains(&reading) {
            self.patterns.push(reading);
        }
    }
}

fn anchored(pattern: &str) -> String {
    pattern.strip_prefix("./").map_or_else(|| pattern.into(), |rest| format!("/{rest}"))
}

/// The pattern for a path that has `//`, `/.` or `name/..` in it, and stays inside.
fn without_detours(pattern: &str) -> Option<String> {
    let mut names = Vec::new();
    for name in pattern.split('/') {
        match name {
            "" | "." => {}
            ".." => _ = names.pop()?,
            name => names.push(name),
        }
    }
    let plain = names.join("/");
    (!plain.is_empty() && plain != pattern.trim_matches('/')).then(|| format!("/{plain}"))
}

/// The pattern for a name such as `[id]` or `{{name}}`, in which only `*` and `?` are wildcards.
fn with_plain_brackets(pattern: &str) -> String {
    let mut plain = String::new();
    for character in pattern.chars() {
        if "[]{}".contains(character) {
            plain.push('\\');
        }
        plain.push(character);
    }
    plain
}

/// The items, if the pattern is taken as a list, without quotes and spaces around them.
pub fn list_items(pattern: &str) -> impl Iterator<Item = &str> {
    let list = pattern.trim();
    let in_brackets = list.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let list = in_brackets.filter(|inner| inner.contains(['.', '"', '\''])).unwrap_or(list);
    // Spaces are common in names, so they separate only what starts as no such name does.
    let splits_at_spaces = list.starts_with('.') && !list.starts_with("./") || list.starts_with("*.");
    let splits_at_colons = !list.contains(":/") && !list.contains(":\\") && !list.contains('$');
    let mut depth = 0_i32;
    let is_separator = move |character: char| {
        depth += i32::from("{[".contains(character)) - i32::from("}]".contains(character));
        match character {
            _ if depth != 0 => false,
            ' ' => splits_at_spaces,
            ':' => splits_at_colons,
            _ => ",;|\n".contains(character),
        }
    };
    let items = list.split(is_separator).map(|item| item.trim().trim_matches(['"', '\'', '`']));
    // A stray `*` would match everything.
    items.filter(|item| item.contains(char::is_alphanumeric))
}

fn in_home(pattern: &str) -> Option<PathBuf> {
    let rest = HOME.iter().find_map(|home| pattern.strip_prefix(home))?;
    Some(std::env::home_dir()?.join(rest))
}

/// The readings of a pattern as a path of this machine, which may start in the working folder.
fn in_roots<'a>(pattern: &'a Path, roots: &'a [Root]) -> impl Iterator<Item = String> + 'a {
    let path = lexical(&paths::absolute(pattern).unwrap_or_default());
    let first = pattern.components().find(|name| matches!(name, Component::Normal(_) | Component::ParentDir));
    let first = first.map(Component::as_os_str).unwrap_or_default();
    // A root may hold a folder of its own name, as `/app` may hold `app`. Then that one is meant.
    let is_inner =
        move |root: &Root| first != ".." && (root.real.join(first).exists() || *first == *root.name);
    let candidates = roots.iter().filter(move |root| !is_inner(root));
    candidates.filter_map(move |root| Some(format!("/{}", root.spelling_inside(&path)?)))
}

/// The reading for `root` of an absolute pattern, which may start above it and go on with `**`.
fn from_above(pattern: &Path, root: &Root) -> Option<String> {
    let pattern = lexical(pattern);
    if let Some(inside) = root.spelling_inside(&pattern).filter(|inside| inside != ".") {
        return Some(format!("/{inside}"));
    }
    let pattern = paths::with_slashes(pattern.to_str()?);
    let (above, below) = pattern.split_once("/**/")?;
    let holds_root =
        [&root.given, &root.real].iter().any(|path| paths::below(Path::new(above), path).is_some());
    holds_root.then(|| format!("/{}", root.shown(&format!("**/{below}"))))
}
