//! Replaces text in DOCX and PPTX files, whose paragraphs and runs have nearly the same shape.
//!
//! A part's text is laid out as one string ([`flow`]), in which `old_text` is found ([`search`]). What differs
//! from `new_text` ([`diff`]) becomes [`changes`] to that string, then a [`plan`] for each paragraph, and then
//! XML ([`rewrite`]).

mod changes;
mod diff;
mod flow;
mod fold;
mod joining;
mod markdown;
mod nearest;
mod parts;
mod plan;
mod properties;
mod rewrite;
mod runs;
mod search;
mod walk;

use rootbound_kit::{Code, arguments};

use self::changes::{Change, Replacement};
use self::flow::{MARKS, PARAGRAPH};
use self::markdown::Reading;
use self::parts::{Document, Part};
use super::archive::Archive;
use super::{Failure, Outcome, Report, limits, markup, refuse};

arguments! {
    pub struct Edit<'a> {
        old_text: &'a str,
        new_text: &'a str,
        replace_all: bool,
    }
}

#[derive(Clone, Copy)]
pub struct Options {
    pub track_changes: bool,
    /// Whether what looks like Markdown is meant as text.
    pub as_is: bool,
}

pub(super) fn replace(
    archive: &mut Archive<'_>,
    edits: &[Edit<'_>],
    mut options: Options,
) -> Outcome<Report> {
    limits::EDITS.check(edits.len())?;
    let mut document = Document::open(archive)?;
    let mut report = Report::default();
    if document.tracks_changes && !options.track_changes {
        options.track_changes = true;
        report.remark("The document has Track Changes on, so the edits are tracked.");
    }
    let mut count = 0;
    for (number, edit) in (1..).zip(edits) {
        apply(&mut document, edit, options, &mut count, &mut report).map_err(|failure| {
            match edits.len() {
                1 => failure,
                all => failure.within(&format!("edit {number} of {all}")),
            }
        })?;
    }
    if count > limits::SHOWN {
        report.diff += &format!("… and {} more", count - limits::SHOWN);
    }
    document.save(archive)?;
    Ok(report)
}

/// `count` is how many matches have been changed so far.
fn apply(
    document: &mut Document,
    edit: &Edit<'_>,
    options: Options,
    count: &mut usize,
    report: &mut Report,
) -> Outcome<()> {
    limits::OLD_TEXT.check(edit.old_text.len())?;
    markup::check_characters("`old_text`", edit.old_text)?;
    markup::check_characters("`new_text`", edit.new_text)?;
    if edit.old_text.is_empty() {
        return add_first_text(document, edit.new_text, options.track_changes, report);
    }
    let trimmed = without_outer_line_ends(edit);
    let (edit, (reading, matches)) = match search::find(&document.parts, edit, options, report) {
        // No line end can be matched at the start of a text, or beside a table's border.
        Err(Failure::Refused(error)) if error.code == Code::NO_MATCH && trimmed.old_text != edit.old_text => {
            (&trimmed, search::find(&document.parts, &trimmed, options, report)?)
        }
        found => (edit, found?),
    };
    let mut replacement = Replacement::new(edit, reading, options, document.is_word)?;
    let (mut changes_left, mut room) = (limits::MATCHES, limits::TEXT);
    let count_before = *count;
    for matches in matches.chunk_by(|left, right| left.part == right.part) {
        let part = &document.parts[matches[0].part];
        let mut changes = Vec::new();
        for found in matches {
            let made = replacement.changes(part, found, report)?;
            changes_left.spend(made.len())?;
            room.spend(made.iter().map(|change| change.new.len()).sum())?;
            if !made.is_empty() && !found.is_copy {
                *count += 1;
                if *count <= limits::SHOWN {
                    report.diff += &changes::show(part, &made);
                }
            }
            changes.extend(made);
        }
        if changes.is_empty() {
            continue;
        }
        // Word does not track the text of comments, and LibreOffice would show the old and the new together.
        let is_tracked = options.track_changes && part.root().name() != "comments";
        if is_tracked != options.track_changes {
            report.remark("The text of a comment was changed without tracking.");
        }
        let changes = joining::join(part, changes, is_tracked);
        let plan = plan::make(part, &changes, &replacement.roles, is_tracked, report)?;
        let source = rewrite::apply(part, &plan, document.is_word, is_tracked, &mut document.ids)?;
        document.update(matches[0].part, source)?;
    }
    if *count == count_before && edit.old_text != edit.new_text {
        return refuse(
            "the edit would change only formatting, objects or empty paragraphs, which this tool keeps.",
        );
    }
    Ok(())
}

/// A DOCX file that is blank, or has only pictures and charts, offers no text to quote.
fn add_first_text(document: &mut Document, text: &str, is_tracked: bool, report: &mut Report) -> Outcome<()> {
    let is_blank = |part: &&Part| part.flow.text.chars().all(|it| it.is_whitespace() || MARKS.contains(&it));
    let body = document.parts.first().filter(|_| document.is_word && !text.is_empty()).filter(is_blank);
    let Some((part, last)) = body.and_then(|part| Some((part, part.flow.last_of_body(part.root())?))) else {
        return refuse(
            "`old_text` is empty. To add text, quote the text beside it in both old_text and new_text.",
        );
    };
    let mut new = Reading::default().plain(text, "", '\n', |_, _| false).text;
    if last.has_object {
        new.insert(0, PARAGRAPH);
    }
    let changes = [Change { range: last.range.end..last.range.end, new, leads: false }];
    report.diff += &changes::show(part, &changes);
    let plan = plan::make(part, &changes, &Default::default(), is_tracked, report)?;
    let source = rewrite::apply(part, &plan, true, is_tracked, &mut document.ids)?;
    document.update(0, source)
}

/// Leaves out the line ends at either end that both texts have, or that only surround a deletion.
fn without_outer_line_ends<'a>(edit: &Edit<'a>) -> Edit<'a> {
    let Edit { mut old_text, mut new_text, replace_all } = *edit;
    let trims: [fn(&str) -> &str; 2] =
        [|text| text.trim_start_matches('\n'), |text| text.trim_end_matches('\n')];
    for trim in trims {
        let (old, new) = (trim(old_text), trim(new_text));
        if old != old_text && (new != new_text || new.is_empty()) {
            (old_text, new_text) = (old, new);
        }
    }
    Edit { old_text, new_text, replace_all }
}
