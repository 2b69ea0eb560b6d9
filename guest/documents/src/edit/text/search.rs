//! Finds `old_text` in a document, as literally as it can be found.

use std::collections::BTreeSet;
use std::ops::Range;

use memchr::memmem::Finder;
use rootbound_kit::{Code, Error};

use super::flow::{CELL, Lock};
use super::fold::Folded;
use super::markdown::Reading;
use super::parts::Part;
use super::{Edit, Options, nearest};
use crate::edit::{Outcome, Report, limits};

const MAX_LISTED: usize = 10;

pub struct Match {
    pub part: usize,
    /// Where it starts in the part's folded text.
    pub folded: usize,
    /// In the part's flow.
    pub range: Range<usize>,
    /// Whether it is in the second version of a text box, which is kept for older programs.
    pub is_copy: bool,
}

pub fn find(
    parts: &[Part],
    edit: &Edit<'_>,
    options: Options,
    report: &mut Report,
) -> Outcome<(Reading, Vec<Match>)> {
    let readings = Reading::all();
    for reading in readings.into_iter().filter(|reading| !(options.as_is && reading.has_inline_marks)) {
        let mut matches = matches_of(parts, edit, reading)?;
        if matches.is_empty() {
            continue;
        }
        if edit.replace_all
            && !reading.is_loose
            && matches_of(parts, edit, readings[1])?.len() > matches.len()
        {
            report.remark(
                "Text that differs from `old_text` in its quotes, hyphens or spaces was left as it is.",
            );
        }
        let is_reference =
            |found: &Match| parts[found.part].flow.piece(found.range.start).lock == Some(Lock::Reference);
        if matches.iter().any(is_reference) && !matches.iter().all(is_reference) {
            matches.retain(|found| !is_reference(found));
            report.remark(
                "A table of contents or cross-reference shows the old text until it is updated in Word.",
            );
        }
        if !edit.replace_all {
            require_one(parts, &matches)?;
        }
        return Ok((reading, matches));
    }
    let advice = nearest::advise(parts, edit.old_text);
    Err(Error::new(Code::NO_MATCH, format!("`old_text` is not in the document. {advice}")).into())
}

fn matches_of(parts: &[Part], edit: &Edit<'_>, reading: Reading) -> Outcome<Vec<Match>> {
    let plain = reading.plain(edit.old_text, edit.old_text, '\n', |_, _| false).text;
    let needle = Folded::new(&plain, reading.is_loose).text;
    // What is left of marks and odd spaces alone would match anywhere.
    if needle.chars().all(|character| character == CELL || (reading.is_loose && character.is_whitespace())) {
        return Ok(Vec::new());
    }
    let (finder, mut matches) = (Finder::new(&needle), Vec::new());
    for (index, part) in parts.iter().enumerate() {
        let (text, first) = (part.folded(reading.is_loose), matches.len());
        let mut at = 0;
        while let Some(start) = finder.find(&text.text.as_bytes()[at..]).map(|distance| at + distance) {
            let range = text.original(start)..text.original(start + needle.len());
            matches.push(Match { part: index, folded: start, range, is_copy: false });
            limits::MATCHES.check(matches.len())?;
            // Overlapping matches count: `aa` is not unique in `aaa`.
            at = start + if edit.replace_all || matches.len() > MAX_LISTED { needle.len() } else { 1 };
        }
        mark_copies(part, &mut matches[first..]);
    }
    Ok(matches)
}

fn mark_copies(part: &Part, matches: &mut [Match]) {
    // Each element with versions around a match, and whether the match is in its fallback.
    let versions = |found: &Match| {
        let ancestors = part.root().at(part.flow.piece(found.range.start).node).ancestors();
        let versions = ancestors.filter(|node| matches!(node.name(), "Choice" | "Fallback"));
        versions.filter_map(|node| Some((node.parent()?.index, node.name() == "Fallback")))
    };
    let chosen: BTreeSet<_> = matches.iter().flat_map(versions).filter(|version| !version.1).collect();
    for found in matches {
        found.is_copy =
            versions(found).any(|(node, is_fallback)| is_fallback && chosen.contains(&(node, false)));
    }
}

fn require_one(parts: &[Part], matches: &[Match]) -> Outcome<()> {
    let counted = || matches.iter().filter(|found| !found.is_copy);
    let count = counted().count();
    if count == 1 {
        return Ok(());
    }
    let mut message =
        format!("`old_text` matches {count} times. Add surrounding text to pick one, or set `replace_all`.");
    for Match { part, range, .. } in counted().take(MAX_LISTED) {
        let part = &parts[*part];
        let (before, after) = nearest::context(&part.flow.text, range);
        let text =
            nearest::brief(&[before, &part.flow.text[range.clone()], after].concat()).replace('\n', " ");
        message += &format!("\n{}: {text}", part.place(range.start));
    }
    Err(Error::new(Code::AMBIGUOUS, message).into())
}
