//! Finds the row that names the columns, below any title.

use std::collections::{BTreeMap, HashSet};

use super::record::Record;
use crate::values::{composed, date, number};

/// How many rows can stand above a header.
const MAX_TITLES: usize = 40;

#[derive(Default)]
pub struct Layout {
    pub header: Option<Record>,
    /// The data starts at this row.
    pub first_row: u32,
    /// How many rows that are not blank come before the header, or before the data if there is none.
    pub titles: usize,
    /// Each column's name and field. A field with no name and no values is no column.
    pub columns: Vec<(String, usize)>,
    /// How many fields a row should have.
    pub width: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Shape {
    Empty,
    Word,
    Year,
    Number,
    Date,
}

impl Layout {
    /// `sample` has the first rows that are not blank. A sheet's rows end at their last value, and a text's
    /// at their last delimiter.
    pub fn find(sample: &[Record], is_sheet: bool, named_row: Option<u32>) -> Self {
        let top = match named_row {
            Some(row) => sample.partition_point(|record| record.row < row),
            None => first_of_table(sample, is_sheet),
        };
        let Some((first, below)) = sample[top..].split_first() else { return Self::default() };
        let has_header = named_row.map_or_else(|| !is_data(first, below), |row| row > 0);
        let header = has_header.then(|| first.clone());
        let lengths = sample[top..].iter().map(|record| record.fields.len());
        let width = match &header {
            Some(header) if !is_sheet => header.fields.len(),
            None if !is_sheet && named_row.is_none() => most_common(lengths),
            _ => lengths.max().unwrap_or(0),
        };
        let is_used = |field: &usize| sample[top..].iter().any(|record| !record.cell(*field).text.is_empty());
        let fields: Vec<_> = (0..width).filter(is_used).collect();
        let written =
            fields.iter().map(|field| header.as_ref().map_or("", |header| header.cell(*field).text));
        let columns = unique_names(written).into_iter().zip(fields.iter().copied()).collect();
        Self { first_row: first.row.saturating_add(has_header.into()), header, titles: top, columns, width }
    }
}

/// Names that SQL can tell apart. A missing one is `column3`, and a repeated one `name_2`.
pub fn unique_names<'a>(written: impl Iterator<Item = &'a str>) -> Vec<String> {
    let tidy = |name: &str| {
        let words = name.split(|sign: char| sign.is_whitespace() || sign.is_control());
        composed(&words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")).into_owned()
    };
    let mut names: Vec<_> = written.map(tidy).collect();
    let mut taken: HashSet<_> = names.iter().map(|name| name.to_ascii_lowercase()).collect();
    let mut uses = BTreeMap::new();
    for (name, place) in names.iter_mut().zip(1..) {
        let count = uses.entry(name.to_ascii_lowercase()).and_modify(|count| *count += 1).or_insert(1_usize);
        if *count > 1 || name.is_empty() {
            *name = if name.is_empty() { format!("column{place}") } else { format!("{name}_{count}") };
            while !taken.insert(name.to_ascii_lowercase()) {
                name.push('_');
            }
        }
    }
    names
}

/// The largest of the values that are most common.
pub fn most_common<T: Ord + Copy + Default>(values: impl Iterator<Item = T>) -> T {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_insert(0_usize) += 1);
    counts.into_iter().max_by_key(|(_, count)| *count).map(|(value, _)| value).unwrap_or_default()
}

/// The index of the first row that is no title, caption or detail of the export.
fn first_of_table(sample: &[Record], is_sheet: bool) -> usize {
    let mut filled: Vec<_> = sample.iter().map(Record::filled).collect();
    filled.sort_unstable();
    let Some(usual) = filled.get(filled.len() * 3 / 4).copied() else { return 0 };
    let width = most_common(sample.iter().map(|record| record.fields.len()));
    let is_all_words = |record: &Record| record.texts().all(|text| shape(text) <= Shape::Word);
    let is_title = |index: usize| {
        let (record, filled) = (&sample[index], sample[index].filled());
        let next = sample.get(index + 1);
        let is_short = !is_sheet && record.fields.len() < width;
        // pandas leaves the first name out.
        let lacks_first_name = filled + 1 == usual && record.cell(0).text.is_empty() && !is_short;
        let is_sparse = filled * 2 <= usual && !lacks_first_name;
        let is_set_apart = next.is_some_and(|next| next.row > record.row.saturating_add(1));
        // Names above data are a header, however many of them are missing.
        let tops_data = filled > 1
            && !is_short
            && !is_set_apart
            && is_all_words(record)
            && next.is_some_and(|next| next.filled() * 2 > usual && is_data(next, &sample[index + 2..]));
        let tops_header = next.is_some_and(|next| next.filled() > filled && is_all_words(next))
            && sample.get(index + 2).is_some_and(|record| !is_all_words(record));
        let is_comment = record.text.starts_with('#') && (is_short || record.fields.len() > width);
        (is_sparse && !tops_data)
            || (record.text.starts_with("sep=") && index == 0)
            || (is_comment && !is_sheet && next.is_some())
            || (filled < usual && !lacks_first_name && (is_set_apart || record.cell(0).text.ends_with(':')))
            || (filled < usual && tops_header)
    };
    (0..sample.len().min(MAX_TITLES)).find(|index| !is_title(*index)).unwrap_or(0)
}

/// Whether `first` has numbers and dates just where the rows below have them.
fn is_data(first: &Record, below: &[Record]) -> bool {
    let mut is_typed = false;
    for (field, text) in first.texts().enumerate() {
        let shapes = below.iter().take(20).map(|record| shape(record.cell(field).text));
        let usual = most_common(shapes.filter(|shape| *shape != Shape::Empty).map(Some));
        match (shape(text), usual) {
            (Shape::Empty, _) | (Shape::Word, None | Some(Shape::Word)) => {}
            // Years are common names of columns.
            (Shape::Year, Some(Shape::Number) | None) => {}
            (Shape::Number, Some(Shape::Year)) | (_, None) => is_typed = true,
            (own, Some(usual)) if own == usual => is_typed = true,
            _ => return false,
        }
    }
    // Numbers in even steps name columns: 0, 1, 2 or 10, 20, 30.
    let numbers: Vec<i64> =
        first.texts().filter_map(|text| text.parse::<i32>().ok().map(i64::from)).collect();
    let steps: HashSet<_> = numbers.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let is_series = steps.len() == 1 && (numbers == [0, 1] || (numbers.len() > 2 && numbers[1] > numbers[0]));
    is_typed && !is_series
}

fn shape(text: &str) -> Shape {
    match text.parse::<u16>() {
        _ if text.is_empty() => Shape::Empty,
        Ok(1900..=2100) => Shape::Year,
        _ if number::readings(text).iter().any(Option::is_some) => Shape::Number,
        _ if date::readings(text).iter().any(Option::is_some) => Shape::Date,
        _ => Shape::Word,
    }
}
