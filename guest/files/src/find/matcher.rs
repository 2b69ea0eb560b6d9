//! Finding the lines that match a pattern.

use std::ops::Range;

use grep_matcher::{Captures, LineMatchKind, Matcher as _};
use grep_regex::{RegexCaptures, RegexMatcher, RegexMatcherBuilder};
use rootbound_kit::{Error, Result};

use super::carriage_return::spells_out_cr;
use super::filter::check_pattern;
use super::literals::Literals;

/// Bounds on the compiled pattern and on its cache of states.
const MAX_PROGRAM: usize = 10 << 20;
const MAX_NESTING: u32 = 64;

pub struct Matcher {
    regex: RegexMatcher,
    literals: Option<Literals>,
    spells_out_cr: bool,
}

/// Where the groups of one match are.
pub struct Groups<'a> {
    regex: &'a RegexMatcher,
    found: RegexCaptures,
}

pub struct Match {
    /// With its line end.
    pub line: Range<usize>,
    /// Where in the line the match starts.
    pub focus: usize,
}

impl Matcher {
    pub fn new(pattern: &str, literal: bool, ignore_case: bool) -> Result<Self> {
        check_pattern(pattern)?;
        let pattern = if literal { regex_syntax::escape(pattern) } else { pattern.into() };
        let mut parser = regex_syntax::ParserBuilder::new();
        parser.utf8(false).multi_line(true).nest_limit(MAX_NESTING).case_insensitive(ignore_case);
        let parsed = parser.build().parse(&pattern).map_err(|error| match error {
            regex_syntax::Error::Parse(error) => unusable(error.kind()),
            regex_syntax::Error::Translate(error) => unusable(error.kind()),
            error => unusable(&error),
        })?;
        let spells_out_cr = spells_out_cr(&pattern);
        let regex = RegexMatcherBuilder::new()
            .case_insensitive(ignore_case)
            .multi_line(true)
            // `$` matches before CRLF, unless the pattern looks for the CR, as `\r$` does.
            .crlf(!spells_out_cr)
            .line_terminator(Some(b'\n'))
            // So that `.` matches a lone CR. The line terminator is never matched.
            .dot_matches_new_line(true)
            .size_limit(MAX_PROGRAM)
            .dfa_size_limit(MAX_PROGRAM)
            .build(&pattern)
            .map_err(|error| unusable(&error))?;
        Ok(Self { regex, literals: Literals::required_by(&parsed), spells_out_cr })
    }

    /// The first matching line from `from`, which starts a line.
    pub fn next(&self, lines: &[u8], mut from: usize) -> Option<Match> {
        while from < lines.len() {
            let candidate = from + self.candidate(&lines[from..])?;
            let start = memchr::memrchr(b'\n', &lines[from..candidate]).map_or(from, |end| from + end + 1);
            let end =
                memchr::memchr(b'\n', &lines[candidate..]).map_or(lines.len(), |end| candidate + end + 1);
            let line = &lines[start..end];
            // An empty match after the line feed belongs to the next line.
            let last =
                line.len().checked_sub(usize::from(line.last() == Some(&b'\n'))).filter(|_| start < end)?;
            if let Some(found) = self.regex.find(line).ok().flatten().filter(|found| found.start() <= last) {
                return Some(Match { line: start..end, focus: found.start() });
            }
            from = end;
        }
        None
    }

