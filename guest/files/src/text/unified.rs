//! A text with LF for each CRLF, in which a line break can be looked for without knowing which kind it is.

use std::borrow::Cow;
use std::ops::Range;

use memchr::{memchr, memmem, memrchr};

pub struct Unified<'a> {
    pub bytes: Cow<'a, [u8]>,
    /// The offsets in `bytes` of the line feeds that lost a CR.
    crlf: Vec<usize>,
}

impl<'a> Unified<'a> {
    /// With `is_exact`, the text stays as it is. That is for a search that spells a CR out.
    pub fn new(text: &'a [u8], is_exact: bool) -> Self {
        let mut bytes = Vec::new();
        let mut crlf = Vec::new();
        let mut done = 0;
        for at in memmem::find_iter(if is_exact { &[] } else { text }, "\r\n") {
            bytes.extend(&text[done..at]);
            crlf.push(bytes.len());
            done = at + 1;
        }
        if crlf.is_empty() {
            return Self { bytes: text.into(), crlf };
        }
        bytes.extend(&text[done..]);
        Self { bytes: bytes.into(), crlf }
    }

    pub fn has_crlf(&self) -> bool {
        !self.crlf.is_empty()
    }

    /// The same span in the original. Before a line feed means before its CR too.
    pub fn original(&self, span: Range<usize>) -> Range<usize> {
        let original = |at: usize| at + self.crlf.partition_point(|line_feed| *line_feed < at);
        original(span.start)..original(span.end)
    }

    /// Returns a function that says whether the line at an offset ended in CRLF. A last line without an end goes
    /// by the one before. Offsets come in order, so that a long line is passed over once.
    pub fn crlf_finder(&self) -> impl FnMut(usize) -> bool {
        let mut known: Option<(usize, bool)> = None;
        move |at| {
            if let Some((_, is_crlf)) = known.filter(|(line_end, _)| at <= *line_end) {
                return is_crlf;
            }
            let own = memchr(b'\n', &self.bytes[at..]).map(|distance| at + distance);
            let line_feed = own.or_else(|| memrchr(b'\n', &self.bytes));
            let is_crlf = line_feed.is_some_and(|at| self.crlf.binary_search(&at).is_ok());
            known = Some((own.unwrap_or(usize::MAX), is_crlf));
            is_crlf
        }
    }
}
