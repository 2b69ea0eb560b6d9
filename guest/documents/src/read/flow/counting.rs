//! List numbers as ODF and HTML name them: by their first, such as `a` or `I`.

use super::numerals::Numerals;

const LETTERS: u32 = 26;

impl Numerals {
    /// Numerals of other scripts are written as digits.
    pub fn starting_with(first: &str) -> Self {
        match first {
            "" => Self::None,
            "a" => Self::LowerLetter,
            "A" => Self::UpperLetter,
            "i" => Self::LowerRoman,
            "I" => Self::UpperRoman,
            _ => Self::Decimal,
        }
    }

    /// This is like [`Self::spell`], but after z come aa and ab.
    pub fn spell_with_carry(self, mut number: u32) -> String {
        if number == 0 || !matches!(self, Self::LowerLetter | Self::UpperLetter) {
            return self.spell(number);
        }
        let mut letters = String::new();
        while let Some(rest) = number.checked_sub(1) {
            letters.insert_str(0, &self.spell(rest % LETTERS + 1));
            number = rest / LETTERS;
        }
        letters
    }
}
