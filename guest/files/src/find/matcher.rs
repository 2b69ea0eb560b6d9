//! Finding the lines that match a pattern.

use std::ops::Range;

use grep_matcher::{LineMatchKind, Matcher as _};
use grep_regex::RegexMatcher;
use regex_automata::util::captures::Captures;
use regex_automata::{Input, PatternID, meta};
use rootbound_kit::Result;

use super::carriage_return::spells_out_cr;
use super::filter::check_pattern;
use super::literals::Literals;
use super::pattern::{Syntax, compile};
use crate::text::Unified;

pub struct Matcher {
    /// The full regex, run on each candidate line or, if a match may span lines, on the whole text.
    regex: meta::Regex,
    candidates: Candidates,
    spells_out_cr: bool,
}

/// What finds the lines that may match, among many.
enum Candidates {
    ByWords(Literals),
    ByPattern(Box<RegexMatcher>),
    /// A match may span lines, so there are none.
    WholeText,
}

/// Where the groups of one match are.
pub struct Groups<'a> {
    regex: &'a meta::Regex,
    found: Captures,
}

pub struct Match {
    /// With its line end.
    pub line: Range<usize>,
    /// Where in the line the match starts.
    pub focus: usize,
}

impl Matcher {
    pub fn new(pattern: &str, literal: bool, ignore_case: bool, multiline: bool) -> Result<Self> {
        check_pattern(pattern)?;
        let pattern = if literal { regex_syntax::escape(pattern) } else { pattern.into() };
        let spells_out_cr = spells_out_cr(&pattern, multiline);
        // `$` matches before CRLF, unless the pattern looks for the CR, as `\r$` does.
        let syntax = Syntax { pattern: &pattern, ignore_case, crlf: !spells_out_cr && !multiline, multiline };
        let parsed = syntax.parse()?;
        let regex = compile(&parsed)?;
        let candidates = match Literals::required_by(&parsed) {
            _ if multiline => Candidates::WholeText,
            Some(literals) => Candidates::ByWords(literals),
            None => Candidates::ByPattern(syntax.for_many_lines()?.into()),
        };
        Ok(Self { regex, candidates, spells_out_cr })
    }

    pub fn spans_lines(&self) -> bool {
        matches!(self.candidates, Candidates::WholeText)
    }

