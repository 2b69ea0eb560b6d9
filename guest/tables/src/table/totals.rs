//! Rows of totals, which a sum would count twice. A name alone proves nothing: a firm can be called Total.

use rootbound_kit::Result;

use super::survey::Findings;
use super::{Table, rowid};
use crate::source::record::Record;
use crate::values::number;

const WORDS: [&str; 21] = [
    "total",
    "totals",
    "subtotal",
    "sub-total",
    "sum",
    "summe",
    "gesamt",
    "gesamtsumme",
    "zwischensumme",
    "insgesamt",
    "totaal",
    "totale",
    "totalt",
    "suma",
    "somme",
    "Итого",
    "Всего",
    "合計",
    "合计",
    "总计",
    "합계",
];
/// How many fields are searched for a name, except in the last row.
const NAMED_FIELDS: usize = 3;
/// A total of rounded amounts can be off by a cent.
const ROUNDING: f64 = 0.011;

pub struct Suspect {
    pub row: u32,
    text: String,
    name: Name,
    is_last: bool,
    /// How many rows it adds up, if it does.
    adds_up: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Name {
    None,
    /// Such as `North total`.
    Partly,
    Wholly,
}

/// The sums of each field by both decimal marks.
#[derive(Clone)]
struct Sums {
    rows: u64,
    fields: Vec<[f64; 2]>,
}

impl Suspect {
    #[inline]
    pub fn of(record: &Record, first_field: usize, is_last: bool) -> Option<Self> {
        let end = if is_last { record.fields.len() } else { first_field + NAMED_FIELDS };
        let starts_with_digit = |field: &usize| {
            let first =
                record.fields.get(*field).and_then(|field| record.text.as_bytes().get(field.start as usize));
            first.is_none_or(u8::is_ascii_digit)
        };
        let mut texts =
            (first_field..end).filter(|field| !starts_with_digit(field)).map(|field| record.cell(field).text);
        let named = texts.find_map(|text| Some((text, name_of(text)?)));
        let unnamed = (is_last && record.cell(first_field).text.is_empty()).then_some(("", Name::None));
        let (text, name) = named.or(unnamed)?;
        Some(Self { row: record.row, text: text.into(), name, is_last, adds_up: None })
    }
}

#[inline]
fn name_of(text: &str) -> Option<Name> {
    if !(3..=60).contains(&text.len()) {
        return None;
    }
    let is_word = |word: &[u8]| {
        let word = word.strip_suffix(b":").unwrap_or(word);
        // Every row is searched, so most words must fail early.
        matches!(word.first().map(u8::to_ascii_lowercase), Some(b'g' | b'i' | b's' | b't' | b'z' | 0xD0..))
            && WORDS.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(word))
    };
    let mut words = text.as_bytes().split(|byte| *byte == b' ');
    match (words.next()?, words.next_back()) {
        (only, None) => is_word(only).then_some(Name::Wholly),
        (first, Some(last)) if is_word(last) && first.eq_ignore_ascii_case(b"grand") => Some(Name::Wholly),
        (first, Some(last)) => (is_word(first) || is_word(last)).then_some(Name::Partly),
    }
}

/// Returns the rows of source `index` that are totals for certain, and records those and the doubtful ones.
pub fn judge(
    table: &Table,
    index: usize,
    mut suspects: Vec<Suspect>,
    findings: &mut Findings,
) -> Result<Vec<u32>> {
    if suspects.is_empty() {
        return Ok(Vec::new());
    }
    add_up(table, index, &mut suspects)?;
    // That one row repeats the one above it is no proof.
    let is_proof =
        |suspect: &Suspect| suspect.adds_up.is_some_and(|rows| rows > 1 || suspect.name == Name::Wholly);
    let has_subtotals = suspects.iter().any(|suspect| is_proof(suspect) && !suspect.is_last);
    suspects.retain(|suspect| match suspect.name {
        Name::None => is_proof(suspect),
        Name::Partly => is_proof(suspect) || has_subtotals || suspect.is_last,
        Name::Wholly => true,
    });
    // Leaving out only some of the rows that are named alike would be harder to see through than keeping them.
    let is_clear = suspects.iter().any(is_proof) && suspects.iter().all(|suspect| suspect.adds_up.is_some());
    let mut left_out = Vec::new();
    for suspect in suspects {
        if is_clear || (suspect.is_last && is_proof(&suspect) && !has_subtotals) {
            findings.totals.add(rowid(index, suspect.row), &suspect.text);
            left_out.push(suspect.row);
        } else {
            findings.like_totals.add(rowid(index, suspect.row), &suspect.text);
        }
    }
    Ok(left_out)
}

fn add_up(table: &Table, index: usize, suspects: &mut [Suspect]) -> Result<()> {
    let source = &table.sources[index];
    let nothing = Sums { rows: 0, fields: vec![[0.0; 2]; source.layout.width] };
    let (mut all, mut section) = (nothing.clone(), nothing.clone());
    let (mut body, mut record) = (source.body(&*table.tree, &table.name)?, Record::default());
    let mut suspects = suspects.iter_mut().peekable();
    while suspects.peek().is_some() && body.read(&mut record)? {
        if let Some(suspect) = suspects.next_if(|suspect| suspect.row == record.row) {
            let matching = [&section, &all].into_iter().find(|sums| sums.are_in(&record, suspect.name));
            suspect.adds_up = matching.map(|sums| sums.rows);
            if suspect.adds_up.is_some() {
                section = nothing.clone();
                continue;
            }
        }
        for (field, text) in record.texts().take(source.layout.width).enumerate() {
            for (mark, number) in number::readings(text).into_iter().enumerate() {
                let amount = number.map_or(0.0, |number| number.real);
                all.fields[field][mark] += amount;
                section.fields[field][mark] += amount;
            }
        }
        (all.rows, section.rows) = (all.rows + 1, section.rows + 1);
    }
    Ok(())
}

impl Sums {
    /// A row that is plainly named can hold averages too. The less it is named, the more of it must be sums.
    fn are_in(&self, record: &Record, name: Name) -> bool {
        let (mut numbers, mut sums) = (0, 0);
        for (text, expected) in record.texts().zip(&self.fields) {
            let readings = number::readings(text);
            let is_sum = |(number, sum): (&Option<number::Number<'_>>, &f64)| {
                number.is_some_and(|number| is_about(number.real, *sum))
            };
            let is_formula = ["=SUM(", "=SUBTOTAL("].iter().any(|start| text.starts_with(start));
            numbers += usize::from(is_formula || readings.iter().flatten().any(|number| number.real != 0.0));
            sums +=
                usize::from((is_formula && name > Name::None) || readings.iter().zip(expected).any(is_sum));
        }
        let needed = match name {
            Name::Wholly if self.rows > 1 => 1,
            Name::Partly if self.rows > 1 => numbers.div_ceil(2),
            Name::None => record.filled(),
            _ => numbers,
        };
        self.rows > 0 && sums >= needed.max(1)
    }
}

pub fn is_about(amount: f64, sum: f64) -> bool {
    let rounding = if amount.abs() >= 10.0 { ROUNDING } else { 0.0 };
    amount != 0.0 && (amount - sum).abs() <= rounding + sum.abs() * 1e-12
}
