//! Matches folded paths against the built-in lists.
//!
//! Every entry of every listing comes through here. A set of globs would cost a listing a third more, and
//! every start a millisecond, so the few forms that the lists use are matched directly.

use std::sync::LazyLock;

use super::lists::{
    BACKUP_ENDINGS, INSTALLED, NOT_SECRETS, RUN_UNASKED, SECRETS, SECRETS_UNLESS_SOURCE, SOURCE_ENDINGS,
    WORKTREES,
};
use crate::wall::bounds::patterns::{Shape, lineage};

static SECRET: LazyLock<List> = LazyLock::new(|| List::new(&[SECRETS, SECRETS_UNLESS_SOURCE].concat()));
static NOT_SECRET: LazyLock<List> = LazyLock::new(|| List::new(NOT_SECRETS));
static RUNS: LazyLock<List> = LazyLock::new(|| List::new(RUN_UNASKED));

/// Rules, filed so that a name is compared with only a few.
struct List {
    by_first_byte: [Vec<Rule>; 256],
    by_last_byte: [Vec<Rule>; 256],
    /// The rules whose name has a `*` at both ends.
    others: Vec<Rule>,
    /// The names of the folders that the rules give above a match.
    folders: Vec<&'static str>,
}

struct Rule {
    pattern: &'static str,
    /// The pattern for the folder that a match is in. Any folder fits an empty one.
    above: &'static str,
    /// The pattern for the name, cut at each `*`.
    pieces: Vec<&'static str>,
    /// The [`byte_set`] of those pieces, which rules out most names without a comparison.
    bytes: u64,
}

/// The pattern by which this very path is a secret, whatever the folders above it are.
pub fn secret(path: &str, shape: Shape) -> Option<&'static str> {
    let (folder, name) = split(without_backup_ending(path));
    let applies = |rule: &&Rule| match shape {
        Shape::File => !rule.is_for_folders(),
        Shape::Folder => rule.is_for_folders(),
        // A package called `secrets` must be possible to make.
        Shape::Either => rule.is_for_folders() || !is_above_match(name),
    };
    let is_source = || name.rsplit_once('.').is_some_and(|(_, ending)| SOURCE_ENDINGS.contains(&ending));
    let is_spared = |rule: &&Rule| SECRETS_UNLESS_SOURCE.contains(&rule.pattern) && is_source();
    let rule =
        SECRET.named(name).filter(applies).find(|rule| ends_like(folder, rule.above) && !is_spared(rule))?;
    NOT_SECRET.matching(folder, name).next().is_none().then_some(rule.pattern)
}

/// Whether any file in `folder` may be a secret, whatever its name.
pub fn is_folder_of_secrets(folder: &str) -> bool {
    SECRET.others.iter().any(|rule| rule.is_for_any_name() && ends_like(folder, rule.above))
}

/// Whether `name` is that of a secret in some folder, other than in a [folder of secrets](is_folder_of_secrets).
pub fn may_name_secret(name: &str) -> bool {
    SECRET.named(without_backup_ending(name)).any(|rule| !rule.is_for_any_name())
}

/// The pattern by which this path, or a folder above it, runs unasked.
pub fn runs_unasked(path: &str) -> Option<&'static str> {
    let starts_a_name = |at: &usize| *at == 0 || path[..*at].ends_with('/');
    let worktrees = path.find(WORKTREES).filter(starts_a_name);
    // The folders above a worktree still count, but not the two that hold it.
    let (above, below) = worktrees.map_or((path, ""), |at| (&path[..at], &path[at + WORKTREES.len()..]));
    let mut paths = lineage(above).chain(lineage(below)).map(split);
    paths.find_map(|(folder, name)| Some(RUNS.matching(folder, name).next()?.pattern))
}

/// Whether a link of this name could give a guarded path to a file that has another.
pub fn is_above_match(name: &str) -> bool {
    is_above_secret(name) || RUNS.folders.iter().any(|folder| is_like(name, folder.split('*')))
}

pub fn is_above_secret(name: &str) -> bool {
    SECRET.folders.iter().any(|folder| is_like(name, folder.split('*')))
}

pub fn is_installed(path: &str) -> bool {
    split(path).0.split('/').any(|folder| INSTALLED.contains(&folder))
}

