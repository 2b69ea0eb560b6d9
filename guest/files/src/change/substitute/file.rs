//! Replacing every match in one file.

use std::borrow::Cow;

use rootbound_kit::{Error, Result};

use super::template::Template;
use crate::change::editable::{Editable, Splicer};
use crate::find::{MAX_LINE, Matcher};
use crate::text::{Codec, window};

/// A line grows no further than this before the file as a whole is refused.
const MAX_EXPANDED: usize = 32 << 20;

pub struct Substituted {
    pub bytes: Vec<u8>,
    pub matches: u64,
    /// The first changed lines.
    pub samples: Vec<Sample>,
}

pub struct Sample {
    pub line: u64,
    pub old: String,
    pub new: String,
}

pub fn substitute(
    file: &Editable,
    matcher: &Matcher,
    template: &Template<'_>,
    samples: usize,
) -> Result<Substituted> {
    let codec = file.codec();
    // This is the text that a search sees, in which UTF-8 keeps its damaged bytes.
    let decoded = (codec != Codec::UTF_8).then(|| codec.decode(file.body()).0);
    let text = decoded.as_deref().map_or(file.body(), str::as_bytes);
    let mut splicer = Splicer::new(codec, file.body(), text);
    let mut result = Substituted { bytes: file.mark().to_vec(), matches: 0, samples: Vec::new() };
    let mut groups = matcher.groups();
    let mut from = 0;
    while let Some(found) = matcher.next(text, from) {
        from = found.line.end;
        let line = &text[found.line.clone()];
        if line.len() > MAX_LINE + 2 {
            continue;
        }
        let last_ended = if line.ends_with(b"\n") { line } else { &text[..found.line.start] };
        let line_end = if last_ended.ends_with(b"\r\n") { "\r\n" } else { "\n" };
        let content = matcher.without_line_end(line);
        let mut sample =
            (result.samples.len() < samples).then(|| Splicer::new(Codec::UTF_8, content, content));
        for span in matcher.matches(content) {
            if template.has_groups() {
                groups.find(content, span.start);
            }
            let new = template.expand(|index| &content[groups.span(index)], line_end, MAX_EXPANDED);
            let is_whole = |at: usize| content.get(at).is_none_or(|byte| byte & 0xC0 != 0x80);
            if decoded.is_some() && !(is_whole(span.start) && is_whole(span.end)) {
                return Err(Error::invalid("the pattern matches a part of a character."));
            }
            let encoded: Cow<'_, [u8]> = if decoded.is_some() {
                codec.encode(&String::from_utf8_lossy(&new))?.into()
            } else {
                (&new).into()
            };
            splicer.replace(found.line.start + span.start..found.line.start + span.end, &encoded)?;
            if let Some(sample) = &mut sample {
                sample.replace(span, &new)?;
            }
            result.matches += 1;
        }
        if let Some(new) = sample.map(Splicer::finish).filter(|new| new != content) {
            result.samples.push(Sample {
                line: Codec::UTF_8.count_line_ends(&text[..found.line.start]) + 1,
                old: window(content, found.focus),
                new: window(&new, found.focus).replace("␍\n", "\n").replace('\n', "\n+"),
            });
        }
    }
    result.bytes.extend(splicer.finish());
    Ok(result)
}
