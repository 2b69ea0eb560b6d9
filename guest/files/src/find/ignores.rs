//! The `.ignore` and `.gitignore` rules in force at a point of a walk.

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::fs::{Contents, Descriptor, File, Kind, PathFlags};

/// As in ripgrep, any `.ignore` outranks any `.gitignore`.
pub const RULE_FILES: [&str; 2] = [".ignore", ".gitignore"];
const MAX_RULE_FILE: usize = 1 << 20;

#[derive(Default)]
pub struct Ignores(Vec<Rules>);

struct Rules {
    file: &'static str,
    /// The length of the folder's prefix in the paths that are matched.
    prefix: usize,
    patterns: Gitignore,
}

impl Ignores {
    /// Adds the rules in `folder`'s `file`, if there is one.
    pub fn load(&mut self, folder: &Descriptor, file: &'static str, prefix: usize) {
        let is_file =
            folder.stat_at(PathFlags::empty(), file).is_ok_and(|stat| Kind::of(&stat) == Kind::File);
        let bytes = is_file.then(|| File::open_in(folder, file, file)?.read(0, MAX_RULE_FILE));
        let Some(Ok(bytes)) = bytes else { return };
        let mut builder = GitignoreBuilder::new(".");
        for line in String::from_utf8_lossy(&bytes).trim_start_matches('\u{FEFF}').lines() {
            // Git, too, passes over a pattern that it cannot parse.
            let _ = builder.add_line(None, line);
        }
        self.0.extend(builder.build().ok().map(|patterns| Rules { file, prefix, patterns }));
    }

    /// Drops the rules of the folder with this prefix, and of those below it.
    pub fn leave(&mut self, prefix: usize) {
        self.0.retain(|rules| rules.prefix < prefix);
    }

    pub fn ignores(&self, path: &str, is_directory: bool) -> bool {
        let by_rank =
            RULE_FILES.iter().flat_map(|file| self.0.iter().rev().filter(|rules| rules.file == *file));
        let mut verdicts = by_rank.map(|rules| rules.patterns.matched(&path[rules.prefix..], is_directory));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}
