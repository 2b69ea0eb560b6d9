//! What the values of one column have in common: which readings fit them, and the first that does not.

use crate::source::record::{Cell, Form};
use crate::values::date::{self, Order};
use crate::values::number::{self, Mark, Number};
use crate::values::{is_missing, truth};

/// After this many values, a column that is nearly all words is text whatever follows.
const ENOUGH: u64 = 1000;

#[derive(Clone)]
pub struct Example {
    pub rowid: i64,
    pub text: String,
}

/// The first value that is of some kind.
#[derive(Clone, Default)]
pub struct First(pub Option<Example>);

#[derive(Clone, Default)]
pub struct Fit {
    pub count: u64,
    pub misfit: First,
    /// Whether one of the values that fit is not written as SQL would write it.
    pub needs_converting: bool,
}

#[derive(Clone, Default)]
pub struct Profile {
    /// How many cells are neither empty nor marked as missing.
    pub values: u64,
    pub missing: u64,
    pub first_missing: First,
    pub padded: First,
    /// How many of the values are JSON strings.
    pub strings: u64,
    /// How many are a workbook's text.
    pub texts: u64,
    pub formula: First,
    pub truths: u64,
    pub numbers: Numbers,
    pub dates: Dates,
    is_text: bool,
}

#[derive(Clone, Default)]
pub struct Numbers {
    /// By [`Mark::BOTH`], as are the next two.
    pub fits: [Fit; 2],
    pub has_fraction: [bool; 2],
    pub sums: [f64; 2],
    pub last: (i64, [f64; 2]),
    pub two_readings: First,
    /// Whether one with two readings has a comma in it.
    pub has_unclear_comma: bool,
    /// Values with two readings, from sources whose own values in this column prove neither.
    pub unsettled: Vec<Example>,
    /// A workbook's text that a number would spell differently, such as `1.10` or `12E3`.
    pub respelt: First,
    pub has_codes: bool,
    /// Whether a whole number has more digits than a float holds.
    pub has_long: bool,
    pub unit: Option<String>,
    pub other_unit: First,
    pub percent: First,
    pub no_percent: First,
}

#[derive(Clone, Default)]
pub struct Dates {
    /// With the day first, and with the month first.
    pub fits: [Fit; 2],
    pub two_readings: First,
    /// As for [`Numbers::unsettled`].
    pub unsettled: Vec<Example>,
    pub has_time: bool,
    pub has_offset: bool,
    pub has_short_year: bool,
}

impl First {
    #[inline]
    pub fn offer(&mut self, rowid: i64, text: &str) {
        if self.0.is_none() {
            self.keep(rowid, text);
        }
    }

    #[cold]
    fn keep(&mut self, rowid: i64, text: &str) {
        self.0 = Some(Example { rowid, text: text[..text.floor_char_boundary(100)].into() });
    }
}

impl Fit {
    /// `is_plain` is absent if the value does not fit.
    #[inline]
    fn add(&mut self, is_plain: Option<bool>, rowid: i64, text: &str) {
        match is_plain {
            Some(is_plain) => {
                (self.count, self.needs_converting) = (self.count + 1, self.needs_converting || !is_plain)
            }
            None => self.misfit.offer(rowid, text),
        }
    }
}

impl Profile {
    /// With `order`, dates are read in no other.
    #[inline]
    pub fn add(&mut self, cell: Cell<'_>, rowid: i64, order: Option<Order>) {
        let Cell { text, written, form } = cell;
        if text.is_empty() {
            return;
        }
        if written.len() > text.len() {
            self.padded.offer(rowid, written);
        }
        if self.is_text {
            self.values += 1;
        } else if form == Form::Text {
            self.add_text(cell, rowid, order);
        } else if let Some((number, scale @ (0..=2 | 4..))) = number::parse_short(text, Mark::Point) {
            // This usual case gets code of its own, in which most of `count` falls away.
            let with_comma = (scale == 0 || form == Form::Number).then_some(number);
            self.count(cell, rowid, &[Some(number), with_comma], &[None; 2]);
        } else {
            self.add_any(cell, rowid, order);
        }
    }

    #[inline(never)]
    fn add_text(&mut self, cell: Cell<'_>, rowid: i64, order: Option<Order>) {
        let before = self.values;
        self.add_any(cell, rowid, order);
        self.texts += self.values - before;
        if cell.text.parse::<f64>().is_ok_and(|number| number.is_finite() && number.to_string() != cell.text)
        {
            self.numbers.respelt.offer(rowid, cell.text);
        }
    }