impl List {
    fn new(patterns: &[&'static str]) -> Self {
        let empty = || std::array::from_fn(|_| Vec::new());
        let mut list =
            Self { by_first_byte: empty(), by_last_byte: empty(), others: Vec::new(), folders: Vec::new() };
        for pattern in patterns {
            let (above, name) = split(pattern.trim_end_matches('/'));
            list.folders.extend(above.split('/').filter(|folder| !matches!(*folder, "" | "*" | "**")));
            let rules = match name.as_bytes() {
                [first, ..] if *first != b'*' => &mut list.by_first_byte[usize::from(*first)],
                [.., last] if *last != b'*' => &mut list.by_last_byte[usize::from(*last)],
                _ => &mut list.others,
            };
            rules.push(Rule {
                pattern,
                above,
                pieces: name.split('*').collect(),
                bytes: byte_set(&name.replace('*', "")),
            });
        }
        list
    }

    fn named(&self, name: &str) -> impl Iterator<Item = &Rule> {
        let [first, last] =
            [name.bytes().next(), name.bytes().last()].map(|byte| usize::from(byte.unwrap_or(0)));
        let filed: [&[Rule]; 3] = [&self.by_first_byte[first], &self.by_last_byte[last], &self.others];
        let bytes = byte_set(name);
        let fits = move |rule: &&Rule| rule.bytes & !bytes == 0 && is_like(name, rule.pieces.iter().copied());
        filed.into_iter().flatten().filter(fits)
    }

    fn matching(&self, folder: &str, name: &str) -> impl Iterator<Item = &Rule> {
        self.named(name).filter(move |rule| ends_like(folder, rule.above))
    }
}

impl Rule {
    fn is_for_folders(&self) -> bool {
        self.pattern.ends_with('/')
    }

    fn is_for_any_name(&self) -> bool {
        self.pattern.ends_with("/*")
    }
}

/// Whether the last names of `path` fit those of `pattern`.
fn ends_like(path: &str, pattern: &str) -> bool {
    match split(pattern) {
        (_, "") => true,
        (above, "**") => lineage(path).any(|start| ends_like(start, above)),
        (above, wanted) => {
            let (folder, name) = split(path);
            is_like(name, wanted.split('*')) && ends_like(folder, above)
        }
    }
}

/// Whether `name` is the `pieces` in order, with anything between them.
fn is_like<'a>(name: &str, mut pieces: impl DoubleEndedIterator<Item = &'a str>) -> bool {
    let Some(rest) = name.strip_prefix(pieces.next().unwrap_or_default()) else { return false };
    let Some(last) = pieces.next_back() else { return rest.is_empty() };
    let middle = rest.strip_suffix(last);
    middle.and_then(|middle| pieces.try_fold(middle, after)).is_some()
}

/// One bit for each byte that `text` has. Bytes that are 64 apart share one.
fn byte_set(text: &str) -> u64 {
    text.bytes().fold(0, |set, byte| set | 1 << (byte % 64))
}

/// What follows the first `piece` in `text`. `str::find` takes longer to set up than a name takes to search.
fn after<'t>(text: &'t str, piece: &str) -> Option<&'t str> {
    let start = text.as_bytes().windows(piece.len()).position(|part| part.iter().eq(piece.as_bytes()))?;
    Some(&text[start + piece.len()..])
}

fn without_backup_ending(path: &str) -> &str {
    BACKUP_ENDINGS.iter().find_map(|ending| path.strip_suffix(ending)).unwrap_or(path)
}

/// A path's folder, which is empty at the top, and its name.
fn split(path: &str) -> (&str, &str) {
    path.bytes().rposition(|byte| byte == b'/').map_or(("", path), |at| (&path[..at], &path[at + 1..]))
}

#[cfg(test)]
mod tests {
    use ignore::gitignore::GitignoreBuilder;

    use super::*;

    #[test]
    fn every_pattern_matches_what_gitignore_would() {
        let patterns = [SECRETS, SECRETS_UNLESS_SOURCE, NOT_SECRETS, RUN_UNASKED].concat();
        let mut paths = Vec::new();
        for pattern in patterns.iter().map(|pattern| pattern.trim_end_matches('/')) {
            for (folders, part) in [("a/b", "x"), ("a", "y.z")] {
                let path = pattern.replace("**", folders).replace('*', part);
                paths.extend([format!("top/{path}"), format!("x{path}"), format!("{path}x"), path]);
            }
        }
        for pattern in patterns {
            assert_eq!(pattern, pattern.to_lowercase());
            let list = List::new(&[pattern]);
            let line = format!("**/{pattern}");
            let glob = GitignoreBuilder::new(".").add_line(None, &line).unwrap().build().unwrap();
            for path in &paths {
                let (folder, name) = split(path);
                let is_match = list.matching(folder, name).next().is_some();
                assert_eq!(is_match, glob.matched(path, true).is_ignore(), "{pattern} and {path}");
            }
        }
    }
}
