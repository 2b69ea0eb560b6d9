//! Finds the columns of a table from how its cells line up.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{Band, Level, MAX_COLUMNS, Placed, cells};
use crate::read::pdf::geometry::Span;
use crate::read::pdf::layout::Phrase;

const MAX_HEADER_LEVELS: usize = 6;
const MAX_LEVELS: usize = 1000;

/// What a phrase is to its table. The earlier ones say more about where a column is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Value,
    Text,
    Title,
    Alone,
}

struct Column {
    span: Span,
    /// The levels that have a cell in it.
    levels: BTreeSet<usize>,
}

/// Gives each phrase its column, or nothing if a value could belong to another one.
pub fn place<'a>(bands: &[Band<Phrase<'a>>]) -> Option<Vec<Band<Placed<'a>>>> {
    let levels: Vec<_> = bands.iter().flatten().collect();
    let has_value = |level: &&Level<Phrase<'_>>| level.iter().skip(1).any(Phrase::is_number);
    let header =
        levels.iter().position(has_value).filter(|first| *first <= MAX_HEADER_LEVELS).unwrap_or(1).max(1);
    let mut columns = gather(&levels, header)?;
    join_headers(&mut columns, header);
    if columns.iter().filter(|column| column.levels.len() > 1).count() * 2 < columns.len() {
        return None;
    }

    let spans: Vec<_> = columns.iter().map(|column| column.span).collect();
    let mut placed =
        levels.iter().enumerate().map(|(index, level)| place_level(level, &spans, index >= header));
    bands.iter().map(|band| placed.by_ref().take(band.len()).collect()).collect()
}

/// Narrow phrases come first, so that one over several columns finds them there and does not make them one.
fn gather(levels: &[&Level<Phrase<'_>>], header: usize) -> Option<Vec<Column>> {
    if levels.len() > MAX_LEVELS {
        return None;
    }
    let mut spans = Vec::new();
    for (index, level) in levels.iter().enumerate() {
        let role = |phrase: &Phrase<'_>| match level.len() {
            1 => Role::Alone,
            _ if index < header => Role::Title,
            _ if phrase.is_number() => Role::Value,
            _ => Role::Text,
        };
        spans.extend(level.iter().map(|phrase| (role(phrase), phrase.place.span, index)));
    }
    spans.sort_by(|(role, span, _), (other_role, other, _)| {
        role.cmp(other_role).then(span.length().total_cmp(&other.length()))
    });

    let mut columns: Vec<Column> = Vec::new();
    for (role, span, level) in spans {
        let covered = covered(span, columns.iter().map(|column| column.span));
        let own = Column { span, levels: BTreeSet::from([level]) };
        if covered.is_empty() {
            columns.insert(covered.start, own);
        } else if role <= Role::Text && can_be_one(&columns[covered.clone()]) {
            let joined = columns.drain(covered.clone()).fold(own, Column::with);
            columns.insert(covered.start, joined);
        } else {
            columns[covered.start].levels.insert(level);
        }
        if columns.len() > MAX_COLUMNS {
            return None;
        }
    }
    Some(columns)
}

/// The sorted `columns` that `span` overlaps, or the empty range where it would go.
fn covered(span: Span, columns: impl Iterator<Item = Span> + Clone) -> Range<usize> {
    let start = columns.clone().take_while(|column| column.end <= span.start).count();
    start..start + columns.skip(start).take_while(|column| column.start < span.end).count()
}

/// Cells that stand side by side are in different columns.
fn can_be_one(columns: &[Column]) -> bool {
    let mut seen = BTreeSet::new();
    columns.len() == 1 || columns.iter().flat_map(|column| &column.levels).all(|level| seen.insert(level))
}

/// A title at the left of its column need not overlap the numbers at the right. The titles that can belong to
/// only one side go first, since that may leave the others no choice either.
fn join_headers(columns: &mut Vec<Column>, header: usize) {
    loop {
        let titles =
            (0..columns.len()).filter(|index| columns[*index].levels.range(header..).next().is_none());
        let choices = titles.map(|index| {
            let pairs = [index.checked_sub(1), Some(index)].into_iter().flatten();
            pairs.filter(|left| columns.get(*left..left + 2).is_some_and(can_be_one)).collect::<Vec<_>>()
        });
        let fewest = choices.filter(|pairs| !pairs.is_empty()).min_by_key(Vec::len).unwrap_or_default();
        let gap = |left: &usize| -columns[*left].span.overlap(columns[left + 1].span);
        let Some(left) = fewest.into_iter().min_by(|one, other| gap(one).total_cmp(&gap(other))) else {
            return;
        };
        let joined = columns.remove(left).with(columns.remove(left));
        columns.insert(left, joined);
    }
}

fn place_level<'a>(level: &[Phrase<'a>], columns: &[Span], is_body: bool) -> Option<Level<Placed<'a>>> {
    let mut placed: Level<Placed<'a>> = Vec::new();
    for phrase in level.iter().flat_map(|phrase| cells::spread(*phrase, columns, is_body && level.len() > 1))
    {
        let covered = covered(phrase.place.span, columns.iter().copied());
        let column = covered.start.min(columns.len().checked_sub(1)?);
        let is_value = is_body && phrase.is_number();
        let shares_cell = placed.last().is_some_and(|left| left.column == column && left.phrase.is_number());
        if is_value && (shares_cell || (covered.len() > 1 && column > 0)) {
            return None;
        }
        placed.push(Placed { phrase, column, is_merged: false });
    }
    Some(placed)
}

impl Column {
    fn with(mut self, mut other: Self) -> Self {
        if self.levels.len() < other.levels.len() {
            std::mem::swap(&mut self, &mut other);
        }
        self.levels.extend(other.levels);
        Self { span: self.span.union(other.span), levels: self.levels }
    }
}
