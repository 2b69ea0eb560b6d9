//! A patch, line by line.

use rootbound_kit::{Error, excerpt};

#[derive(Clone)]
pub struct Reader<'a> {
    rest: &'a str,
    /// That of the next line, counted from 1.
    pub number: usize,
    /// If even the headers end in CRLF, the CRs came with the patch's journey and not from the files.
    drops_cr: bool,
}

impl<'a> Reader<'a> {
    pub fn new(patch: &'a str) -> Self {
        let drops_cr = patch.matches('\n').count() == patch.matches("\r\n").count();
        Self { rest: patch.trim_start_matches('\u{FEFF}'), number: 1, drops_cr }
    }

    pub fn peek(&self) -> Option<&'a str> {
        self.clone().next()
    }

    /// Takes the next line if it starts with `prefix`, and returns the rest of it.
    pub fn after(&mut self, prefix: &str) -> Option<&'a str> {
        let rest = self.peek()?.strip_prefix(prefix)?;
        self.next();
        Some(rest.trim_end_matches('\r'))
    }

    /// An error whose message starts with the next line and goes on with `predicate`.
    pub fn error(&self, predicate: &str) -> Error {
        let line = excerpt(self.peek().unwrap_or_default());
        Error::invalid(format!("Nothing was changed. Line {} of the patch, {line}, {predicate}", self.number))
    }
}

impl<'a> Iterator for Reader<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        if self.rest.is_empty() {
            return None;
        }
        let (line, rest) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
        self.rest = rest;
        self.number += 1;
        Some(line.strip_suffix('\r').filter(|_| self.drops_cr).unwrap_or(line))
    }
}
