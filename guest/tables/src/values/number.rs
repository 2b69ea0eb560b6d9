//! Numbers as people write them: `1,234.50`, `1.234,50 €`, `(12)`, `7.5%`.

/// A float holds every whole number below this.
pub const END_OF_EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
const POWERS: [f64; 16] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
const MAX_LENGTH: usize = 400;
/// With this many digits, a plus sign starts a telephone number.
const TELEPHONE_DIGITS: usize = 7;

const GROUP_SEPARATORS: [char; 8] = [',', '.', ' ', '\u{A0}', '\u{202F}', '\u{2009}', '\'', '’'];
const MINUS_SIGNS: [char; 3] = ['-', '−', '–'];
const CURRENCY_WORDS: &str = "AED ARS AUD BGN BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR \
    ISK JPY KES KRW MXN MYR NGN NOK NZD PHP PKR PLN RMB RON RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR \
    A$ AU$ C$ CA$ HK$ MX$ NT$ NZ$ R$ S$ US$ Fr. Ft Kč Rp Rs Rs. kr kr. lei zł грн руб руб. 元 円 원";

/// What stands before a number's fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number<'a> {
    pub real: f64,
    /// Absent if it is written with a fraction, or is too large.
    pub whole: Option<i64>,
    /// A currency or `%`, or empty.
    pub unit: &'a str,
    /// Whether it is written as SQL writes numbers.
    pub is_plain: bool,
    /// Whether reading it as a number would lose a leading zero, a telephone number's plus, or digits.
    pub is_code: bool,
}

impl Mark {
    pub const BOTH: [Self; 2] = [Self::Point, Self::Comma];

    pub fn named(name: &str) -> Option<Self> {
        match name {
            "." | "point" => Some(Self::Point),
            "," | "comma" => Some(Self::Comma),
            _ => None,
        }
    }

    pub fn byte(self) -> u8 {
        if self == Self::Point { b'.' } else { b',' }
    }
}

#[inline(always)]
pub fn parse(text: &str, mark: Mark) -> Option<Number<'_>> {
    parse_short(text, mark).map(|(number, _)| number).or_else(|| parse_any(text, mark))
}

/// The readings by [`Mark::BOTH`].
pub fn readings(text: &str) -> [Option<Number<'_>>; 2] {
    // Only three digits after a mark could be a group of thousands.
    match parse_short(text, Mark::Point) {
        Some((number, 0)) => [Some(number); 2],
        Some((number, 1 | 2 | 4..)) => [Some(number), None],
        _ => match parse_short(text, Mark::Comma) {
            Some((number, 1 | 2 | 4..)) => [None, Some(number)],
            // A date has two dashes, and is common enough to be told quickly.
            _ if matches!(text.as_bytes(), [b'0'..=b'9', _, _, _, b'-', _, _, b'-', ..]) => [None; 2],
            _ => Mark::BOTH.map(|mark| parse(text, mark)),
        },
    }
}

/// The usual case, and the digits in its fraction: up to 15 digits, so that one division is exact.
#[inline(always)]
pub fn parse_short(text: &str, mark: Mark) -> Option<(Number<'static>, usize)> {
    let digits = text.as_bytes().strip_prefix(b"-").unwrap_or(text.as_bytes());
    if !(1..POWERS.len()).contains(&digits.len()) {
        return None;
    }
    let (mut mantissa, mut scale) = (0_i64, 0);
    for (at, byte) in digits.iter().enumerate() {
        match byte {
            b'0'..=b'9' => mantissa = mantissa * 10 + i64::from(byte - b'0'),
            _ if *byte == mark.byte() && scale == 0 && at + 1 < digits.len() => scale = digits.len() - at - 1,
            _ => return None,
        }
    }
    let mantissa = if digits.len() < text.len() { -mantissa } else { mantissa };
    let number = Number {
        real: mantissa as f64 / POWERS[scale],
        whole: (scale == 0).then_some(mantissa),
        unit: "",
        is_plain: scale == 0 || mark == Mark::Point,
        is_code: scale == 0 && digits.len() > 1 && text.starts_with('0'),
    };
    Some((number, scale))
}

