//! What a result's note must say, in a few words however many files it is about.

use std::collections::BTreeMap;

use crate::fs::printable;

const MAX_NAMED: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remark {
    Mode,
    OnlyIn,
    Replaced,
    Guessed,
}

#[derive(Default)]
pub struct Remarks(BTreeMap<Remark, Vec<String>>);

impl Remark {
    fn words(self) -> &'static str {
        match self {
            Self::Mode => "The patch sets a file mode, which was left out since no tool can",
            Self::OnlyIn => "Left out, since the patch has no content for them (diff -N gives it)",
            Self::Replaced => "It replaced files that were there",
            Self::Guessed => "The encoding is a guess",
        }
    }
}

impl Remarks {
    pub fn add(&mut self, remark: Remark, path: &str) {
        self.0.entry(remark).or_default().push(path.into());
    }

    pub fn note(&self) -> Option<String> {
        let describe = |(remark, paths): (&Remark, &Vec<String>)| {
            let mut named: Vec<_> = paths.iter().take(MAX_NAMED).map(|path| printable(path)).collect();
            if paths.len() > MAX_NAMED {
                named.push(format!("and {} more", paths.len() - MAX_NAMED).into());
            }
            Some(format!("{}: {}.", remark.words(), named.join(", ")))
        };
        rootbound_kit::remarks(self.0.iter().map(describe))
    }
}
