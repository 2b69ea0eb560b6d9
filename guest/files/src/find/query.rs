//! What a search looks for, and what it finds.

use rootbound_kit::Result;

use super::Documents;
use super::filter::Filter;
use crate::fs::{Place, Roots};
use crate::text::Codec;

#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub path: &'a str,
    pub pattern: &'a str,
    pub globs: &'a [&'a str],
    pub literal: bool,
    pub ignore_case: bool,
    pub multiline: bool,
    pub context: u64,
    pub include_ignored: bool,
    pub encoding: Option<Codec>,
    pub report: Report,
    pub documents: Documents<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Report {
    Lines,
    Files,
    Counts,
}

pub enum Hit<'a> {
    Line { path: &'a str, number: u64, text: String, is_match: bool },
    File { path: &'a str, matches: u64 },
}

impl Query<'_> {
    pub(super) fn filter(&self, roots: &Roots, start: Option<&Place<'_>>) -> Result<Option<Filter>> {
        match self.globs {
            [] => Ok(None),
            globs => Ok(Some(Filter::new(roots, globs, start)?.for_files())),
        }
    }
}
