//! Reading and compiling a search's regular expression.

use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use regex_automata::meta;
use regex_syntax::hir::{Hir, HirKind};
use rootbound_kit::{Error, Result};

/// Bounds on the compiled pattern and on its cache of states.
const MAX_PROGRAM: usize = 10 << 20;
const MAX_NESTING: u32 = 64;

/// A pattern, and how it is read. Its `.` matches a lone CR.
pub struct Syntax<'a> {
    pub pattern: &'a str,
    pub ignore_case: bool,
    pub crlf: bool,
    /// Whether a match may span lines. Even then, `.` matches a line feed only after `(?s)`.
    pub multiline: bool,
}

impl Syntax<'_> {
    pub fn parse(&self) -> Result<Hir> {
        let mut parser = regex_syntax::ParserBuilder::new();
        parser.utf8(false).multi_line(true).dot_matches_new_line(!self.multiline).nest_limit(MAX_NESTING);
        parser.case_insensitive(self.ignore_case).crlf(self.crlf);
        let parsed = parser.build().parse(self.pattern).map_err(|error| match error {
            regex_syntax::Error::Parse(error) => unusable(error.kind()),
            regex_syntax::Error::Translate(error) => unusable(error.kind()),
            error => unusable(&error),
        })?;
        if !self.multiline && spells_out_line_feed(&parsed) {
            return Err(Error::invalid(
                r"the pattern has a line feed (\n). Set `multiline` to let a match span lines.",
            ));
        }
        Ok(parsed)
    }

    /// Compiles it so that no match goes past the end of a line.
    pub fn for_many_lines(&self) -> Result<RegexMatcher> {
        RegexMatcherBuilder::new()
            .case_insensitive(self.ignore_case)
            .multi_line(true)
            .crlf(self.crlf)
            .line_terminator(Some(b'\n'))
            .dot_matches_new_line(true)
            .size_limit(MAX_PROGRAM)
            .dfa_size_limit(MAX_PROGRAM)
            .build(self.pattern)
            .map_err(|error| unusable(&error))
    }
}

/// States are made as they are needed: making all of them takes milliseconds for a `\w`.
pub fn compile(parsed: &Hir) -> Result<meta::Regex> {
    let limits = meta::Config::new().nfa_size_limit(Some(MAX_PROGRAM)).hybrid_cache_capacity(MAX_PROGRAM);
    let config = limits.utf8_empty(false).dfa(false);
    meta::Builder::new().configure(config).build_from_hir(parsed).map_err(|error| match error.size_limit() {
        Some(limit) => unusable(&format!("compiled, it exceeds the size limit of {limit} bytes")),
        None => unusable(&error),
    })
}

fn spells_out_line_feed(pattern: &Hir) -> bool {
    match pattern.kind() {
        HirKind::Literal(literal) => literal.0.contains(&b'\n'),
        other => other.subs().iter().any(spells_out_line_feed),
    }
}

fn unusable(why: &dyn std::fmt::Display) -> Error {
    Error::invalid(format!(
        "the pattern cannot be used: {why}. It is a regular expression; set `literal` for plain text."
    ))
}