    #[inline(never)]
    fn add_any(&mut self, cell: Cell<'_>, rowid: i64, order: Option<Order>) {
        let Cell { text, form, .. } = cell;
        let mut numbers = number::readings(text);
        if form == Form::Formula {
            self.formula.offer(rowid, text);
        } else if form == Form::Number {
            numbers[1] = numbers[0];
        }
        let is_number = numbers.iter().any(Option::is_some);
        let dates = match order {
            _ if is_number => [None; 2],
            Some(order) => [date::parse(text, order); 2],
            None => date::readings(text),
        };
        let is_word = !is_number && dates == [None; 2];
        if is_word && is_missing(text) {
            self.missing += 1;
            return self.first_missing.offer(rowid, text);
        }
        self.truths += u64::from(is_word && truth(text).is_some());
        self.count(cell, rowid, &numbers, &dates);
        if is_word && self.values >= ENOUGH {
            let fits = self.numbers.fits.iter().chain(&self.dates.fits);
            self.is_text =
                fits.map(|fit| fit.count).chain([self.truths]).all(|count| count * 10 < self.values);
        }
    }

    #[inline(always)]
    fn count(
        &mut self,
        cell: Cell<'_>,
        rowid: i64,
        numbers: &[Option<Number<'_>>; 2],
        dates: &[Option<date::Moment<'_>>; 2],
    ) {
        self.values += 1;
        self.strings += u64::from(cell.form == Form::String);
        self.numbers.add(numbers, cell, rowid);
        self.dates.add(dates, cell.text, rowid);
    }

    /// The decimal mark that this column proves.
    pub fn proven_mark(&self) -> Option<Mark> {
        proven(&self.numbers.fits, self.values, Mark::BOTH)
    }

    pub fn proven_order(&self) -> Option<Order> {
        proven(&self.dates.fits, self.values, [Order::Dmy, Order::Mdy])
    }
}

fn proven<T: Copy>(fits: &[Fit; 2], values: u64, choices: [T; 2]) -> Option<T> {
    (0..2).find(|one| fits[*one].count == values && fits[1 - one].count < values).map(|one| choices[one])
}

impl Numbers {
    #[inline(always)]
    fn add(&mut self, readings: &[Option<Number<'_>>; 2], Cell { text, form, .. }: Cell<'_>, rowid: i64) {
        for (index, reading) in readings.iter().enumerate() {
            self.fits[index].add(reading.map(|number| number.is_plain), rowid, text);
            let Some(number) = reading else { continue };
            self.has_fraction[index] |= number.whole.is_none();
            self.sums[index] += number.real;
            (self.last.0, self.last.1[index]) = (rowid, number.real);
        }
        let Some(number) = readings[0].as_ref().or(readings[1].as_ref()) else { return };
        if readings[1].is_some_and(|other| other.real != number.real) {
            self.two_readings.offer(rowid, text);
            self.has_unclear_comma |= text.contains(',');
        }
        self.has_codes |= number.is_code;
        self.has_long |= number.whole.is_some() && number.real.abs() >= number::END_OF_EXACT;
        match number.unit {
            // A stored 0.5 and a stored 50% are the same number.
            "" | "%" if form == Form::Number => {}
            "" if number.real == 0.0 => {}
            "" => self.no_percent.offer(rowid, text),
            "%" => self.percent.offer(rowid, text),
            unit => {
                self.no_percent.offer(rowid, text);
                if self.unit.get_or_insert_with(|| unit.into()) != unit {
                    self.other_unit.offer(rowid, text);
                }
            }
        }
    }
}

impl Dates {
    #[inline(always)]
    fn add(&mut self, readings: &[Option<date::Moment<'_>>; 2], text: &str, rowid: i64) {
        let is_plain = |moment: date::Moment<'_>| date::is_canonical(text, moment.has_time());
        for (fit, reading) in self.fits.iter_mut().zip(readings) {
            fit.add(reading.map(is_plain), rowid, text);
        }
        let Some(moment) = readings[0].or(readings[1]) else { return };
        if readings[1].is_some_and(|other| other != moment) {
            self.two_readings.offer(rowid, text);
        }
        self.has_time |= moment.has_time();
        self.has_offset |= moment.has_offset;
        self.has_short_year |= moment.has_short_year;
    }
}
