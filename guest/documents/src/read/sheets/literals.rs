//! The text that a number format puts around a value and between its digits: units, leading zeros, the dashes
//! of a phone number. Wherever that text could make the stored value read as another, it is left out.

use std::cmp::Ordering;

use super::format::Currency;
use super::numbers::{END_OF_EXACT, decimal};

/// Excel allows 255 characters, and a code that is made from an ODS style escapes each.
const MAX_CODE: usize = 1024;
/// For positive and negative numbers, zero and text.
const MAX_SECTIONS: usize = 4;
const MINUS: [char; 3] = ['-', '−', '–'];

#[derive(Clone, Default)]
pub struct Literals {
    /// There are none if no section adds anything to a number.
    sections: Vec<Section>,
    around_text: Option<(String, String)>,
}

#[derive(Clone, Default)]
struct Section {
    /// As in `[>=1000]`.
    condition: Option<(Vec<Ordering>, f64)>,
    before: String,
    /// Each placeholder for a digit, and the literal text after it.
    digits: Vec<(char, String)>,
    /// As in `[$€-407]`.
    currency: String,
    is_percent: bool,
    /// Whether it shows thousands or millions.
    is_scaled: bool,
    /// Whether it has a decimal point, grouping, an exponent or a fraction, so that it is not for identifiers.
    is_quantity: bool,
}

impl Literals {
    pub fn parse(code: &str) -> Self {
        if code.len() > MAX_CODE {
            return Self::default();
        }
        let code = code.replace("General", "#.#").replace("GENERAL", "#.#").replace("general", "#.#");
        let (mut characters, mut literals) = (code.chars(), Self::default());
        for _ in 0..MAX_SECTIONS {
            if characters.as_str().is_empty() {
                break;
            }
            let section = Section::parse(&mut characters);
            if section.digits.iter().all(|(placeholder, _)| *placeholder != '@') {
                literals.sections.push(section);
            } else if section.affixes().iter().any(|affix| affix.contains(char::is_alphanumeric)) {
                literals.around_text = Some((section.before.clone(), section.after().into()));
            }
        }
        if !literals.sections.iter().any(|section| section.has_words() || section.is_for_identifiers()) {
            literals.sections = Vec::new();
        }
        literals
    }

    pub fn is_empty(&self) -> bool {
        self.sections.is_empty()
    }

    pub fn around_text(&self) -> Option<(&str, &str)> {
        self.around_text.as_ref().map(|(before, after)| (&**before, &**after))
    }

    /// There is none if the plain value says it all.
    pub fn around_number(&self, number: f64) -> Option<String> {
        let section = self.section_for(number).filter(|_| number.abs() < END_OF_EXACT)?;
        let shown = |number: f64| match section.is_percent {
            true => format!("{}%", decimal(number * 100.0)),
            false => decimal(number),
        };
        let [before, after] = section.affixes();
        if section.digits.is_empty() {
            let is_label = section.has_words() && before.contains(char::is_alphabetic);
            return is_label.then(|| format!("{} ({})", before.trim(), decimal(number)));
        }
        if section.is_scaled || after.trim_start_matches(['.', ',']).starts_with(char::is_numeric) {
            return None;
        }
        if section.is_for_identifiers() && number >= 0.0 && number.fract() == 0.0 {
            return section.identifier(&decimal(number));
        }
        let ends_in_number = before.trim_end_matches(['.', ',']).ends_with(char::is_numeric) || before == ".";
        if section.has_inner_text() || ends_in_number || !section.has_words() {
            return None;
        }
        let [before, after] = section.unsigned_affixes(number < 0.0);
        let words = |section: &Section| -> String {
            section.affixes().concat().chars().filter(|letter| letter.is_alphabetic()).collect()
        };
        // Words such as `DR` or `°S` stand for the sign, and a minus beside them would reverse it.
        if number < 0.0 && self.section_for(-number).is_some_and(|other| words(other) != words(section)) {
            let displayed = format!("{before}{}{after}", shown(-number));
            return Some(format!("{} ({})", displayed.trim(), shown(number)));
        }
        Some(format!("{before}{}{after}", shown(number)).trim().into())
    }

    fn section_for(&self, number: f64) -> Option<&Section> {
        let count = self.sections.len();
        let applies = |(index, section): &(usize, &Section)| match &section.condition {
            Some((orders, bound)) => number.partial_cmp(bound).is_some_and(|order| orders.contains(&order)),
            None if index + 1 == count => true,
            None if *index == 0 => number > 0.0 || (number == 0.0 && count == 2),
            None => number < 0.0,
        };
        self.sections.iter().enumerate().find(applies).map(|(_, section)| section)
    }
}

