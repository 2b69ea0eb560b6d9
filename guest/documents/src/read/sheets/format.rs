//! What a number format says about the meaning of a number. How it would round or group digits is ignored.

use std::ops::RangeInclusive;

/// Currencies that are written in letters.
const CURRENCY_WORDS: &str = "AED ARS AUD BGN BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK \
    JPY KES KRW MXN MYR NGN NOK NZD PHP PKR PLN RMB RON RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR \
    DM Euro Fr Ft Kč R RM Rp Rs SFr TL kn kr Kr lei zł грн лв р руб 元 円 원";
const CURRENCY_SIGNS: &str = "$¢£¥֏৳฿៛﷼＄￡￥￦";
const CURRENCY_BLOCK: RangeInclusive<char> = '\u{20A0}'..='\u{20CF}';
/// The letters that can stand before `$` to say which dollar it is. Others, as in `M$`, can scale the number.
const DOLLARS: &str = "A AR AU C CA CAD CL COL HK MX Mex N NT NZ R RD S SG U US USD";
/// Spreadsheets keep time to the millisecond.
pub const MAX_SECOND_DIGITS: usize = 3;
/// Excel allows no longer format.
const MAX_CODE: usize = 255;
const MAX_SYMBOL: usize = 16;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Number,
    Percent,
    Money(Currency),
    /// `second_digits` is how many digits follow the seconds.
    Clock {
        kind: Clock,
        second_digits: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clock {
    Date,
    Time,
    Duration,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Currency {
    pub symbol: String,
    pub comes_first: bool,
}

/// The part of a format code that is for positive numbers.
#[derive(Default)]
struct Section {
    /// What stands for parts of the number, in lower case.
    symbols: String,
    /// The literal text before the first digit, and after it.
    before: String,
    after: String,
    /// As in `[$€-407]`.
    currency: Option<Currency>,
    /// As in `[h]`.
    is_elapsed: bool,
}

impl Format {
    /// A format that files name by number alone.
    pub fn built_in(id: u16) -> Self {
        Self::parse(match id {
            5..=8 | 42 | 44 => "$0",
            9 | 10 | 67 | 68 => "0%",
            14..=17 | 22 | 27..=31 | 36 | 50..=58 | 71..=74 | 77 | 81 => "d",
            18..=21 | 32..=35 | 75 | 76 => "h",
            45 | 46 | 78 | 79 => "[h]",
            47 | 80 => "mm:ss.0",
            _ => "0",
        })
    }

    pub fn parse(code: &str) -> Self {
        let section = Section::first_of(code);
        let (symbols, fraction) = section
            .symbols
            .split_once("s.0")
            .map_or((&*section.symbols, None), |parts| (parts.0, Some(parts.1)));
        let zeros = |rest: &str| rest.bytes().take_while(|byte| *byte == b'0').count();
        let second_digits = fraction.map_or(0, |rest| (zeros(rest) + 1).min(MAX_SECOND_DIGITS));
        let clock = |kind| Self::Clock { kind, second_digits };
        if section.is_elapsed {
            clock(Clock::Duration)
        } else if symbols.contains(['y', 'd']) && !symbols.contains(['#', '?']) {
            clock(Clock::Date)
        } else if symbols.contains('%') {
            Self::Percent
        } else if symbols.contains(['0', '#', '?']) {
            let currency = section.currency.or_else(|| Currency::around(&section.before, &section.after));
            currency.map_or(Self::Number, Self::Money)
        } else if symbols.contains('h') {
            clock(Clock::Time)
        } else if symbols.contains('s') || fraction.is_some() {
            clock(Clock::Duration)
        } else if symbols.contains('m') {
            // Without hours or seconds beside it, `m` is the month.
            clock(Clock::Date)
        } else {
            Self::Number
        }
    }
}

impl Section {
    fn first_of(code: &str) -> Self {
        let code: String = code.chars().take(MAX_CODE).collect();
        let code = code.replace("General", "#").replace("GENERAL", "#").replace("general", "#");
        let (mut characters, mut section) = (code.chars(), Self::default());
        while let Some(character) = characters.next() {
            let mut until = |end| characters.by_ref().take_while(|next| *next != end).collect::<String>();
            match character {
                ';' => break,
                '"' => section.literal().push_str(&until('"')),
                '[' => section.add_bracket(&until(']')),
                '\\' => section.literal().extend(characters.next()),
                '_' | '*' => {
                    characters.next();
                    section.literal().push(' ');
                }
                _ if character == '$' || character == ' ' || !character.is_ascii() => {
                    section.literal().push(character);
                }
                _ => section.symbols.push(character.to_ascii_lowercase()),
            }
        }
        section
    }

    fn has_digits(&self) -> bool {
        self.symbols.contains(['0', '#', '?'])
    }

    fn literal(&mut self) -> &mut String {
        if self.has_digits() { &mut self.after } else { &mut self.before }
    }

    fn add_bracket(&mut self, inside: &str) {
        let lower = inside.to_ascii_lowercase();
        if matches!(&*lower, "h" | "hh" | "m" | "mm" | "s" | "ss") {
            self.is_elapsed = true;
            self.symbols += &lower;
        } else if let Some(tagged) = inside.strip_prefix('$') {
            let symbol = tagged.split('-').next().unwrap_or_default();
            self.currency = Currency::new(symbol, !self.has_digits()).or(self.currency.take());
        }
    }
}

impl Currency {
    pub fn new(symbol: &str, comes_first: bool) -> Option<Self> {
        let symbol = symbol.trim();
        (1..=MAX_SYMBOL).contains(&symbol.len()).then(|| Self { symbol: symbol.into(), comes_first })
    }

    /// Finds a currency in the text `before` or `after` a number. Other words are left to `literals`, since
    /// `k` or `million` can be wrong beside the stored value.
    pub fn around(before: &str, after: &str) -> Option<Self> {
        let first = symbol_in(before).and_then(|symbol| Self::new(symbol, true));
        first.or_else(|| Self::new(symbol_in(after)?, false))
    }
}

fn symbol_in(text: &str) -> Option<&str> {
    let is_among = |list: &str, word: &str| list.split(' ').any(|known| known == word);
    let is_sign = |sign: char| CURRENCY_SIGNS.contains(sign) || CURRENCY_BLOCK.contains(&sign);
    let Some((start, sign)) = text.match_indices(is_sign).next() else {
        return text.split(|gap: char| !gap.is_alphabetic()).find(|word| is_among(CURRENCY_WORDS, word));
    };
    let word_start = text[..start].trim_end_matches(char::is_alphabetic).len();
    let names_a_dollar = sign == "$" && is_among(DOLLARS, &text[word_start..start]);
    Some(if names_a_dollar { &text[word_start..=start] } else { sign })
}
