//! Stops or remarks on what SQLite would answer wrongly without a word, as when it takes text for 0.

use std::sync::Arc;

use rootbound_kit::{Error, Result};

use super::program::{Held, Relation, Use, is_among};
use crate::table::Table;
use crate::table::column::{Column, Kind};
use crate::values::{date, is_missing, number, quoted, truth};

const SUMS: &str = "sum total avg";
const MATHS: &str = "round abs sign median percentile percentile_cont percentile_disc ceil ceiling floor trunc \
    sqrt pow power exp ln log log10 log2 mod";
const DATE_FUNCTIONS: &str = "date time datetime julianday unixepoch timediff strftime";
const MAX_NOTES: usize = 5;

#[derive(Default)]
pub struct Verdict {
    pub notes: Vec<String>,
    /// What to add if a sum meets text.
    pub summed_text: Option<String>,
    /// The query with its dates and truth values spelt as its columns have them.
    pub respelt: Option<String>,
}

struct Checker<'a> {
    tables: &'a [Arc<Table>],
    sql: &'a str,
    verdict: Verdict,
}

pub fn check(tables: &[Arc<Table>], sql: &str, uses: &[Use]) -> Result<Verdict> {
    let mut checker = Checker { tables, sql, verdict: Verdict::default() };
    for one in uses {
        match one {
            Use::Read(..) => {}
            Use::Arithmetic(held) => checker.as_number(held)?,
            Use::IntegerDivision => {
                checker.note("`/` on two integers drops the remainder; 1.0 * a / b keeps it.")
            }
            Use::Cast(held, is_unknown_type) => checker.cast(held, *is_unknown_type)?,
            Use::Comparison(left, relation, right) => {
                checker.comparison(left, *relation, right)?;
                let mirrored = match relation {
                    Relation::Equal => Relation::Equal,
                    Relation::Less => Relation::Greater,
                    Relation::Greater => Relation::Less,
                };
                checker.comparison(right, mirrored, left)?;
            }
            Use::Argument(function, held) => checker.argument(function, held)?,
            Use::Key(held) => checker.key(held)?,
        }
    }
    Ok(checker.verdict)
}