impl Section {
    fn parse(characters: &mut std::str::Chars<'_>) -> Self {
        let mut section = Self::default();
        let mut is_in_denominator = false;
        while let Some(character) = characters.next() {
            let next_is = |wanted: &str| characters.as_str().starts_with(|next| wanted.contains(next));
            let has_digits = !section.digits.is_empty();
            match character {
                ';' => break,
                '0' | '#' | '?' | '@' => section.digits.push((character, String::new())),
                '1'..='9' if is_in_denominator => section.digits.push(('?', String::new())),
                '%' => section.is_percent = true,
                ',' if has_digits && !next_is("0#?") => section.is_scaled = true,
                ',' | '.' if has_digits || next_is("0#?") => section.is_quantity = true,
                'E' | 'e' if has_digits && next_is("+-") => {
                    characters.next();
                    section.is_quantity = true;
                }
                '/' if has_digits && next_is("0123456789#?") => {
                    // What parts the whole number from the fraction is no text of its own.
                    section.digits.iter_mut().for_each(|(_, text)| text.retain(|gap| gap != ' '));
                    (section.is_quantity, is_in_denominator) = (true, true);
                }
                '"' => section.literal().extend(characters.by_ref().take_while(|next| *next != '"')),
                '[' => section
                    .add_bracket(&characters.by_ref().take_while(|next| *next != ']').collect::<String>()),
                '\\' | '!' => section.literal().extend(characters.next()),
                // Padding only aligns a column.
                '_' => _ = characters.next(),
                '*' => {
                    characters.next();
                    section.literal().push(' ');
                }
                _ => section.literal().push(character),
            }
        }
        section.drop_grouping();
        section
    }

    fn literal(&mut self) -> &mut String {
        self.digits.last_mut().map_or(&mut self.before, |(_, text)| text)
    }

    fn add_bracket(&mut self, inside: &str) {
        if let Some(tagged) = inside.strip_prefix('$') {
            let symbol = tagged.split('-').next().unwrap_or_default();
            self.literal().push_str(symbol);
            self.currency += symbol;
        } else if let Ok(bound) = inside.trim_start_matches(['<', '=', '>']).trim().parse() {
            let signs = [('<', Ordering::Less), ('=', Ordering::Equal), ('>', Ordering::Greater)];
            let orders = signs.into_iter().filter(|(sign, _)| inside.contains(*sign)).map(|(_, order)| order);
            self.condition = Some((orders.collect(), bound));
        }
    }

    /// Formats such as `# ##0` and `##\,##\,##0` group digits by literal text.
    fn drop_grouping(&mut self) {
        let Some((_, inner)) = self.digits.split_last_mut() else { return };
        let is_separator = |text: &str| text.trim().is_empty() || [",", ".", "'", "’"].contains(&text);
        if inner
            .iter()
            .all(|(placeholder, text)| text.is_empty() || (*placeholder != '0' && is_separator(text)))
            && inner.first().is_some_and(|(placeholder, _)| *placeholder != '0')
            && inner
                .iter()
                .rposition(|(_, text)| !text.is_empty())
                .is_some_and(|last| last + 3 <= inner.len())
        {
            // A single point before other than three digits is a decimal point, which scales the number.
            let points: Vec<_> = (0..inner.len()).filter(|at| [".", ","].contains(&&*inner[*at].1)).collect();
            self.is_scaled |= matches!(points[..], [at] if inner[at].1 == "." || at + 3 != inner.len());
            self.is_quantity = true;
            inner.iter_mut().for_each(|(_, text)| text.clear());
        }
    }

    fn after(&self) -> &str {
        self.digits.last().map_or("", |(_, text)| text)
    }

    fn affixes(&self) -> [&str; 2] {
        [&self.before, self.after()]
    }

    fn inner_texts(&self) -> impl Iterator<Item = &str> {
        self.digits.iter().rev().skip(1).map(|(_, text)| &**text).filter(|text| !text.is_empty())
    }

    fn has_inner_text(&self) -> bool {
        self.inner_texts().next().is_some()
    }

    /// Whether the text around the number is more than a sign and a currency, which the plain value has.
    fn has_words(&self) -> bool {
        let symbol = match Currency::around(&self.before, self.after()) {
            Some(currency) if self.currency.is_empty() => currency.symbol,
            _ => self.currency.clone(),
        };
        let is_word = |letter: char| !letter.is_whitespace() && !"()+-−–▲△▼▽.,".contains(letter);
        self.affixes().concat().replacen(&symbol, "", 1).contains(is_word)
    }

    fn is_for_identifiers(&self) -> bool {
        let is_padded = self.digits.iter().filter(|(placeholder, _)| *placeholder == '0').count() > 1;
        !self.is_quantity && !self.is_percent && (is_padded || self.has_inner_text())
    }

    /// Fills the placeholders from the right. The first takes all digits that are left.
    fn identifier(&self, mut digits: &str) -> Option<String> {
        // One separator would read as a decimal point.
        if matches!(self.inner_texts().collect::<Vec<_>>()[..], ["." | ","]) {
            return None;
        }
        let mut filled = String::new();
        for (index, (placeholder, text)) in self.digits.iter().enumerate().rev() {
            let (rest, own) = digits.split_at(if index == 0 { 0 } else { digits.len().saturating_sub(1) });
            let own = if own.is_empty() && *placeholder == '0' { "0" } else { own };
            // Too short a number would leave a dash at its start.
            if own.is_empty() && !text.is_empty() {
                return None;
            }
            filled = format!("{own}{text}{filled}");
            digits = rest;
        }
        let is_signed = self.before.trim().chars().all(|sign| MINUS.contains(&sign) || sign == '.');
        Some(format!("{}{filled}", if is_signed { "" } else { &self.before }).trim().into())
    }