    /// The text as a match that spans lines sees it, so that `\n` matches CRLF.
    pub fn unify<'t>(&self, text: &'t [u8]) -> Unified<'t> {
        Unified::new(text, self.spells_out_cr || !self.spans_lines())
    }

    /// Each line that has a match or a part of one, once.
    pub fn matching_lines(&self, text: &[u8]) -> impl Iterator<Item = Match> {
        let mut spanning = self.spans_lines().then(|| self.matches(text).peekable());
        let mut from = 0;
        std::iter::from_fn(move || {
            let found = match &mut spanning {
                None => self.next(text, from)?,
                Some(matches) => {
                    while matches.next_if(|span| span.end.max(span.start + 1) <= from).is_some() {}
                    let start = matches.peek().filter(|_| from < text.len())?.start.max(from);
                    let line = lines_around(text, start..start);
                    Match { focus: start - line.start, line }
                }
            };
            from = found.line.end;
            Some(found)
        })
    }

    /// The first matching line from `from`, which starts a line.
    fn next(&self, lines: &[u8], mut from: usize) -> Option<Match> {
        while from < lines.len() {
            let candidate = from + self.candidate(&lines[from..])?;
            let start = memchr::memrchr(b'\n', &lines[from..candidate]).map_or(from, |end| from + end + 1);
            let end =
                memchr::memchr(b'\n', &lines[candidate..]).map_or(lines.len(), |end| candidate + end + 1);
            let line = &lines[start..end];
            // The line feed is no part of a match, but `$` and `\b` see it.
            let length =
                line.len().checked_sub(usize::from(line.last() == Some(&b'\n'))).filter(|_| start < end)?;
            if let Some(found) = self.regex.find(Input::new(line).range(..length)) {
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

    /// Each match in `line`, or in a whole text. As in sed, an empty one does not count right after another,
    /// within a character, or after the last line.
    pub fn matches(&self, line: &[u8]) -> impl Iterator<Item = Range<usize>> {
        let has_no_open_line = self.spans_lines() && line.last().is_none_or(|last| *last == b'\n');
        let mut from = 0;
        let mut last_end = None;
        std::iter::from_fn(move || {
            while from <= line.len() {
                let found = self.regex.find(Input::new(line).range(from..))?;
                from = found.end() + usize::from(found.is_empty());
                let is_within_character = line.get(found.end()).is_some_and(|byte| byte & 0xC0 == 0x80);
                let is_past_lines = has_no_open_line && found.end() == line.len();
                if !found.is_empty()
                    || !(last_end == Some(found.end()) || is_within_character || is_past_lines)
                {
                    last_end = Some(found.end());
                    return Some(found.range());
                }
            }
            None
        })
    }

    /// The index of the group with this number or name.
    pub fn group(&self, name: &str) -> Option<usize> {
        let by_number = name.parse().ok().filter(|index| *index < self.regex.captures_len());
        by_number.or_else(|| self.regex.group_info().to_index(PatternID::ZERO, name))
    }

    pub fn groups(&self) -> Groups<'_> {
        Groups { regex: &self.regex, found: self.regex.create_captures() }
    }

    fn candidate(&self, lines: &[u8]) -> Option<usize> {
        match &self.candidates {
            Candidates::WholeText => None,
            Candidates::ByWords(literals) => literals.find(lines),
            Candidates::ByPattern(regex) => match regex.find_candidate_line(lines).ok()?? {
                LineMatchKind::Confirmed(at) | LineMatchKind::Candidate(at) => Some(at),
            },
        }
    }
}

/// The whole lines that `span` has a part of, with the last one's line end.
pub fn lines_around(text: &[u8], span: Range<usize>) -> Range<usize> {
    let start = memchr::memrchr(b'\n', &text[..span.start]).map_or(0, |end| end + 1);
    let last = span.end.saturating_sub(1).max(span.start);
    start..memchr::memchr(b'\n', &text[last..]).map_or(text.len(), |end| last + end + 1)
}

impl Groups<'_> {
    /// Moves on to the match that starts at `start` in `line`.
    pub fn find(&mut self, line: &[u8], start: usize) {
        self.regex.captures(Input::new(line).range(start..), &mut self.found);
    }

    /// It is empty for a group that took no part in the match.
    pub fn span(&self, index: usize) -> Range<usize> {
        self.found.get_group(index).map_or(0..0, |found| found.range())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matching_lines(matcher: &Matcher, text: &str) -> Vec<String> {
        matcher.matching_lines(text.as_bytes()).map(|found| text[found.line].to_owned()).collect()
    }

    #[test]
    fn anchors_know_both_line_ends() {
        let lines =
            |pattern| matching_lines(&Matcher::new(pattern, false, false, false).unwrap(), "a\r\n\r\nb\n\nc");
        assert_eq!(lines("^$"), ["\r\n", "\n"]);
        assert_eq!(lines("^[a-c]$"), ["a\r\n", "b\n", "c"]);
        assert_eq!(lines(r"\r"), ["a\r\n", "\r\n"]);
        assert_eq!(lines(r"b\s*c"), [""; 0]);
        assert_eq!(lines("^.+$"), ["a\r\n", "b\n", "c"]);
        assert_eq!(
            matching_lines(&Matcher::new("a.*b", false, false, false).unwrap(), "a\rb\na\nb"),
            ["a\rb\n"]
        );
        assert_eq!(lines("x*").len(), 5);
    }

    #[test]
    fn a_match_never_takes_in_a_line_feed() {
        for pattern in [r"one\s", "one[^x]", "(?s)one.", r"e\W"] {
            let matcher = Matcher::new(pattern, false, false, false).unwrap();
            assert_eq!(matching_lines(&matcher, "one\none two\n"), ["one two\n"], "{pattern}");
        }
        for pattern in [r"one\ntwo", r"\n", r"(one|two[\n])+"] {
            let error = Matcher::new(pattern, false, false, false).err().unwrap();
            assert!(error.message.contains("line feed"), "{pattern}: {}", error.message);
        }
    }

    #[test]
    fn the_first_pass_loses_no_match() {
        let mut random = fastrand::Rng::with_seed(2);
        let pieces = ["ask", "ASK", "aſ\u{212A}", "task", "Zoë", "ZOË", "(", "1", " ", "\n", "b"];
        for pattern in ["ask", "zoë|task", r"\w+ask\(", r"^(ask|zoë)\d*", "(task)+b?", r"\bask\b|1 b"] {
            let fast = Matcher::new(pattern, false, true, false).unwrap();
            assert!(matches!(fast.candidates, Candidates::ByWords(_)), "{pattern}");
            let whole =
                Syntax { pattern, ignore_case: true, crlf: true, multiline: false }.for_many_lines().unwrap();
            let candidates = Candidates::ByPattern(whole.into());
            let plain = Matcher { candidates, regex: fast.regex.clone(), spells_out_cr: false };
            let text: String = (0..2000).map(|_| random.choice(pieces).unwrap()).collect();
            assert!(!matching_lines(&plain, &text).is_empty(), "{pattern}");
            assert_eq!(matching_lines(&fast, &text), matching_lines(&plain, &text), "{pattern}");
        }
    }
}