    /// The part of `line` that may be replaced. Otherwise `.*` would take the CR of a CRLF with it.
    pub fn without_line_end<'l>(&self, line: &'l [u8]) -> &'l [u8] {
        match line {
            [content @ .., b'\r', b'\n'] if !self.spells_out_cr => content,
            [content @ .., b'\n'] | content => content,
        }
    }

    /// Each match in `line`. As in sed, an empty one does not count right after another, or within a character.
    pub fn matches(&self, line: &[u8]) -> impl Iterator<Item = Range<usize>> {
        let mut from = 0;
        let mut last_end = None;
        std::iter::from_fn(move || {
            while from <= line.len() {
                let found = self.regex.find_at(line, from).ok()??;
                from = found.end() + usize::from(found.is_empty());
                let is_within_character = line.get(found.end()).is_some_and(|byte| byte & 0xC0 == 0x80);
                if !found.is_empty() || (last_end != Some(found.end()) && !is_within_character) {
                    last_end = Some(found.end());
                    return Some(found.start()..found.end());
                }
            }
            None
        })
    }

    /// The index of the group with this number or name.
    pub fn group(&self, name: &str) -> Option<usize> {
        let by_number = name.parse().ok().filter(|index| *index < self.regex.capture_count());
        by_number.or_else(|| self.regex.capture_index(name))
    }

    pub fn groups(&self) -> Groups<'_> {
        let Ok(found) = self.regex.new_captures() else { unreachable!("this matcher has no errors") };
        Groups { regex: &self.regex, found }
    }

    fn candidate(&self, lines: &[u8]) -> Option<usize> {
        if let Some(literals) = &self.literals {
            return literals.find(lines);
        }
        let (LineMatchKind::Confirmed(at) | LineMatchKind::Candidate(at)) =
            self.regex.find_candidate_line(lines).ok()??;
        Some(at)
    }
}

impl Groups<'_> {
    /// Moves on to the match that starts at `start` in `line`.
    pub fn find(&mut self, line: &[u8], start: usize) {
        // This matcher has no errors.
        let _ = self.regex.captures_at(line, start, &mut self.found);
    }

    /// It is empty for a group that took no part in the match.
    pub fn span(&self, index: usize) -> Range<usize> {
        self.found.get(index).map_or(0..0, |found| found.start()..found.end())
    }
}

fn unusable(why: &dyn std::fmt::Display) -> Error {
    Error::invalid(format!(
        "the pattern cannot be used: {why}. It is a regular expression within one line; set `literal` for plain text."
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matching_lines(matcher: &Matcher, text: &str) -> Vec<String> {
        let first = matcher.next(text.as_bytes(), 0);
        let all = std::iter::successors(first, |found| matcher.next(text.as_bytes(), found.line.end));
        all.map(|found| text[found.line].to_owned()).collect()
    }

    #[test]
    fn anchors_know_both_line_ends() {
        let lines =
            |pattern| matching_lines(&Matcher::new(pattern, false, false).unwrap(), "a\r\n\r\nb\n\nc");
        assert_eq!(lines("^$"), ["\r\n", "\n"]);
        assert_eq!(lines("^[a-c]$"), ["a\r\n", "b\n", "c"]);
        assert_eq!(lines(r"\r"), ["a\r\n", "\r\n"]);
        assert_eq!(lines(r"b\s*c"), [""; 0]);
        assert_eq!(lines("^.+$"), ["a\r\n", "b\n", "c"]);
        assert_eq!(matching_lines(&Matcher::new("a.*b", false, false).unwrap(), "a\rb\na\nb"), ["a\rb\n"]);
        assert_eq!(lines("x*").len(), 5);
    }

    #[test]
    fn the_first_pass_loses_no_match() {
        let mut random = fastrand::Rng::with_seed(2);
        let pieces = ["ask", "ASK", "aſ\u{212A}", "task", "Zoë", "ZOË", "(", "1", " ", "\n", "b"];
        for pattern in ["ask", "zoë|task", r"\w+ask\(", r"^(ask|zoë)\d*", "(task)+b?", r"\bask\b|1 b"] {
            let fast = Matcher::new(pattern, false, true).unwrap();
            assert!(fast.literals.is_some(), "{pattern}");
            let plain = Matcher { literals: None, regex: fast.regex.clone(), spells_out_cr: false };
            let text: String = (0..2000).map(|_| random.choice(pieces).unwrap()).collect();
            assert!(!matching_lines(&plain, &text).is_empty(), "{pattern}");
            assert_eq!(matching_lines(&fast, &text), matching_lines(&plain, &text), "{pattern}");
        }
    }
}
