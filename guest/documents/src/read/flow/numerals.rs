//! The ways in which a list writes its numbers.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Numerals {
    #[default]
    Decimal,
    LowerLetter,
    UpperLetter,
    LowerRoman,
    UpperRoman,
    None,
}

impl Numerals {
    /// A number that these numerals cannot write is written in digits. After z come aa and bb.
    pub fn spell(self, number: u32) -> String {
        const UNITS: [&str; 10] = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
        const TENS: [&str; 10] = ["", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx", "xc"];
        const HUNDREDS: [&str; 10] = ["", "c", "cc", "ccc", "cd", "d", "dc", "dcc", "dccc", "cm"];
        match (self, number) {
            (Self::None, _) => String::new(),
            (Self::UpperLetter, _) => Self::LowerLetter.spell(number).to_ascii_uppercase(),
            (Self::UpperRoman, _) => Self::LowerRoman.spell(number).to_ascii_uppercase(),
            (Self::LowerLetter, 1..=780) => {
                let letter = char::from(b'a' + ((number - 1) % 26) as u8);
                letter.to_string().repeat(number.div_ceil(26) as usize)
            }
            (Self::LowerRoman, 1..=3999) => {
                let number = number as usize;
                let thousands = "m".repeat(number / 1000);
                thousands + HUNDREDS[number / 100 % 10] + TENS[number / 10 % 10] + UNITS[number % 10]
            }
            _ => number.to_string(),
        }
    }
}
