//! What a walk left out, so that "no match" can be trusted.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::fs::printable;

const MAX_EXAMPLES: usize = 2;
const MAX_EXAMPLE_LENGTH: usize = 80;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Reason {
    Ignored,
    Git,
    Binary,
    Document,
    Gap,
    Link,
    Special,
    Unreadable,
    BadName,
    TooDeep,
    LongLine,
    TooLarge,
    Guarded,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Skipped(BTreeMap<Reason, (u64, Vec<String>)>);

impl Reason {
    fn words(self) -> &'static str {
        match self {
            Self::Ignored => "ignored",
            Self::Git => "git data",
            Self::Binary => "binary",
            Self::Document => "PDF or office",
            Self::Gap => "in whole or part",
            Self::Link => "symlinked",
            Self::Special => "not a regular file",
            Self::Unreadable => "unreadable",
            Self::BadName => "with a non-UTF-8 name, in",
            Self::TooDeep => "over 100 folders deep",
            Self::LongLine => "line over 8 MiB long",
            Self::Guarded => "matching but guarded",
            Self::TooLarge => "over 16 MiB, too large for `multiline`",
        }
    }

    fn advice(self) -> &'static str {
        match self {
            Self::Ignored => " include_ignored adds the ignored.",
            Self::Document => " `documents` searches PDF and office files.",
            Self::Guarded => " The person can lift a guard with --allow.",
            _ => "",
        }
    }
}

impl Skipped {
    pub fn add(&mut self, reason: Reason, path: &str) {
        let (count, examples) = self.0.entry(reason).or_default();
        *count += 1;
        if examples.len() < MAX_EXAMPLES {
            let start = path.ceil_char_boundary(path.len().saturating_sub(MAX_EXAMPLE_LENGTH));
            examples.push(format!("{}{}", if start > 0 { "…" } else { "" }, printable(&path[start..])));
        }
    }

    pub fn has(&self, reason: Reason) -> bool {
        self.0.contains_key(&reason)
    }

    pub fn merge(&mut self, later: Self) {
        for (reason, (more, more_examples)) in later.0 {
            let (count, examples) = self.0.entry(reason).or_default();
            *count = count.saturating_add(more);
            examples.extend(more_examples);
            examples.truncate(MAX_EXAMPLES);
        }
    }

    pub fn note(&self) -> Option<String> {
        let describe = |(reason, (count, examples)): (&Reason, &(u64, Vec<String>))| {
            let more = if *count > examples.len() as u64 { ", …" } else { "" };
            format!("{count} {} ({}{more})", reason.words(), examples.join(", "))
        };
        let parts: Vec<_> = self.0.iter().map(describe).collect();
        let advice: String = self.0.keys().map(|reason| reason.advice()).collect();
        (!parts.is_empty()).then(|| format!("Skipped: {}.{advice}", parts.join("; ")))
    }
}
