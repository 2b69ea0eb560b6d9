//! Dates as people write them, and the one spelling in which they sort: `2026-01-31 14:05:00`.

use std::fmt::Write;

const MONTHS: [&str; 12] = [
    "january januar janvier enero gennaio januari janeiro",
    "february februar février febrero febbraio februari fevereiro",
    "march märz mrz mars marzo maart março",
    "april avril abril aprile",
    "may mai mayo maggio mei maio",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// A year of two digits is in the 1900s from here on, as in POSIX.
pub const FIRST_SHORT_YEAR: u32 = 69;
const SECONDS_IN_DAY: i64 = 86_400;

/// How to read a date of three numbers that does not start with a year of four digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Dmy,
    Mdy,
    Ymd,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Moment<'a> {
    /// Since 1970, and in UTC if a zone was given.
    pub seconds: i64,
    /// The digits after the seconds, without trailing zeros.
    pub fraction: &'a str,
    pub has_offset: bool,
    pub has_short_year: bool,
}

impl Order {
    pub fn named(name: &str) -> Option<Self> {
        match &*name.to_ascii_lowercase() {
            "dmy" => Some(Self::Dmy),
            "mdy" => Some(Self::Mdy),
            "ymd" => Some(Self::Ymd),
            _ => None,
        }
    }
}

impl Moment<'_> {
    pub fn has_time(&self) -> bool {
        self.seconds % SECONDS_IN_DAY != 0 || !self.fraction.is_empty()
    }

    pub fn write(&self, with_time: bool, text: &mut String) {
        let (year, month, day) = datealgo::rd_to_date(self.seconds.div_euclid(SECONDS_IN_DAY) as i32);
        let time = self.seconds.rem_euclid(SECONDS_IN_DAY);
        let _ = write!(text, "{year:04}-{month:02}-{day:02}");
        if with_time {
            let point = if self.fraction.is_empty() { "" } else { "." };
            let _ = write!(
                text,
                " {:02}:{:02}:{:02}{point}{}",
                time / 3600,
                time / 60 % 60,
                time % 60,
                self.fraction
            );
        }
    }

    /// With the time of day unless it is midnight.
    pub fn spelling(&self) -> String {
        let mut text = String::new();
        self.write(self.has_time(), &mut text);
        text
    }
}

/// Whether `text` has the form `2026-01-31`, or with a time `2026-01-31 14:05:00`.
pub fn is_canonical(text: &str, with_time: bool) -> bool {
    match text.as_bytes() {
        [_, _, _, _, b'-', _, _, b'-', _, _] => !with_time,
        [_, _, _, _, b'-', _, _, b'-', _, _, b' ', _, _, b':', _, _, b':', _, _] => with_time,
        _ => false,
    }
}

/// The readings with the day first and with the month first.
pub fn readings(text: &str) -> [Option<Moment<'_>>; 2] {
    let day_first = parse(text, Order::Dmy);
    let is_iso = text.as_bytes().get(4) == Some(&b'-') && digits(&text.as_bytes()[..4]).is_some();
    [day_first, if is_iso { day_first } else { parse(text, Order::Mdy) }]
}

pub fn parse(text: &str, order: Order) -> Option<Moment<'_>> {
    if !(6..=64).contains(&text.len()) {
        return None;
    }
    let colon = if is_canonical(text, false) { None } else { text.bytes().position(|byte| byte == b':') };
    let (date, time) = match colon {
        Some(colon) => {
            let hours =
                text.as_bytes()[..colon].iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
            (text[..colon - hours].trim_end_matches([' ', 'T', ',']), Some(&text[colon - hours..]))
        }
        None => (text, None),
    };
    let ([year, month, day], has_short_year) = match date.as_bytes() {
        bytes @ [_, _, _, b'0'..=b'9', b'-', _, _, b'-', _, _] => {
            ([digits(&bytes[..4])?, digits(&bytes[5..7])?, digits(&bytes[8..])?], false)
        }
        _ => calendar(date, order)?,
    };
    if year == 0 || !(1..=12).contains(&month) {
        return None;
    }
    if !(1..=datealgo::days_in_month(year as i32, month as u8).into()).contains(&day) {
        return None;
    }
    let days = datealgo::date_to_rd((year as i32, month as u8, day as u8));
    let moment = time.map_or(Some(Moment::default()), clock)?;
    Some(Moment { seconds: moment.seconds + i64::from(days) * SECONDS_IN_DAY, has_short_year, ..moment })
}

