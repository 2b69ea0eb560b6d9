//! Replacing every match in one file.

use std::ops::Range;

use rootbound_kit::{Error, Result};

use super::template::Template;
use crate::change::editable::{Editable, Splicer};
use crate::find::{MAX_LINE, Matcher, lines_around};
use crate::text::{Codec, window};

/// A line grows no further than this before the file as a whole is refused.
const MAX_EXPANDED: usize = 32 << 20;
const MAX_SAMPLE_LINES: usize = 6;

pub struct Substituted {
    pub bytes: Vec<u8>,
    pub matches: u64,
    /// The first changes.
    pub samples: Vec<Sample>,
}

pub struct Sample {
    pub line: u64,
    /// The old and the new lines, each with its sign and a line end.
    pub diff: String,
}

struct Substituter<'a> {
    /// The text that a search sees, in which UTF-8 keeps its damaged bytes.
    text: &'a [u8],
    codec: Codec,
    matcher: &'a Matcher,
    template: &'a Template<'a>,
    splicer: Splicer<'a>,
    most_samples: usize,
    result: Substituted,
}

pub fn substitute(
    file: &Editable,
    matcher: &Matcher,
    template: &Template<'_>,
    most_samples: usize,
) -> Result<Substituted> {
    let codec = file.codec();
    let decoded = (codec != Codec::UTF_8).then(|| codec.decode(file.body()).0);
    let text = decoded.as_deref().map_or(file.body(), str::as_bytes);
    let splicer = Splicer::new(codec, file.body(), text);
    let result = Substituted { bytes: file.mark().to_vec(), matches: 0, samples: Vec::new() };
    let mut substituter = Substituter { text, codec, matcher, template, splicer, most_samples, result };
    if matcher.spans_lines() { substituter.across_lines() } else { substituter.line_by_line() }?;
    let Substituter { splicer, mut result, .. } = substituter;
    result.bytes.extend(splicer.finish());
    Ok(result)
}

impl Substituter<'_> {
    fn line_by_line(&mut self) -> Result<()> {
        let Self { text, matcher, template, .. } = *self;
        let mut groups = matcher.groups();
        for found in matcher.matching_lines(text).filter(|found| found.line.len() <= MAX_LINE + 2) {
            let line = &text[found.line.clone()];
            let last_ended = if line.ends_with(b"\n") { line } else { &text[..found.line.start] };
            let line_end = if last_ended.ends_with(b"\r\n") { "\r\n" } else { "\n" };
            let content = matcher.without_line_end(line);
            let mut sample = self.wants_sample().then(|| Splicer::new(Codec::UTF_8, line, line));
            for span in matcher.matches(content) {
                if template.has_groups() {
                    groups.find(content, span.start);
                }
                let new = template.expand(|index| &content[groups.span(index)], line_end, MAX_EXPANDED);
                self.replace(found.line.start + span.start..found.line.start + span.end, &new)?;
                if let Some(sample) = &mut sample {
                    sample.replace(span, &new)?;
                }
            }
            if let Some(new) = sample.map(Splicer::finish) {
                self.add_sample(found.line, &new, found.focus);
            }
        }
        Ok(())
    }

    fn across_lines(&mut self) -> Result<()> {
        let Self { text, matcher, template, .. } = *self;
        let unified = matcher.unify(text);
        let mut is_crlf_at = unified.crlf_finder();
        let mut groups = matcher.groups();
        for found in matcher.matches(&unified.bytes) {
            if template.has_groups() {
                groups.find(&unified.bytes, found.start);
            }
            let line_end = if is_crlf_at(found.start) { "\r\n" } else { "\n" };
            let new =
                template.expand(|index| &text[unified.original(groups.span(index))], line_end, MAX_EXPANDED);
            let span = unified.original(found);
            self.replace(span.clone(), &new)?;
            if self.wants_sample() && new != text[span.clone()] {
                let lines = lines_around(text, span.clone());
                let changed = [&text[lines.start..span.start], &new, &text[span.end..lines.end]].concat();
                self.add_sample(lines.clone(), &changed, span.start - lines.start);
            }
        }
        Ok(())
    }

    fn replace(&mut self, span: Range<usize>, new: &[u8]) -> Result<()> {
        self.result.matches += 1;
        if self.codec == Codec::UTF_8 {
            return self.splicer.replace(span, new);
        }
        let is_whole = |at: usize| self.text.get(at).is_none_or(|byte| byte & 0xC0 != 0x80);
        if !(is_whole(span.start) && is_whole(span.end)) {
            return Err(Error::invalid("the pattern matches a part of a character."));
        }
        self.splicer.replace(span, &self.codec.encode(&String::from_utf8_lossy(new))?)
    }

    fn wants_sample(&self) -> bool {
        self.result.samples.len() < self.most_samples
    }

    /// `new` takes the place of the whole `lines`, and `focus` is where in the first of them the change is.
    fn add_sample(&mut self, lines: Range<usize>, new: &[u8], focus: usize) {
        let side = |sign: char, text: &[u8]| {
            let mut lines = text.split_inclusive(|byte| *byte == b'\n');
            let mut focus = focus;
            let first = lines.by_ref().take(MAX_SAMPLE_LINES);
            let shown: String =
                first.map(|line| format!("{sign}{}\n", window(line, std::mem::take(&mut focus)))).collect();
            if lines.next().is_some() { format!("{shown}{sign}…\n") } else { shown }
        };
        let old = &self.text[lines.clone()];
        if old != new {
            let line = Codec::UTF_8.count_line_ends(&self.text[..lines.start]) + 1;
            self.result.samples.push(Sample { line, diff: side('-', old) + &side('+', new) });
        }
    }
}
