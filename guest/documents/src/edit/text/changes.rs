//! Turns a match into changes to a part's flow.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rootbound_kit::excerpt;

use super::diff::{self, Hunk};
use super::flow::{CELL, EDGE, Flow, INLINE, Kind, Lock, PARAGRAPH, Role};
use super::fold::Folded;
use super::markdown::{self, Reading};
use super::parts::Part;
use super::search::Match;
use super::{Edit, Options, nearest};
use crate::edit::{Outcome, Report, refuse};

pub struct Change {
    pub range: Range<usize>,
    pub new: String,
    /// Whether an insertion belongs to the text after it, and takes its formatting.
    pub leads: bool,
}

/// An edit, ready to be made at each of its matches.
pub struct Replacement<'a> {
    edit: &'a Edit<'a>,
    reading: Reading,
    options: Options,
    is_word: bool,
    diffs: BTreeMap<Surroundings, Diff>,
    /// The new paragraphs that had the mark of a heading or list, by their text.
    pub roles: BTreeMap<String, Role>,
}

/// What the place of a match decides about the meaning of an edit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Surroundings {
    /// Whether a single line end starts a paragraph.
    line_is_paragraph: bool,
    /// Whether the marks of a list are Markdown.
    has_list: bool,
    starts_paragraph: bool,
}

struct Diff {
    old: Folded,
    new: String,
    hunks: Vec<Hunk>,
    keeps_notation: bool,
}

impl<'a> Replacement<'a> {
    pub fn new(edit: &'a Edit<'a>, reading: Reading, options: Options, is_word: bool) -> Outcome<Self> {
        let [old, new] =
            [edit.old_text, edit.new_text].map(|text| reading.plain(text, edit.old_text, '\n', |_, _| false));
        if !options.as_is && markdown::has_marks(&new.text) && !markdown::has_marks(&old.text) {
            return refuse(
                "`new_text` has Markdown for formatting or a link, which would be written as characters. Send plain \
                text: it takes the formatting around it. If it is meant as it is, set `as_is`.",
            );
        }
        let known: BTreeSet<_> = old.objects.iter().collect();
        if let Some(added) = new.objects.iter().find(|object| !known.contains(object)) {
            return refuse(format!(
                "links' targets, notes, images and equations cannot be added or changed: {}",
                excerpt(added)
            ));
        }
        if old.text.matches(CELL).count() != new.text.matches(CELL).count() {
            return refuse(
                "table cells and rows cannot be added, removed or joined. Keep each | of `old_text`.",
            );
        }
        Ok(Self { edit, reading, options, is_word, diffs: BTreeMap::new(), roles: BTreeMap::new() })
    }

    pub fn changes(&mut self, part: &Part, found: &Match, report: &mut Report) -> Outcome<Vec<Change>> {
        let (flow, folded) = (&part.flow, part.folded(self.reading.is_loose));
        let diff = self.diff_at(flow, &found.range);
        if !diff.keeps_notation {
            return refuse(
                "raised, lowered, struck-out or hidden text cannot be added, moved or made plain. Keep the marks of \
                `old_text` in their order, and leave one empty to remove its text: `<sup></sup>`.",
            );
        }
        let place = |at| folded.original(found.folded + diff.old.folded(at));
        let locks = |range: &Range<usize>| {
            flow.pieces[flow.within(range)].iter().filter(|it| it.kind != Kind::Mark).map(|it| it.lock)
        };
        // Text that is added at the end of a field would otherwise slip past its lock.
        let lock_on_all = locks(&found.range).reduce(Option::and).flatten();
        let had_line_break = flow.text[found.range.clone()].contains('\n');
        let mut changes = Vec::new();
        for Hunk { old, new, leads } in &diff.hunks {
            let (range, new) = (place(old.start)..place(old.end), diff.new[new.clone()].replace(INLINE, ""));
            check_lock(part, range.start, lock_on_all.or(locks(&range).flatten().next()))?;
            let mut change = Change { range, new, leads: *leads };
            if change.new.is_empty() {
                change.range = whole_paragraphs(flow, change.range, diff.new.is_empty());
            }
            change.trim(&flow.text);
            if change.new.contains('\n') && !had_line_break {
                report.remark("A single line end made a line break. A blank line starts a new paragraph.");
            }
            changes.extend((!change.range.is_empty() || !change.new.is_empty()).then_some(change));
        }
        Ok(changes)
    }

    fn surroundings(&self, flow: &Flow, range: &Range<usize>) -> Surroundings {
        let matched = &flow.text[range.clone()];
        let is_item = |index: usize| {
            flow.paragraphs.get(index).is_some_and(|paragraph| {
                let start =
                    flow.text.floor_char_boundary(paragraph.range.start + 16).min(paragraph.range.end);
                paragraph.role == Role::Item
                    && markdown::line_mark(&flow.text[paragraph.range.start..start]).is_none()
            })
        };
        let [first, last] = [range.start, range.end - 1].map(|at| flow.piece(at).paragraph);
        let is_in_list = is_item(first) || is_item(last);
        let is_beside_list = || is_item(first.wrapping_sub(1)) || is_item(last.wrapping_add(1));
        Surroundings {
            line_is_paragraph: match matched.contains([PARAGRAPH, EDGE]) {
                true => is_in_list || !self.edit.old_text.replace('\r', "").contains("\n\n"),
                false => (is_in_list || !self.is_word) && !matched.contains('\n'),
            },
            has_list: is_in_list || (self.is_word && is_beside_list()),
            starts_paragraph: flow.starts_paragraph(range.start),
        }
    }

