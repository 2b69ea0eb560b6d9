//! Decides a column's type from its profile, and words what is in doubt.

use rootbound_kit::{Code, Error};

use super::Table;
use super::column::{Column, Doubt, Kind};
use super::profile::{Example, Fit, Profile};
use crate::options::with_option;
use crate::values::date::{FIRST_SHORT_YEAR, Order};
use crate::values::number::Mark;
use crate::values::quoted;

const UNCOMPUTED: &str = "a formula without a stored result. Compute such cells in SQL from the other columns, or \
    ask the person to open the file in a spreadsheet program and save it.";

/// What the first rows of all columns show, for a column whose own values leave it open.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Habits {
    mark: Option<Mark>,
    order: Option<Order>,
}

struct Judge<'a> {
    table: &'a Table,
    profile: &'a Profile,
    column: Column,
}

impl Habits {
    pub fn of(profiles: &[Profile]) -> Self {
        fn agreed<T: Copy + PartialEq>(mut all: impl Iterator<Item = T>) -> Option<T> {
            all.next().filter(|first| all.all(|other| other == *first))
        }
        Self {
            mark: agreed(profiles.iter().filter_map(Profile::proven_mark)),
            order: agreed(profiles.iter().filter_map(Profile::proven_order)),
        }
    }
}

pub fn decide(table: &Table, name: &str, profile: &Profile) -> Column {
    let mut judge = Judge { table, profile, column: Column::new(name, Kind::Text) };
    let best = |fits: &[Fit]| fits.iter().map(|fit| fit.count).max().unwrap_or(0);
    let (numbers, dates) = (best(&profile.numbers.fits), best(&profile.dates.fits));
    let is_usual = |count: u64| count > 0 && count * 2 >= profile.values;
    if profile.values + profile.missing == 0 {
        judge.column.kind = Kind::Unknown;
    } else if table.options.is_all_text {
        judge.column.kind = if numbers == profile.values { Kind::Digits } else { Kind::Text };
    } else if is_usual(numbers) && numbers >= dates {
        judge.numbers();
    } else if is_usual(dates) {
        judge.dates();
    } else if profile.truths == profile.values && profile.values > 0 {
        judge.column.kind = Kind::Truth;
    }
    judge.finish()
}

