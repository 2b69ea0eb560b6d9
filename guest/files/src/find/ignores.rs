//! The `.ignore` and `.gitignore` rules in force at a point of a walk.
//!
//! `.gitignore` is read as git reads it, and `.ignore` as ripgrep does. The two differ, in braces for
//! one, so each has the library of its own program.

use gix_glob::Pattern;
use gix_glob::pattern::Case;
use gix_glob::wildmatch::Mode;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::repository::{Repository, parse_rules};
use crate::fs::{Contents, Descriptor, File, Kind, PathFlags, Roots};

const MAX_RULE_FILE: usize = 1 << 20;

#[derive(Default)]
pub struct Ignores<'a> {
    /// The folders that have rules, outermost first.
    levels: Vec<Level<'a>>,
    /// The ignored folders, with their final slash, that are entered only for the tracked files in them.
    ignored_folders: Vec<String>,
}

struct Level<'a> {
    /// The length of the folder's prefix in the paths that are matched.
    prefix: usize,
    ripgrep_rules: Option<Gitignore>,
    git_rules: Vec<Pattern>,
    repository: Option<Repository<'a>>,
}

impl<'a> Ignores<'a> {
    /// Adds the rules of `folder`, whose entries' paths start with `prefix`. `may_hold` says whether a
    /// name is worth looking for in it.
    pub fn enter(
        &mut self,
        roots: &'a Roots,
        folder: &Descriptor,
        prefix: &str,
        may_hold: impl Fn(&str) -> bool,
    ) {
        let read = |name: &str| may_hold(name).then(|| read_rule_file(folder, name)).flatten();
        let level = Level {
            prefix: prefix.len(),
            ripgrep_rules: read(".ignore").and_then(|bytes| ripgrep_rules(&bytes)),
            git_rules: read(".gitignore").map(|bytes| parse_rules(&bytes)).unwrap_or_default(),
            repository: may_hold(".git").then(|| Repository::open(roots, prefix)).flatten(),
        };
        if level.ripgrep_rules.is_some() || !level.git_rules.is_empty() || level.repository.is_some() {
            self.levels.push(level);
        }
    }

    /// Drops the rules of the folder with this prefix, and of those below it.
    pub fn leave(&mut self, prefix: usize) {
        self.levels.retain(|level| level.prefix < prefix);
    }

    /// A walk asks about each folder before it asks about what is in it.
    pub fn ignores(&mut self, path: &str, is_directory: bool) -> bool {
        // As in ripgrep, any `.ignore` outranks any `.gitignore`.
        for level in self.levels.iter().rev() {
            let verdict =
                level.ripgrep_rules.as_ref().map(|rules| rules.matched(&path[level.prefix..], is_directory));
            if let Some(verdict) = verdict.filter(|verdict| !verdict.is_none()) {
                return verdict.is_ignore();
            }
        }
        // The rules of an outer repository end where an inner one begins.
        let innermost = self.levels.iter().rposition(|level| level.repository.is_some());
        let levels = &self.levels[innermost.unwrap_or(0)..];
        let Some(top) = levels.first() else { return false };
        self.ignored_folders.retain(|folder| path.starts_with(folder));
        let is_in_ignored_folder = self.ignored_folders.iter().any(|folder| folder.len() > top.prefix);
        if !is_in_ignored_folder && !git_rules_ignore(levels, path, is_directory) {
            return false;
        }
        let is_tracked =
            top.repository.as_ref().is_some_and(|repository| repository.tracks(&path[top.prefix..]));
        if is_tracked && is_directory && !is_in_ignored_folder {
            self.ignored_folders.push(format!("{path}/"));
        }
        !is_tracked
    }
}

fn git_rules_ignore(levels: &[Level<'_>], path: &str, is_directory: bool) -> bool {
    let repository = levels[0].repository.as_ref();
    let case = if repository.is_some_and(|repository| repository.ignores_case) {
        Case::Fold
    } else {
        Case::Sensitive
    };
    let verdict = |rules: &[Pattern], prefix: usize| {
        let path = &path[prefix..];
        let name_start = path.rfind('/').map(|slash| slash + 1);
        let matches = |rule: &&Pattern| {
            rule.matches_repo_relative_path(
                path.into(),
                name_start,
                Some(is_directory),
                case,
                Mode::NO_MATCH_SLASH_LITERAL,
            )
        };
        rules.iter().rfind(matches).map(|rule| !rule.is_negative())
    };
    let by_files = levels.iter().rev().find_map(|level| verdict(&level.git_rules, level.prefix));
    by_files.or_else(|| verdict(&repository?.excludes, levels[0].prefix)).unwrap_or(false)
}

/// Like git, this follows no link.
fn read_rule_file(folder: &Descriptor, name: &str) -> Option<Vec<u8>> {
    folder.stat_at(PathFlags::empty(), name).ok().filter(|stat| Kind::of(stat) == Kind::File)?;
    File::open_in(folder, name, name).ok()?.read(0, MAX_RULE_FILE).ok()
}

fn ripgrep_rules(bytes: &[u8]) -> Option<Gitignore> {
    let mut builder = GitignoreBuilder::new(".");
    for line in String::from_utf8_lossy(bytes).trim_start_matches('\u{FEFF}').lines() {
        // ripgrep, too, passes over a pattern that it cannot parse.
        let _ = builder.add_line(None, line);
    }
    builder.build().ok()
}