    fn diff_at(&mut self, flow: &Flow, range: &Range<usize>) -> &Diff {
        let Self { edit, reading, options, is_word, .. } = *self;
        let around = self.surroundings(flow, range);
        self.diffs.entry(around).or_insert_with(|| {
            let line_end = if around.line_is_paragraph { PARAGRAPH } else { '\n' };
            let old = reading.plain(edit.old_text, edit.old_text, line_end, |_, _| false);
            // Marks that the document has as characters are characters in the new text too.
            let has_own = old.text.split(['\n', PARAGRAPH]).any(|line| markdown::line_mark(line).is_some());
            // A first line may also start with a date such as `5. März`, or be only `- 5`.
            let marks_first = around.starts_paragraph
                && edit.new_text.starts_with(['#', '-'])
                && edit.new_text.contains('\n');
            let is_mark = |index, role| match role {
                _ if options.as_is || has_own || (index == 0 && !marks_first) => false,
                Role::Heading(_) => is_word,
                Role::Item => around.has_list,
                Role::Body => false,
            };
            let new = reading.plain(edit.new_text, edit.old_text, line_end, is_mark);
            if reading.has_line_marks {
                self.roles
                    .extend(new.text.split(PARAGRAPH).map(|line| (line.replace(INLINE, ""), Role::Body)));
            }
            self.roles.extend(new.roles);
            let hunks = diff::hunks(&old.text, &new.text);
            let keeps_notation = hunks.iter().all(|hunk| hunk.keeps_notation(&old.text, &new.text))
                && (new.notation.len() < old.notation.len() || new.notation == old.notation);
            Diff { hunks, keeps_notation, old: Folded::new(&old.text, reading.is_loose), new: new.text }
        })
    }
}

impl Change {
    /// Leaves out what is the same at both ends.
    fn trim(&mut self, text: &str) {
        let shared = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
            let is_same = |(old, new): &(char, char)| old == new || (*old, *new) == (EDGE, PARAGRAPH);
            pairs.take_while(is_same).map(|pair| pair.0.len_utf8()).sum()
        };
        let was_replacement = !self.range.is_empty();
        let start = shared(&mut text[self.range.clone()].chars().zip(self.new.chars()));
        self.range.start += start;
        self.new.drain(..start);
        let end = shared(&mut text[self.range.clone()].chars().rev().zip(self.new.chars().rev()));
        self.range.end -= end;
        self.new.truncate(self.new.len() - end);
        if was_replacement {
            self.leads = start == 0;
        }
    }
}

pub fn check_lock(part: &Part, at: usize, lock: Option<Lock>) -> Outcome<()> {
    let Some(lock) = lock else { return Ok(()) };
    refuse(format!("the text ({}) is {}. Edit only the text around it.", part.place(at), lock.reason()))
}

/// Moves a deletion of whole paragraphs onto marks that can go, their own if possible. `takes_mark` is whether a
/// paragraph that only loses all of its text goes too.
fn whole_paragraphs(flow: &Flow, range: Range<usize>, takes_mark: bool) -> Range<usize> {
    let deleted = &flow.text[range.clone()];
    let core = deleted.trim_matches([PARAGRAPH, EDGE]);
    let leading = deleted.len() - deleted.trim_start_matches([PARAGRAPH, EDGE]).len();
    let (start, end) = (range.start + leading, range.start + leading + core.len());
    let (Some(first), Some(last)) = (flow.paragraph(start), flow.paragraph(end)) else { return range };
    let is_blank =
        |range| flow.text.get(range).is_some_and(|text: &str| text.chars().all(char::is_whitespace));
    let marks = deleted.len() - core.len();
    let is_whole = !core.is_empty() && is_blank(first.range.start..start) && is_blank(end..last.range.end);
    if !is_whole || (leading > 0 && marks > leading) || (marks == 0 && (!takes_mark || first.has_object)) {
        return range;
    }
    let (start, end) = (first.range.start, last.range.end);
    let count = |marks_there: &mut dyn Iterator<Item = char>| {
        marks_there.take(marks.max(1)).take_while(|mark| *mark == PARAGRAPH).count()
    };
    let (before, after) =
        (count(&mut flow.text[..start].chars().rev()), count(&mut flow.text[end..].chars()));
    if after >= before { start..end + after } else { start - before..end }
}

/// The changes of one match, in the form of a diff.
pub fn show(part: &Part, changes: &[Change]) -> String {
    let text = &part.flow.text;
    let start = changes.iter().map(|change| change.range.start).min().unwrap_or(0);
    let (mut new, mut end) = (String::new(), start);
    for change in changes {
        new += text.get(end..change.range.start).unwrap_or_default();
        new += &change.new;
        end = end.max(change.range.end);
    }
    let (before, mut after) = nearest::context(text, &(start..end));
    if part.flow.starts_paragraph(start) && part.flow.starts_paragraph(end) && new.is_empty() {
        after = "";
    }
    let lines = |sign, middle| {
        let text = nearest::brief(&[before, middle, after].concat());
        text.lines().filter(|line| !line.is_empty()).map(|line| format!("{sign}{line}\n")).collect::<String>()
    };
    format!("@@ {} @@\n{}{}", part.place(start), lines('-', &text[start..end]), lines('+', &new))
}