    /// The text around the number, without the brackets and dashes that stand for its sign.
    fn unsigned_affixes(&self, is_negative: bool) -> [String; 2] {
        let [mut before, mut after] = self.affixes().map(String::from);
        if before.matches('(').count() > before.matches(')').count()
            && let Some((open, close)) = before.rfind('(').zip(after.rfind(')'))
        {
            before.remove(open);
            after.remove(close);
        }
        let is_hyphen = !is_negative && before.trim_end_matches(MINUS).ends_with(char::is_alphabetic);
        let before = before.trim_start().trim_start_matches(MINUS);
        let before = if is_hyphen { before } else { before.trim_end_matches(MINUS) };
        let after = if is_negative { after.trim_end().trim_matches(MINUS) } else { &after };
        [before.into(), after.into()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_displayed(cases: &[(&str, f64, &str)]) {
        for (code, number, displayed) in cases {
            assert_eq!(
                Literals::parse(code).around_number(*number).unwrap_or_default(),
                *displayed,
                "{code}"
            );
        }
    }

    #[test]
    fn identifiers_keep_their_zeros_and_dashes() {
        let phone = r"[<=9999999]###\-####;\(###\)\ ###\-####";
        assert_displayed(&[
            ("00000", 2134.0, "02134"),
            ("00000", 1234567.0, "1234567"),
            (r"00000\-0000", 21341234.0, "02134-1234"),
            ("000-00-0000", 12345678.0, "012-34-5678"),
            (phone, 5551234.0, "555-1234"),
            (phone, 6175551234.0, "(617) 555-1234"),
            (r###"0#" "##" "##" "##" "##"###, 123456789.0, "01 23 45 67 89"),
            (r"000\.000\.000\-00", 1234567890.0, "012.345.678-90"),
            (r"000\ 00", 1234.0, "012 34"),
            (r#""INV-"0000"#, 42.0, "INV-0042"),
        ]);
    }

    #[test]
    fn a_unit_stands_beside_the_unrounded_value() {
        assert_displayed(&[
            (r#"0" kg""#, 12.5, "12.5 kg"),
            (r#"#,##0.0\ "kg""#, -1234.56, "-1234.56 kg"),
            (r#"#\ ##0" m²""#, 1234.5, "1234.5 m²"),
            (r#"General" days""#, 3.0, "3 days"),
            (r#"0.0"%""#, 12.5, "12.5%"),
            (r#"0%" p.a.""#, 0.125, "12.5% p.a."),
            (r#"0.0\x_);\(0.0\x\)"#, -2.25, "-2.25x"),
            (r#""$"0.00"/hr""#, 9.999, "$9.999/hr"),
            (r#"0.0 "M$""#, 2.5, "2.5 M$"),
            (r#"# ?/8" in""#, 1.5, "1.5 in"),
            (r#"0.0E+00" m""#, 1500.0, "1500 m"),
            (r#"[=1]0" day";0" days""#, 1.0, "1 day"),
            (r#"00" h""#, 2.5, "2.5 h"),
        ]);
    }

    #[test]
    fn words_in_place_of_a_value_or_sign_come_with_the_value() {
        assert_displayed(&[
            (r#""Yes";;"No""#, 0.0, "No (0)"),
            (r#"0.0"°N";0.0"°S""#, -33.86, "33.86°S (-33.86)"),
            (r#"0" CR";0" DR""#, 5.0, "5 CR"),
        ]);
    }

    #[test]
    fn text_that_would_give_another_number_is_left_out() {
        assert_displayed(&[
            (r#"0.0,,"M""#, 2_500_000.0, ""),
            (r#"#,##0,_)"k""#, 2500.0, ""),
            (r#"[>=1000]0.0,"K";0" units""#, 2500.0, ""),
            (r#"0\.0000"万""#, 123456.0, ""),
            (r#####"#"."####"万""#####, 123456.0, ""),
            (r#"#\.###" t""#, 1500.0, ""),
            (r"0\.00", 1234.0, ""),
            (r#"0"000 t""#, 12.5, ""),
            (r#"0".00 kg""#, 12.5, ""),
            (r#""0."0"#, 5.0, ""),
            (r"\(###\)\ ###\-####", 5.0, ""),
            (r"000\-000", 1.5, ""),
            ("00000", -12.0, ""),
            (r"##\,##\,##0", 1234567.0, ""),
            (r"\(0\);0", 5.0, ""),
            (r"0%;\-0%;\%", 0.0, ""),
            (r#"_("$"* #,##0_);_("$"* \(#,##0\);_("$"* "-"_);_(@_)"#, 0.0, ""),
        ]);
    }
}
