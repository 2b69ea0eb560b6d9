//! What a patch says about one file.

use super::hunk::{Hunk, Sign};

pub struct Section<'a> {
    pub subject: Subject,
    pub hunks: Vec<Hunk<'a>>,
    pub dialect: Dialect,
    /// In a series of commits, which one it belongs to.
    pub commit: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Diff,
    /// A diff with ids or times, as a program prints it. Its names and counts are meant as they are.
    Printed,
    Envelope,
}

pub enum Subject {
    Stated(Operation),
    /// The `---` and `+++` names, of which it takes a look at the files to tell what is meant.
    Compared {
        old: Side,
        new: Side,
    },
}

pub struct Side {
    pub name: String,
    pub time: Option<String>,
}

impl Side {
    /// `diff -N` gives a file that does not exist the time 0, in the local zone. Subversion has a word.
    pub fn is_absent(&self) -> bool {
        let signs = ["1970-01-01 ", "1969-12-31 ", "(nonexistent)"];
        self.time.as_ref().is_some_and(|time| signs.iter().any(|sign| time.starts_with(sign)))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Operation {
    Add(String),
    Update(String),
    /// Unless `is_checked`, the patch does not say what the file holds.
    Delete {
        path: String,
        is_checked: bool,
    },
    Move {
        from: String,
        to: String,
    },
    Copy {
        from: String,
        to: String,
    },
}

impl Section<'_> {
    /// Whether its last hunk counts more added lines than it has.
    pub fn is_short(&self) -> bool {
        self.hunks.last().is_some_and(|hunk| hunk.lacks_added_lines)
    }

    pub fn count(&self, sign: Sign) -> usize {
        self.hunks.iter().map(|hunk| hunk.count(sign)).sum()
    }
}