impl<'a> Checker<'a> {
    fn column(&self, held: &Held) -> Option<&'a Column> {
        if let Held::Column(table, column) = held {
            self.tables.get(*table)?.columns.get(*column)
        } else {
            None
        }
    }

    fn as_number(&mut self, held: &Held) -> Result<()> {
        if let Held::Literal(text) = held
            && text.trim().parse::<f64>().is_err()
        {
            let advice = "A column's name takes double quotes, and days are added by date(x, '+1 day').";
            return Err(Error::invalid(format!("the text {} is used as a number. {advice}", quoted(text))));
        }
        let Some(column) = self.column(held) else { return Ok(()) };
        require_certain(column)?;
        let name = column.identifier();
        match column.kind {
            Kind::Text => Err(Error::invalid(is_text(column))),
            Kind::Date { .. } => Err(Error::invalid(format!(
                "{name} holds dates, and SQLite would compute with their years. Use julianday({name}) for days, or \
                 date({name}, '+1 day')."
            ))),
            _ => Ok(()),
        }
    }

    fn cast(&mut self, held: &Held, is_unknown_type: bool) -> Result<()> {
        let is_date = match held {
            Held::Literal(text) => date::readings(text) != [None; 2],
            _ => self.column(held).is_some_and(|column| matches!(column.kind, Kind::Date { .. })),
        };
        match held {
            _ if is_date && is_unknown_type => Err(Error::invalid(
                "SQLite has no type for dates, so the CAST would give a year. Use date(x).",
            )),
            Held::Column(..) if !is_date => self.as_number(held),
            _ => Ok(()),
        }
    }

    fn argument(&mut self, function: &str, held: &Held) -> Result<()> {
        let Some(column) = self.column(held) else { return Ok(()) };
        if is_among(SUMS, function) {
            // The rows that do not fit may be filtered out, so the sum itself refuses them.
            match &column.doubt {
                Some(doubt) if !doubt.is_of_numbers => return Err(doubt.error.clone()),
                Some(doubt) => self.verdict.summed_text = Some(doubt.error.message.clone()),
                None if column.kind == Kind::Text => self.verdict.summed_text = Some(is_text(column)),
                None => {}
            }
        } else if is_among(MATHS, function) {
            self.as_number(held)?;
        } else if is_among("min max", function) {
            require_certain(column)?;
            self.sorted_as_text(column);
        } else if is_among(DATE_FUNCTIONS, function) {
            self.as_date(column)?;
        }
        Ok(())
    }

    fn as_date(&mut self, column: &Column) -> Result<()> {
        if column.doubt.as_ref().is_some_and(|doubt| !doubt.is_plain) {
            return require_certain(column);
        }
        let name = column.identifier();
        match column.kind {
            Kind::Text if column.doubt.is_none() => {
                self.note(&format!("{name} is text: date functions give NULL for what is no ISO date or time."));
            }
            Kind::Number { .. } if !self.sql.contains("'unixepoch'") && !self.sql.contains("'auto'") => self.note(&format!(
                "{name} holds numbers, which date functions take for Julian days. For seconds use date({name}, \
                 'unixepoch'), and for a spreadsheet's days date({name} + 2415018.5)."
            )),
            _ => {}
        }
        Ok(())
    }

    /// Grouping by a doubtful column is how to look into it, but its order as text would mislead.
    fn key(&mut self, held: &Held) -> Result<()> {
        let Some(column) = self.column(held) else { return Ok(()) };
        if column.doubt.is_none() && column.kind != Kind::Digits {
            return Ok(());
        }
        let words = super::connection::words(self.sql);
        let Some((_, order)) = words.split_once("order by") else { return Ok(()) };
        let is_grouped = words.contains("group by") || words.contains("distinct");
        if !is_grouped || order.contains(&column.name.to_lowercase()) {
            require_certain(column)?;
            self.sorted_as_text(column);
        }
        Ok(())
    }

    fn sorted_as_text(&mut self, column: &Column) {
        if column.kind == Kind::Digits {
            let name = column.identifier();
            self.note(&format!(
                "{name} is text, so '10' sorts before '9'; number({name}, '.') sorts by value."
            ));
        }
    }

    fn comparison(&mut self, left: &Held, relation: Relation, right: &Held) -> Result<()> {
        let is_number = |held: &Held| {
            matches!(held, Held::Integer | Held::Real)
                || self.column(held).is_some_and(|column| matches!(column.kind, Kind::Number { .. }))
        };
        let with_number = is_number(right);
        let Some(column) = self.column(left) else {
            // Window frames compare their bounds with the empty text.
            let is_text =
                matches!(left, Held::Text) || matches!(left, Held::Literal(text) if !text.is_empty());
            if is_text && matches!(right, Held::Integer | Held::Real) {
                self.note(
                    "Text is compared with a number, and is always the greater: strftime() and substr() give text. \
                     Quote the number, or CAST the text AS INTEGER.",
                );
            }
            return Ok(());
        };
        let literal = if let Held::Literal(text) = right { Some(&**text) } else { None };
        if let Some(doubt) = &column.doubt {
            let is_word = literal
                .is_some_and(|text| number::readings(text) == [None; 2] && date::readings(text) == [None; 2]);
            let is_safe = relation == Relation::Equal && (doubt.is_plain || is_word);
            return if is_safe { Ok(()) } else { Err(doubt.error.clone()) };
        }
        let name = column.identifier();
        match (column.kind, literal) {
            (Kind::Number { .. } | Kind::Date { .. } | Kind::Truth | Kind::Text, Some(""))
                if relation == Relation::Equal =>
            {
                self.note(&format!(
                    "Empty cells are NULL, and match neither = nor <>; {name} IS NULL finds them."
                ));
            }
            (_, Some("")) => {}
            (Kind::Number { .. } | Kind::Truth, Some(text)) => {
                return self.number_with_text(column, relation, text);
            }
            (Kind::Date { has_time, .. }, Some(text)) => {
                return self.date_with_text(column, has_time, relation, text);
            }
            (Kind::Date { .. }, None) if with_number => {
                let advice = "Write a date in quotes, such as '2026-01-31'.";
                return Err(Error::invalid(format!(
                    "{name} holds dates, and is compared with a number. {advice}"
                )));
            }
            (Kind::Text | Kind::Digits, None) if with_number && relation != Relation::Equal => {
                return Err(Error::invalid(is_text(column)));
            }
            (Kind::Digits, None) if matches!(right, Held::Integer | Held::Real) => {
                self.note(&format!("{name} is text, so quote what it is compared with: '007' is not 7."));
            }
            (Kind::Text | Kind::Digits, None) if with_number && matches!(right, Held::Column(..)) => {
                self.note(&format!(
                    "{name} is text, and is matched with numbers by value, so '007' matches 7. CAST the numbers AS \
                     TEXT to match the spelling."
                ));
            }
            _ => {}
        }
        Ok(())
    }

    fn number_with_text(&mut self, column: &Column, relation: Relation, text: &str) -> Result<()> {
        let problem =
            format!("{} holds numbers, and is compared with the text {}.", column.identifier(), quoted(text));
        match truth(text) {
            _ if text.trim().parse::<f64>().is_ok_and(f64::is_finite) => Ok(()),
            Some(truth) if column.kind == Kind::Truth => self.respell(text, &truth.to_string(), &problem),
            _ if is_missing(text) && relation == Relation::Equal => {
                self.note(&format!("{problem} Such cells are NULL."));
                Ok(())
            }
            _ => Err(Error::invalid(format!("{problem} Write a plain number, such as 1234.5."))),
        }
    }

    fn date_with_text(
        &mut self,
        column: &Column,
        has_time: bool,
        relation: Relation,
        text: &str,
    ) -> Result<()> {
        let name = column.identifier();
        let form = if has_time { "'2026-01-31 14:05:00'" } else { "'2026-01-31'" };
        let problem = format!("{name} holds dates such as {form}, and is compared with {}.", quoted(text));
        let moment = match date::readings(text) {
            [Some(one), Some(other)] if one != other => None,
            [one, other] => one.or(other),
        };
        let Some(moment) = moment else {
            // A year, or a year and a month, marks where they start.
            let is_start =
                ["-01-01", "-01"].iter().any(|rest| date::is_canonical(&format!("{text}{rest}"), false));
            // So does an end such as 31 February.
            let is_bound = relation != Relation::Equal && date::is_canonical(text, false);
            if is_bound || (is_start && relation == Relation::Less) {
                return Ok(());
            }
            return Err(Error::invalid(format!(
                "{problem} Write a whole date in that form, or use LIKE '2026-01%'."
            )));
        };
        if has_time && date::is_canonical(text, false) {
            if relation != Relation::Less {
                self.note(&format!(
                    "{name} has times of day, which are all after '{text}'; date({name}) compares days."
                ));
            }
            return Ok(());
        }
        let mut spelling = String::new();
        moment.write(moment.has_time() || (has_time && text.contains(':')), &mut spelling);
        if spelling == text { Ok(()) } else { self.respell(text, &format!("'{spelling}'"), &problem) }
    }

    /// A literal that stands in several places may mean something else in the others.
    fn respell(&mut self, text: &str, replacement: &str, problem: &str) -> Result<()> {
        let literal = format!("'{text}'");
        if self.sql.matches(&literal).count() != 1 {
            return Err(Error::invalid(format!("{problem} Write {replacement}.")));
        }
        let sql = self.verdict.respelt.as_deref().unwrap_or(self.sql);
        self.verdict.respelt = Some(sql.replace(&literal, &format!(" {replacement} ")));
        Ok(())
    }

    fn note(&mut self, note: &str) {
        let notes = &mut self.verdict.notes;
        if notes.len() < MAX_NOTES && notes.iter().all(|other| other != note) {
            notes.push(note.into());
        }
    }
}

fn require_certain(column: &Column) -> Result<()> {
    column.doubt.as_ref().map_or(Ok(()), |doubt| Err(doubt.error.clone()))
}

fn is_text(column: &Column) -> String {
    if let Some(uncomputed) = &column.uncomputed {
        return uncomputed.clone();
    }
    let example = column.first_word.as_ref().map(|word| format!(", such as {word}")).unwrap_or_default();
    format!(
        "Column {} is text{example}, and is used as a number. number({}, '.') reads it as numbers, with NULL for \
         the rest; replace() can take a unit off first.",
        column.quoted_name(),
        column.identifier(),
    )
}