/// The year, month and day, and whether the year had two digits.
fn calendar(date: &str, order: Order) -> Option<([u32; 3], bool)> {
    let is_weekday = |word: &&str| WEEKDAYS.iter().any(|name| abbreviates(word, name));
    let mut words =
        date.split(['-', '/', '.', ' ', ',']).filter(|word| !word.is_empty()).skip_while(is_weekday);
    let [a, b, c] = [words.next()?, words.next()?, words.next()?];
    let is_word = |word: &str| word.starts_with(char::is_alphabetic);
    let has_name = is_word(a) || is_word(b);
    let separator = ['-', '/', '.'].into_iter().find(|sign| date.matches(*sign).count() >= 2);
    if words.next().is_some() || (!has_name && separator.is_none()) {
        return None;
    }
    let [year, month, day] = match order {
        _ if is_word(a) => [c, a, b],
        _ if a.len() == 4 && digits(a.as_bytes()).is_some() => [a, b, c],
        Order::Ymd if c.len() < 4 => [a, b, c],
        // Nobody writes the month first with points.
        Order::Mdy if !has_name && separator != Some('.') => [c, a, b],
        _ => [c, b, a],
    };
    let is_short = year.len() == 2;
    // `1.2.10` is a version, and `1-2-10` a code.
    let could_be_other = is_short && !has_name && separator != Some('/') && date.len() < 8;
    if could_be_other || !(is_short || year.len() == 4) {
        return None;
    }
    let year = match digits(year.as_bytes())? {
        year if !is_short => year,
        year @ FIRST_SHORT_YEAR.. => 1900 + year,
        year => 2000 + year,
    };
    let month = if has_name { month_named(month) } else { digits(month.as_bytes()) };
    let day = ["st", "nd", "rd", "th"].into_iter().find_map(|end| day.strip_suffix(end)).unwrap_or(day);
    Some(([year, month?, digits(day.as_bytes())?], is_short))
}

fn month_named(word: &str) -> Option<u32> {
    let word = word.to_lowercase();
    let names_it = |names: &str| names.split(' ').any(|name| abbreviates(&word, name));
    let mut months = (1..).zip(MONTHS).filter(|(_, names)| names_it(names)).map(|(month, _)| month);
    months.next().filter(|_| months.next().is_none())
}

fn abbreviates(word: &str, name: &str) -> bool {
    word.len() >= 3 && name.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
}

/// Reads `14:05`, `2:05:09 PM` or `14:05:09.25+01:00` as a moment of the first day.
fn clock(time: &str) -> Option<Moment<'_>> {
    let end = time.bytes().position(|byte| !matches!(byte, b'0'..=b':' | b'.' | b',')).unwrap_or(time.len());
    let (whole, fraction) = time[..end].split_once(['.', ',']).unwrap_or((&time[..end], ""));
    let mut parts = whole.as_bytes().split(|byte| *byte == b':').map(digits);
    let (mut hour, minute, second) = (parts.next()??, parts.next()??, parts.next().unwrap_or(Some(0))?);
    let mut zone = time[end..].trim_start();
    for (name, start) in [("am", 0), ("pm", 12)] {
        if zone.get(..2).is_some_and(|half| half.eq_ignore_ascii_case(name)) && hour <= 12 {
            (hour, zone) = (hour % 12 + start, zone[2..].trim_start());
        }
    }
    let offset = match zone.trim_start_matches("UTC").trim_start_matches("GMT").as_bytes() {
        [] | [b'Z'] => 0,
        [sign @ (b'+' | b'-'), rest @ ..] => {
            let (hours, minutes) = rest.split_at_checked(2)?;
            let minutes =
                if minutes.is_empty() { 0 } else { digits(minutes.strip_prefix(b":").unwrap_or(minutes))? };
            i64::from(digits(hours)? * 3600 + minutes * 60) * if *sign == b'-' { -1 } else { 1 }
        }
        _ => return None,
    };
    let is_valid = hour < 24 && minute < 60 && second < 60 && parts.next().is_none();
    (is_valid && fraction.bytes().all(|byte| byte.is_ascii_digit())).then(|| Moment {
        seconds: i64::from(hour * 3600 + minute * 60 + second) - offset,
        fraction: fraction.trim_end_matches('0'),
        has_offset: offset != 0,
        has_short_year: false,
    })
}

fn digits(bytes: &[u8]) -> Option<u32> {
    let add = |number: u32, byte: &u8| byte.is_ascii_digit().then(|| number * 10 + u32::from(byte - b'0'));
    (1..=4).contains(&bytes.len()).then(|| bytes.iter().try_fold(0, add))?
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spellings(text: &str) -> [Option<String>; 2] {
        readings(text).map(|moment| moment.map(|moment| moment.spelling()))
    }

    #[test]
    fn these_spellings_have_one_reading() {
        for (text, spelling) in [
            ("2026/2/1", "2026-02-01"),
            ("01.02.2026", "2026-02-01"),
            ("1-Feb-26", "2026-02-01"),
            ("Sunday, February 1st, 2026", "2026-02-01"),
            ("21st Feb 1969", "1969-02-21"),
            ("1. März 2026", "2026-03-01"),
            ("2026-02-01T00:00:00.000Z", "2026-02-01"),
            ("2026-02-01T00:30:00.250+01:00", "2026-01-31 23:30:00.25"),
            ("2/2/2026 12:05 AM", "2026-02-02 00:05:00"),
            ("Sun, 01 Feb 2026 14:05:09 GMT", "2026-02-01 14:05:09"),
        ] {
            assert_eq!(spellings(text), [Some(spelling.into()), Some(spelling.into())], "{text}");
        }
    }

    #[test]
    fn the_order_decides_the_others() {
        assert_eq!(spellings("01/02/2026"), [Some("2026-02-01".into()), Some("2026-01-02".into())]);
        assert_eq!(spellings("1/31/99"), [None, Some("1999-01-31".into())]);
        for text in
            ["2026-02-30", "1.2.10", "10 11 2026", "12:30:00", "2026-01-01 25:00", "1 jui 2026", "ééé:é"]
        {
            assert_eq!(spellings(text), [None, None], "{text}");
        }
    }
}
