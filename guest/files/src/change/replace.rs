//! One edit of a text's bytes. It is found in the decoded text and made in the bytes.

use memchr::memmem::Finder;
use rootbound_kit::{Code, Error, Result};

use super::diff::{Changes, Diff};
use super::editable::{Splicer, shared_ends};
use super::nearest::advise;
use crate::text::{Codec, Unified};

const MAX_LISTED_MATCHES: usize = 10;

pub struct Edit<'a> {
    pub old_text: &'a str,
    pub new_text: &'a str,
    pub replace_all: bool,
}

pub fn replace(bytes: &[u8], codec: Codec, edit: &Edit<'_>, diff: &mut Diff) -> Result<Vec<u8>> {
    if edit.old_text.is_empty() {
        return Err(Error::invalid("`old_text` is empty. Quote text to replace, or append with write_file."));
    }
    let (text, _) = codec.decode(bytes);
    let spells_out_cr = edit.old_text.contains('\r');
    let is_exact = spells_out_cr && text.contains(edit.old_text);
    let view = Unified::new(text.as_bytes(), is_exact);
    let unify = |text: &str| if is_exact { text.to_owned() } else { text.replace("\r\n", "\n") };
    let old = unify(edit.old_text);
    let new = if spells_out_cr || view.has_crlf() { unify(edit.new_text) } else { edit.new_text.into() };
    let finder = Finder::new(&old);
    check_matches(&view.bytes, &finder, edit.replace_all, &old)?;

    let (kept_start, kept_end) = shared_ends(&old, &new);
    let with_lf = &new[kept_start..new.len() - kept_end];
    let with_crlf = with_lf.replace('\n', "\r\n");
    let encoded = [codec.encode(with_lf)?, codec.encode(&with_crlf)?];

    let mut splicer = Splicer::new(codec, bytes, text.as_bytes());
    let mut changes = Changes::default();
    let mut is_crlf_at = view.crlf_finder();
    for found in finder.find_iter(&view.bytes) {
        let start = found + kept_start;
        let is_crlf = is_crlf_at(start);
        let span = view.original(start..found + old.len() - kept_end);
        splicer.replace(span.clone(), &encoded[usize::from(is_crlf)])?;
        changes.add(&text, span, if is_crlf { with_crlf.len() } else { with_lf.len() });
    }
    let edited = splicer.finish();
    diff.add(&text, &codec.decode(&edited).0, &changes);
    Ok(edited)
}

fn check_matches(text: &[u8], finder: &Finder<'_>, replace_all: bool, old: &str) -> Result<()> {
    // Overlapping matches count: `aa` is not unique in `aaa`.
    let after = |at: usize| finder.find(&text[at..]).map(|distance| at + distance);
    let found: Vec<_> =
        std::iter::successors(after(0), |at| after(at + 1)).take(MAX_LISTED_MATCHES + 1).collect();
    if found.is_empty() {
        let advice = advise(&String::from_utf8_lossy(text), old, "`old_text`");
        return Err(Error::new(Code::NO_MATCH, format!("`old_text` is not in the file. {advice}")));
    }
    if found.len() == 1 || replace_all {
        return Ok(());
    }
    let line = |at: &usize| (Codec::UTF_8.count_line_ends(&text[..*at]) + 1).to_string();
    let lines: Vec<_> = found.iter().take(MAX_LISTED_MATCHES).map(line).collect();
    let more = if found.len() > lines.len() { " and more" } else { "" };
    let message = format!(
        "`old_text` matches at lines {}{more}. Add surrounding text to pick one, or set `replace_all`.",
        lines.join(", ")
    );
    Err(Error::new(Code::AMBIGUOUS, message))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(bytes: &[u8], old_text: &str, new_text: &str) -> Result<Vec<u8>> {
        replace(bytes, Codec::UTF_8, &Edit { old_text, new_text, replace_all: false }, &mut Diff::default())
    }

    #[test]
    fn line_ends_follow_the_line_that_changes() {
        assert_eq!(edited(b"a\r\nb\nc\r\n", "a\nb\nc", "a\nB\nb\nc").unwrap(), b"a\r\nB\nb\nc\r\n");
        assert_eq!(edited(b"a\r\nb", "b", "b\nc").unwrap(), b"a\r\nb\r\nc");
        assert_eq!(edited(b"a\r\nb\r\n", "\nb", "").unwrap(), b"a\r\n");
        assert_eq!(edited(b"a\nb\n", "a\r\nb", "a\r\nc\r\nd").unwrap(), b"a\nc\nd\n");
    }

    #[test]
    fn line_ends_that_are_spelt_out_are_taken_as_given() {
        assert_eq!(edited(b"a\r\nb\n", "a\r\n", "a\n").unwrap(), b"a\nb\n");
        assert_eq!(edited(b"a\nb\n", "a\n", "a\r\n").unwrap(), b"a\r\nb\n");
    }

    #[test]
    fn invalid_bytes_inside_the_match_survive() {
        assert_eq!(edited(b"a\xFFb=1", "a\u{FFFD}b=1", "a\u{FFFD}b=2").unwrap(), b"a\xFFb=2");
    }

    #[test]
    fn overlapping_matches_are_ambiguous() {
        assert_eq!(edited("ééé".as_bytes(), "éé", "b").unwrap_err().code, Code::AMBIGUOUS);
    }
}
