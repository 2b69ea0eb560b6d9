//! Numbers as a reader needs them: in full, with their currency. A date is stored as a count of days, and only
//! its cell's format tells it from any other number.

use super::format::{Clock, Currency, Format, MAX_SECOND_DIGITS};

pub const SECONDS_IN_DAY: f64 = 86_400.0;
const MILLISECONDS_IN_DAY: u64 = 86_400_000;
/// The count for the first day of the year 10000.
const END_OF_DATES: f64 = 2_958_466.0;
/// The counts for 1 March 1900, 1 January 1904 and 1 January 1970.
const DAY_OF_MARCH_1900: u64 = 61;
const DAY_OF_1904: u64 = 1_462;
const DAY_OF_1970: i64 = 25_569;
/// Spreadsheets show this many digits. Further ones are the noise of binary fractions.
const DIGITS: usize = 15;
/// A float holds every whole number below this.
pub const END_OF_EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

/// The year from which a workbook counts its days.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Epoch {
    #[default]
    Year1900,
    Year1904,
}

/// Shows a number that is stored as text.
pub fn show_written(value: &str, format: &Format, epoch: Epoch) -> String {
    // Whole numbers may be identifiers with more digits than a float holds.
    if *format == Format::Number && value.bytes().all(|byte| byte.is_ascii_digit()) {
        return value.into();
    }
    match value.trim().parse::<f64>() {
        Ok(number) if number.is_finite() => show(number, format, epoch),
        _ => value.into(),
    }
}

pub fn show(number: f64, format: &Format, epoch: Epoch) -> String {
    match *format {
        Format::Number => decimal(number),
        Format::Percent => format!("{}%", decimal(number * 100.0)),
        Format::Money(ref currency) => money(number, currency),
        Format::Clock { kind, second_digits } => {
            moment(number, kind, second_digits, epoch).unwrap_or_else(|| decimal(number))
        }
    }
}

fn money(number: f64, Currency { symbol, comes_first }: &Currency) -> String {
    let sign = if number < 0.0 { "-" } else { "" };
    if !comes_first {
        format!("{} {symbol}", decimal(number))
    } else if symbol.ends_with(|last: char| last.is_alphabetic() || last == '.') {
        format!("{symbol} {}", decimal(number))
    } else {
        format!("{sign}{symbol}{}", decimal(number.abs()))
    }
}

/// There is none for a count that no date has.
fn moment(days: f64, kind: Clock, second_digits: usize, epoch: Epoch) -> Option<String> {
    if !(0.0..END_OF_DATES).contains(&days.abs()) || (days < 0.0 && kind == Clock::Date) {
        return None;
    }
    let step = if second_digits == 0 { 1000 } else { 1 };
    let milliseconds = (days.abs() * (MILLISECONDS_IN_DAY / step) as f64).round() as u64 * step;
    let (day, time) = (milliseconds / MILLISECONDS_IN_DAY, milliseconds % MILLISECONDS_IN_DAY);
    Some(match kind {
        _ if days < 0.0 => format!("-{}", clock(milliseconds, second_digits)),
        Clock::Duration => clock(milliseconds, second_digits),
        Clock::Time if day == 0 => clock(time, second_digits),
        Clock::Date | Clock::Time if time == 0 => date(day, epoch),
        Clock::Date | Clock::Time => format!("{} {}", date(day, epoch), clock(time, second_digits)),
    })
}

fn date(count: u64, epoch: Epoch) -> String {
    let count = match epoch {
        Epoch::Year1904 => count + DAY_OF_1904,
        // Excel counts a 29 February 1900, which did not exist.
        Epoch::Year1900 if count + 1 < DAY_OF_MARCH_1900 => count + 1,
        Epoch::Year1900 => count,
    };
    let (year, month, day) = datealgo::rd_to_date((count as i64 - DAY_OF_1970) as i32);
    format!("{year:04}-{month:02}-{day:02}")
}

