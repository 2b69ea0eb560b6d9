//! Numbers as a reader needs them. A date is stored as a count of days, and only its cell's format
//! tells it from any other number.

use std::collections::BTreeMap;

use crate::read::limits;
use crate::read::problem::Outcome;
use crate::read::xml::Xml;

const DAY: u64 = 86_400;
/// The count for the first day of the year 10000.
const END_OF_DATES: f64 = 2_958_466.0;
/// The counts for 1 January 1904 and 1 January 1970.
const DAY_OF_1904: u64 = 1_462;
const DAY_OF_1970: i64 = 25_569;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Kind {
    #[default]
    Number,
    Percent,
    Date,
    Time,
    Duration,
}

#[derive(Default)]
pub struct Formats {
    by_style: Vec<Kind>,
    pub from_1904: bool,
}

impl Formats {
    pub fn parse(source: &str) -> Outcome<Self> {
        let (mut xml, root) = Xml::open(source)?;
        let (mut custom, mut by_style) = (BTreeMap::<u16, Kind>::new(), Vec::new());
        while let Some(list) = xml.child(&root)? {
            while let Some(item) = xml.child(&list)? {
                let id = item.number("numFmtId").unwrap_or(0);
                match list.name() {
                    "numFmts" => {
                        _ = custom.insert(id, kind_of(&item.attribute("formatCode").unwrap_or_default()));
                    }
                    "cellXfs" => by_style.push(custom.get(&id).copied().unwrap_or(built_in(id))),
                    _ => {}
                }
                limits::CELLS.check(by_style.len())?;
            }
        }
        Ok(Self { by_style, from_1904: false })
    }

    pub fn show(&self, value: &str, style: usize) -> String {
        let Some(number) = value.trim().parse::<f64>().ok().filter(|number| number.is_finite()) else {
            return value.into();
        };
        let kind = self.by_style.get(style).copied().unwrap_or_default();
        let seconds = (number * DAY as f64).round() as u64;
        match kind {
            Kind::Percent => format!("{}%", decimal(number * 100.0)),
            // Whole numbers may be identifiers with more digits than a float holds.
            Kind::Number if value.bytes().all(|byte| byte.is_ascii_digit()) => value.into(),
            Kind::Number => decimal(number),
            _ if !(0.0..END_OF_DATES).contains(&number) => decimal(number),
            Kind::Duration => clock(seconds),
            Kind::Time if seconds < DAY => clock(seconds),
            Kind::Date | Kind::Time if seconds.is_multiple_of(DAY) => self.date(seconds / DAY),
            Kind::Date | Kind::Time => format!("{} {}", self.date(seconds / DAY), clock(seconds % DAY)),
        }
    }

    fn date(&self, count: u64) -> String {
        let count = match count {
            _ if self.from_1904 => count + DAY_OF_1904,
            // Excel counts a 29 February 1900, which did not exist.
            ..60 => count + 1,
            _ => count,
        };
        let (year, month, day) = datealgo::rd_to_date((count as i64 - DAY_OF_1970) as i32);
        format!("{year:04}-{month:02}-{day:02}")
    }
}

fn clock(seconds: u64) -> String {
    format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

/// To 15 digits, as spreadsheets show them: further ones are the noise of binary fractions.
fn decimal(number: f64) -> String {
    let rounded = format!("{number:.14e}").parse().unwrap_or(number);
    if rounded == 0.0 || (1e-9..1e21).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

fn built_in(id: u16) -> Kind {
    match id {
        9 | 10 => Kind::Percent,
        14..=17 | 22 | 27..=31 | 36 | 50..=58 => Kind::Date,
        18..=21 | 32..=35 | 45 | 47 => Kind::Time,
        46 => Kind::Duration,
        _ => Kind::Number,
    }
}

fn kind_of(code: &str) -> Kind {
    let code = code.to_ascii_lowercase().replace("general", "");
    let (mut characters, mut symbols) = (code.chars(), String::new());
    while let Some(character) = characters.next() {
        match character {
            '"' => _ = characters.find(|next| *next == '"'),
            '\\' | '_' | '*' => _ = characters.next(),
            '[' => {
                let inside: String = characters.by_ref().take_while(|next| *next != ']').collect();
                if matches!(&*inside, "h" | "hh" | "m" | "mm" | "s" | "ss") {
                    return Kind::Duration;
                }
            }
            ';' => break,
            symbol => symbols.push(symbol),
        }
    }
    // `m` stands for minutes beside hours or seconds, and otherwise for the month.
    let kinds = [("yd", Kind::Date), ("hs", Kind::Time), ("m", Kind::Date), ("%", Kind::Percent)];
    let found = kinds.into_iter().find(|(marks, _)| marks.contains(|mark| symbols.contains(mark)));
    found.map_or(Kind::Number, |(_, kind)| kind)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literal_text_in_a_format_makes_no_date() {
        for (code, kind) in [
            ("General", Kind::Number),
            ("0.0 \"days\"", Kind::Number),
            ("[Red]0\\d_h", Kind::Number),
            ("#,##0 [$USD]", Kind::Number),
            ("0.0%", Kind::Percent),
            ("[$-409]MMMM", Kind::Date),
            ("yyyy\\-mm\\-dd hh:mm", Kind::Date),
            ("mm:ss", Kind::Time),
            ("[h]:mm", Kind::Duration),
        ] {
            assert_eq!(kind_of(code), kind, "{code}");
        }
    }

    #[test]
    fn values_are_shown_by_their_kind() {
        for (kind, from_1904, value, shown) in [
            (Kind::Date, false, "1", "1900-01-01"),
            (Kind::Date, false, "61", "1900-03-01"),
            (Kind::Date, false, "45351.75", "2024-02-29 18:00:00"),
            (Kind::Date, false, "45351.9999999", "2024-03-01"),
            (Kind::Date, true, "0", "1904-01-01"),
            (Kind::Date, false, "-1", "-1"),
            (Kind::Date, false, "1e300", "1e300"),
            (Kind::Time, false, "0.5", "12:00:00"),
            (Kind::Duration, false, "1.5", "36:00:00"),
            (Kind::Percent, false, "0.07", "7%"),
            (Kind::Number, false, "0.30000000000000004", "0.3"),
            (Kind::Number, false, "12345678901234567890", "12345678901234567890"),
        ] {
            assert_eq!(Formats { by_style: vec![kind], from_1904 }.show(value, 0), shown);
        }
    }
}