#[inline(never)]
fn parse_any(text: &str, mark: Mark) -> Option<Number<'_>> {
    if text.len() > MAX_LENGTH {
        return None;
    }
    let first = text.bytes().position(|byte| byte.is_ascii_digit())?;
    let end = text.bytes().rposition(|byte| byte.is_ascii_digit())? + 1;
    let starts_with_mark = text.as_bytes()[..first].last() == Some(&mark.byte())
        && !text[..first - 1].ends_with(char::is_alphabetic);
    let start = first - usize::from(starts_with_mark);
    let (is_negative, unit) = affixes(&text[..start], &text[end..])?;

    let core = &text[start..end];
    let (digits, exponent) = core.split_once(['e', 'E']).map_or((core, None), |(a, b)| (a, Some(b)));
    let (integer, fraction) = digits.split_once(char::from(mark.byte())).unwrap_or((digits, ""));
    if !is_digits(fraction) || !(is_digits(integer) || is_grouped(integer)) {
        return None;
    }
    let exponent = exponent.map(str::parse::<i16>).transpose().ok()?;
    let mut plain = String::with_capacity(core.len() + 8);
    plain += if is_negative { "-" } else { "" };
    plain.extend(integer.chars().filter(char::is_ascii_digit));
    let is_whole = fraction.is_empty() && exponent.is_none() && unit != "%";
    let whole = plain.parse().ok().filter(|_| is_whole);
    let exponent = i32::from(exponent.unwrap_or(0)) - if unit == "%" { 2 } else { 0 };
    let is_telephone =
        text.starts_with('+') && unit.is_empty() && !text.contains(',') && plain.len() >= TELEPHONE_DIGITS;
    plain.extend([".", fraction]);
    if exponent != 0 {
        plain += &format!("e{exponent}");
    }
    let real = plain.parse().ok().filter(|real: &f64| real.is_finite())?;
    let is_padded = text.len() > 1 && text.starts_with('0');
    let is_code = is_whole && (whole.is_none() || is_padded || is_telephone);
    Some(Number { real, whole, unit, is_plain: text.parse::<f64>().is_ok(), is_code })
}

/// Whether the text around the digits makes them negative, and the unit that it names.
fn affixes<'a>(before: &'a str, after: &'a str) -> Option<(bool, &'a str)> {
    let is_sign = |sign: char| MINUS_SIGNS.contains(&sign) || sign == '(';
    let unit_before = before.trim_matches(|sign: char| is_sign(sign) || sign == '+' || sign.is_whitespace());
    let unit_after = after.trim_matches(|sign: char| is_sign(sign) || sign == ')' || sign.is_whitespace());
    let unit = match (unit_before, unit_after) {
        ("", "" | "%") => unit_after,
        ("", unit) if is_currency(unit) => unit,
        // `USD-12` and `PHP7` are more often names than amounts.
        (unit, "") if is_currency(unit) && !before.trim_end_matches('-').ends_with(char::is_alphabetic) => {
            unit
        }
        _ => return None,
    };
    let signs = before.matches(is_sign).count() + after.matches(is_sign).count();
    (signs <= 1 && before.contains('(') == after.contains(')')).then_some((signs == 1, unit))
}

fn is_currency(unit: &str) -> bool {
    let mut characters = unit.chars();
    let is_sign =
        matches!(characters.next(), Some('$' | '¢' | '£' | '¥' | '฿' | '￥' | '\u{20A0}'..='\u{20CF}'));
    (is_sign && characters.next().is_none()) || CURRENCY_WORDS.split(' ').any(|word| word == unit)
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether `integer` is in groups of three, or of two before the last as in India.
fn is_grouped(integer: &str) -> bool {
    let Some(separator) = integer.chars().find(|sign| GROUP_SEPARATORS.contains(sign)) else { return false };
    let groups: Vec<_> = integer.split(separator).collect();
    let [first, middle @ .., last] = &groups[..] else { return false };
    let middle_has = |length| middle.iter().all(|group| group.len() == length);
    groups.iter().all(|group| is_digits(group))
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && last.len() == 3
        && (middle_has(3) || (separator == ',' && middle_has(2)))
        && integer.parse::<std::net::Ipv4Addr>().is_err()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_has_its_readings() {
        for (text, point, comma) in [
            ("-12", Some(-12.0), Some(-12.0)),
            ("1,234", Some(1234.0), Some(1.234)),
            ("1.234", Some(1.234), Some(1234.0)),
            ("0.123", Some(0.123), None),
            ("1234,567", None, Some(1234.567)),
            ("($1,234.50)", Some(-1234.5), None),
            ("-1\u{A0}234,5 €", None, Some(-1234.5)),
            ("CHF 1'234.50", Some(1234.5), None),
            ("12,34,567", Some(1_234_567.0), None),
            ("20.25-", Some(-20.25), None),
            ("−.5", Some(-0.5), None),
            ("7.1%", Some(0.071), None),
            ("1.5E+03", Some(1500.0), None),
        ] {
            assert_eq!(
                readings(text).map(|number| number.map(|number| number.real)),
                [point, comma],
                "{text}"
            );
        }
        for text in ["", "-", "1.", "1-2", "--1", "(1", "1,2,3", "12 kg", "PHP7", "1e999", "192.168.100.200"]
        {
            assert_eq!(readings(text), [None, None], "{text}");
        }
    }

    #[test]
    fn the_short_way_gives_the_nearest_float() {
        let mut random = fastrand::Rng::with_seed(0);
        for _ in 0..20_000 {
            let text = format!("{}.{}", random.i32(-9_999_999..9_999_999), random.u32(..9_999_999));
            assert_eq!(parse(&text, Mark::Point).unwrap().real, text.parse::<f64>().unwrap(), "{text}");
        }
    }
}