/// A fraction of a second has at least `second_digits` digits, and more if it needs them.
fn clock(milliseconds: u64, second_digits: usize) -> String {
    let seconds = milliseconds / 1000;
    let whole = format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    let fraction = format!("{:0MAX_SECOND_DIGITS$}", milliseconds % 1000);
    match fraction.trim_end_matches('0').len().max(second_digits) {
        0 => whole,
        digits => format!("{whole}.{}", &fraction[..digits.min(MAX_SECOND_DIGITS)]),
    }
}

pub fn decimal(number: f64) -> String {
    if number.fract() == 0.0 && number.abs() < END_OF_EXACT {
        return (number as i64).to_string();
    }
    let rounded = format!("{number:.*e}", DIGITS - 1).parse().unwrap_or(number);
    if (1e-9..1e21).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_shown(cases: &[(&str, &str, &str)]) {
        for (code, value, shown) in cases {
            assert_eq!(show_written(value, &Format::parse(code), Epoch::Year1900), *shown, "{code}");
        }
    }

    #[test]
    fn literal_text_in_a_format_makes_no_date() {
        for code in ["General", "0.0 \"days\"", "[Red]0\\d_h", "0.00E+00", "[$-409]0", "# ?/?", "@", "0 ms"] {
            assert_eq!(Format::parse(code), Format::Number, "{code}");
        }
    }

    #[test]
    fn numbers_are_never_rounded_to_their_format() {
        assert_shown(&[
            ("0.0%", "0.07", "7%"),
            ("0%", "0.12345", "12.345%"),
            ("0", "0.30000000000000004", "0.3"),
            ("#,##0,", "-1234.5", "-1234.5"),
            ("0", "12345678901234567890", "12345678901234567890"),
            ("0", "-1234567890123456", "-1234567890123456"),
        ]);
    }

    #[test]
    fn dates_and_times_have_one_form() {
        assert_shown(&[
            ("d/m/yy", "1", "1900-01-01"),
            ("[$-409]MMMM", "61", "1900-03-01"),
            ("yyyy\\-mm\\-dd hh:mm", "45351.75", "2024-02-29 18:00:00"),
            ("d", "45351.9999999", "2024-03-01"),
            ("d", "-1", "-1"),
            ("d", "1e300", "1e300"),
            ("h:mm AM/PM", "0.5", "12:00:00"),
            ("[h]:mm", "1.5", "36:00:00"),
            ("[h]:mm", "-0.25", "-06:00:00"),
            ("mm:ss", "1.5", "36:00:00"),
        ]);
        assert_eq!(show(0.0, &Format::built_in(14), Epoch::Year1904), "1904-01-01");
    }

    #[test]
    fn fractions_of_a_second_are_kept() {
        let days = |seconds: f64| (seconds / SECONDS_IN_DAY).to_string();
        assert_shown(&[
            ("mm:ss.00", &days(83.45), "00:01:23.45"),
            ("mm:ss.00", &days(59.996), "00:00:59.996"),
            ("mm:ss.00", &days(60.0), "00:01:00.00"),
            ("[ss].0", &days(9.58), "00:00:09.58"),
            ("yyyy-mm-dd hh:mm:ss.000", &days(61.0 * SECONDS_IN_DAY + 0.25), "1900-03-01 00:00:00.250"),
        ]);
        assert_eq!(show(1.5 / SECONDS_IN_DAY, &Format::built_in(47), Epoch::Year1900), "00:00:01.5");
    }

    #[test]
    fn an_amount_keeps_its_currency_and_all_its_digits() {
        assert_shown(&[
            ("\"$\"#,##0;[Red](\"$\"#,##0)", "-1599.995", "-$1599.995"),
            ("_(\\£* #,##0.00_)", "2", "£2"),
            ("#,##0.00\\ [$€-407]", "2.5", "2.5 €"),
            ("[$CHF-807] 0", "-3", "CHF -3"),
            ("#,##0 [$USD]", "3", "3 USD"),
            ("0\\ \"zł\"", "4", "4 zł"),
            ("\"R$\" 0", "5", "R$5"),
            ("0.0,, \"M$\"", "2500000", "2500000 $"),
            ("#,##0_ _€", "6", "6"),
        ]);
    }
}