impl Judge<'_> {
    fn numbers(&mut self) {
        let (numbers, values) = (&self.profile.numbers, self.profile.values);
        let [point, comma] = &numbers.fits;
        let own = if comma.count > point.count { Mark::Comma } else { Mark::Point };
        let mut mark = self.table.options.decimal.unwrap_or(own);
        let is_open = self.table.options.decimal.is_none();
        let would_lose_digits = numbers.has_long && numbers.has_fraction[mark as usize];
        if numbers.has_codes || would_lose_digits || (self.profile.strings == values && is_open) {
            if point.count == values && !point.needs_converting {
                self.column.kind = Kind::Digits;
            }
            return;
        }
        let unclear = numbers.two_readings.0.as_ref().filter(|_| point.count == comma.count);
        if let Some(example) = unclear.filter(|_| is_open) {
            let choices = format!("{} or {}", self.option("decimal=."), self.option("decimal=,"));
            let Some(likely) = self.likely_mark() else {
                let way_out = format!("Name the decimal mark: {choices}.");
                return self.doubt(
                    Code::AMBIGUOUS,
                    example,
                    &format!("which has two readings. {way_out}"),
                    None,
                );
            };
            mark = likely;
            let (name, other) =
                if mark == Mark::Point { ("point", "decimal=,") } else { ("comma", "decimal=.") };
            self.note(
                example,
                &format!("read with a decimal {name}; {} reads it the other way.", self.option(other)),
            );
        }
        let table = self.table;
        let own_mark = |example: &Example| {
            let (source, habits) = table.origin(example.rowid);
            let has_comma = example.text.contains(',');
            match source.delimiter() {
                Some(b';') => habits.mark.filter(|mark| *mark == Mark::Comma || !has_comma),
                _ => habits.mark.or((!has_comma).then_some(Mark::Point)),
            }
        };
        if is_open && !self.suits_each_file(&numbers.unsettled, mark, own_mark, ["decimal=.", "decimal=,"]) {
            return;
        }
        if let Some(example) = numbers.respelt.0.as_ref().filter(|_| is_open && mark == Mark::Point) {
            if self.profile.texts == values && point.count == values && !point.needs_converting {
                self.column.kind = Kind::Digits;
                return;
            }
            if self.profile.texts < values && point.count == values {
                let way_out = self.option("types=text");
                self.note(example, &format!("which is text, read as a number; {way_out} keeps it."));
            }
        }
        let fit = &numbers.fits[mark as usize];
        let function = format!("number({}, '{}')", self.column.identifier(), char::from(mark.byte()));
        if !self.accepts(fit, "number", &function) {
            return;
        }
        let mixed_percent = numbers.no_percent.0.as_ref().and(numbers.percent.0.as_ref());
        if let Some(example) = numbers.other_unit.0.as_ref().or(mixed_percent) {
            let problem =
                format!("whose unit is not that of the other rows. {function} gives the bare amounts.");
            return self.doubt(Code::AMBIGUOUS, example, &problem, None);
        }
        self.column.kind = Kind::Number { mark, is_real: numbers.has_fraction[mark as usize] };
        let has_comma = mark == Mark::Comma && fit.needs_converting;
        self.column.manner.extend(has_comma.then(|| "decimal comma".into()));
        self.column.manner.extend(numbers.unit.clone());
        self.column.manner.extend(numbers.percent.0.as_ref().map(|_| "5% is 0.05".into()));
    }

    fn likely_mark(&self) -> Option<Mark> {
        let numbers = &self.profile.numbers;
        let has_semicolons = self.table.sources.iter().any(|source| source.delimiter() == Some(b';'));
        let is_english = matches!(numbers.unit.as_deref(), Some("$" | "£")) && numbers.has_unclear_comma;
        let is_plain = !numbers.fits[0].needs_converting && !has_semicolons;
        // Semicolons speak for decimal commas, so points in other columns do not settle it.
        let is_mixed = has_semicolons && numbers.has_unclear_comma;
        let habit = self.table.habits.mark.filter(|mark| *mark == Mark::Comma || !is_mixed);
        habit.or((is_english || is_plain).then_some(Mark::Point))
    }

    fn dates(&mut self) {
        let dates = &self.profile.dates;
        let [day_first, month_first] = &dates.fits;
        let own = if month_first.count > day_first.count { Order::Mdy } else { Order::Dmy };
        let mut order = self.table.options.dates.unwrap_or(own);
        let unclear = dates.two_readings.0.as_ref().filter(|_| day_first.count == month_first.count);
        if let Some(example) = unclear {
            let choices = format!("{} or {}", self.option("dates=dmy"), self.option("dates=mdy"));
            let Some(habit) = self.table.habits.order else {
                let problem = format!("which has two readings. Name the order of day and month: {choices}.");
                return self.doubt(Code::AMBIGUOUS, example, &problem, None);
            };
            order = habit;
            self.note(example, &format!("read in the order of the other columns; {choices} sets it."));
        }
        let table = self.table;
        let own_order = |example: &Example| table.origin(example.rowid).1.order;
        if !self.suits_each_file(&dates.unsettled, order, own_order, ["dates=dmy", "dates=mdy"]) {
            return;
        }
        let (letters, words) = match order {
            Order::Dmy => ("dmy", "day first"),
            Order::Mdy => ("mdy", "month first"),
            Order::Ymd => ("ymd", "year first"),
        };
        let function = format!("date_of({}, '{letters}')", self.column.identifier());
        if !self.accepts(&dates.fits[usize::from(order == Order::Mdy)], "date", &function) {
            return;
        }
        self.column.kind = Kind::Date { order, has_time: dates.has_time };
        let has_order = unclear.is_some() || day_first.count != month_first.count || dates.has_short_year;
        let years = format!("years of two digits from 19{FIRST_SHORT_YEAR}; #dates=ymd if they come first");
        let manner = [(has_order, words), (dates.has_short_year, &years), (dates.has_offset, "moved to UTC")];
        self.column.manner.extend(manner.iter().filter(|part| part.0).map(|part| part.1.into()));
    }

    /// Whether the `chosen` reading can stand in files that leave it open. `own` is what such a file suggests.
    fn suits_each_file<T: PartialEq>(
        &mut self,
        unsettled: &[Example],
        chosen: T,
        own: impl Fn(&Example) -> Option<T>,
        options: [&str; 2],
    ) -> bool {
        let Some(first) = unsettled.first() else { return true };
        let [one, other] = options.map(|option| self.option(option));
        let are_alike = self.table.sources.windows(2).all(|pair| pair[0].delimiter() == pair[1].delimiter());
        if let Some(example) =
            unsettled.iter().find(|example| own(example).map_or(!are_alike, |own| own != chosen))
        {
            let problem = format!(
                "which has two readings, and the files are not written alike. Query that file on its own, or name \
                 one reading for all: {one} or {other}."
            );
            self.doubt(Code::AMBIGUOUS, example, &problem, None);
            return false;
        }
        if self.column.notes.is_empty() {
            let example = unsettled.iter().find(|example| own(example).is_none()).unwrap_or(first);
            self.note(
                example,
                &format!(
                    "which has two readings, and is read as in the other files; {one} or {other} sets it."
                ),
            );
        }
        true
    }

    /// Whether the column can have the type that most of its values have. `function` reads one such value.
    fn accepts(&mut self, fit: &Fit, noun: &str, function: &str) -> bool {
        let Some(example) = &fit.misfit.0 else { return true };
        let count = self.profile.values - fit.count;
        let problem =
            format!("which is not a {noun} like the rest ({count} of {} values)", self.profile.values);
        if self.table.options.drops_misfits {
            self.note(example, &format!("{problem}. These are NULL."));
            return true;
        }
        let way_out =
            format!("{function}, or the table {}, reads these as NULL.", self.option("misfits=null"));
        let plain = (!fit.needs_converting && self.column.notes.is_empty()).then_some(noun == "number");
        match &self.profile.formula.0 {
            Some(formula) => self.doubt(Code::INVALID_ARGUMENT, formula, UNCOMPUTED, plain),
            None => self.doubt(Code::INVALID_ARGUMENT, example, &format!("{problem}. {way_out}"), plain),
        }
        false
    }

    /// `plain` is there if the other values need no converting, and says whether they are numbers.
    fn doubt(&mut self, code: Code, example: &Example, rest: &str, plain: Option<bool>) {
        let error = Error::new(code, self.sentence(example, rest));
        self.column.doubt =
            Some(Doubt { error, is_plain: plain.is_some(), is_of_numbers: plain == Some(true) });
        self.column.manner = vec!["as written".into()];
        self.column.notes.clear();
    }

    fn note(&mut self, example: &Example, rest: &str) {
        self.column.notes.push(self.sentence(example, rest));
    }

    fn sentence(&self, example: &Example, rest: &str) -> String {
        let (name, place) = (self.column.quoted_name(), self.table.place(example.rowid));
        format!("Column {name} has {} in {place}, {rest}", quoted(&example.text))
    }

    fn option(&self, option: &str) -> String {
        with_option(&self.table.name, option)
    }

    fn finish(mut self) -> Column {
        let Profile { padded, first_missing, missing, numbers, .. } = self.profile;
        if matches!(self.column.kind, Kind::Text | Kind::Digits) {
            if let Some(example) = &padded.0 {
                self.note(example, "with spaces around it, which trim() takes off.");
            }
            let word = numbers.fits[0].misfit.0.as_ref().or(first_missing.0.as_ref());
            let place = |example: &Example| {
                format!("{} in {}", quoted(&example.text), self.table.place(example.rowid))
            };
            self.column.first_word = word.map(place);
            self.column.uncomputed =
                self.profile.formula.0.as_ref().map(|formula| self.sentence(formula, UNCOMPUTED));
        } else if let Some(example) = &first_missing.0 {
            self.note(example, &format!("read as NULL ({missing} such)."));
        }
        self.column
    }
}
