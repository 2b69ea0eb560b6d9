//! What a cell's style adds to its stored value: the literal text of its format, and marks for its font.

use super::format::{Clock, Format};
use super::literals::Literals;
use super::numbers::{Epoch, show, show_written};
use crate::read::conversion::Purpose;
/// Only whether text is struck out, raised or lowered is set, since that changes its meaning.
pub use crate::read::flow::Format as Font;
use crate::read::flow::Line;

/// What a run takes in memory besides its text.
const RUN_COST: usize = 32;

#[derive(Clone, Default)]
pub struct NumberFormat {
    pub meaning: Format,
    literals: Literals,
}

#[derive(Clone, Copy)]
pub struct Style<'a> {
    pub format: &'a NumberFormat,
    pub font: Font,
}

/// A string whose runs may have fonts of their own.
#[derive(Clone, Default)]
pub struct RichText {
    pub text: String,
    /// Where each run starts. One without a font has the cell's, and so has the text before the first.
    runs: Vec<(usize, Option<Font>)>,
}

/// A value as the sheet displays it, in runs. There are none if that is just the plain value.
#[derive(Clone, Default)]
pub struct Display(Vec<(String, Font)>);

/// What a cell holds, which its text does not tell.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Stored {
    /// Text, a date, a time of day, a truth value or an error.
    #[default]
    Other,
    Number,
    /// A number that its format makes a code, with the text shown, such as `01234`.
    Code(String),
    /// Elapsed time. The text has hours, minutes and seconds.
    Duration,
    /// A formula without a result.
    Formula,
}

/// The plain value of a cell, how it is displayed, and what it is.
pub type Styled = (String, Display, Stored);

impl NumberFormat {
    pub fn parse(code: &str) -> Self {
        Self { meaning: Format::parse(code), literals: Literals::parse(code) }
    }

    pub fn built_in(id: u16) -> Self {
        Self { meaning: Format::built_in(id), literals: Literals::default() }
    }
}

impl Style<'_> {
    pub fn number(self, number: f64, epoch: Epoch) -> Styled {
        self.around_number(show(number, &self.format.meaning, epoch), || Some(number))
    }

    /// Takes a number that is stored as text.
    pub fn written_number(self, value: &str, epoch: Epoch) -> Styled {
        self.around_number(show_written(value, &self.format.meaning, epoch), || value.trim().parse().ok())
    }

    pub fn around_number(self, plain: String, number: impl FnOnce() -> Option<f64>) -> Styled {
        let NumberFormat { meaning, literals } = self.format;
        let has_literals = !literals.is_empty() && !matches!(meaning, Format::Clock { .. });
        let displayed = has_literals.then(number).flatten().and_then(|number| literals.around_number(number));
        let is_code = |text: &str| {
            text.starts_with(|first: char| first.is_ascii_digit())
                && text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-')
        };
        let stored = match (meaning, &displayed) {
            (Format::Clock { kind: Clock::Duration, .. }, _) if plain.contains(':') => Stored::Duration,
            (Format::Clock { .. }, _) if plain.parse::<f64>().is_err() => Stored::Other,
            (_, Some(code)) if *code != plain && is_code(code) => Stored::Code(code.clone()),
            _ => Stored::Number,
        };
        match displayed {
            Some(displayed) => (plain, Display(vec![(displayed, self.font)]), stored),
            None => self.holding(plain, stored),
        }
    }

    pub fn string(self, string: RichText) -> Styled {
        let (plain, Display(mut runs), stored) = string.in_font(self.font);
        if let Some((before, after)) = self.format.literals.around_text() {
            if runs.is_empty() {
                runs.push((plain.clone(), self.font));
            }
            runs.insert(0, (before.into(), self.font));
            runs.push((after.into(), self.font));
        }
        (plain, Display(runs), stored)
    }

    /// Takes what no number format applies to, such as an error.
    pub fn other(self, plain: String) -> Styled {
        self.holding(plain, Stored::Other)
    }

    pub fn holding(self, plain: String, stored: Stored) -> Styled {
        let (plain, display, _) = RichText::from(plain).in_font(self.font);
        (plain, display, stored)
    }
}

impl From<String> for RichText {
    fn from(text: String) -> Self {
        Self { text, runs: Vec::new() }
    }
}

impl RichText {
    pub fn push(&mut self, text: &str, font: Option<Font>) {
        if !text.is_empty() && self.runs.last().and_then(|(_, font)| *font) != font {
            self.runs.push((self.text.len(), font));
        }
        self.text += text;
    }

    /// About how many bytes it takes.
    pub fn size(&self) -> usize {
        self.text.len() + self.runs.len() * RUN_COST
    }

    pub fn in_font(self, cell_font: Font) -> Styled {
        let plain = Font::default();
        if cell_font == plain && self.runs.iter().all(|(_, font)| font.is_none_or(|font| font == plain)) {
            return (self.text, Display::default(), Stored::Other);
        }
        let starts = std::iter::once((0, None)).chain(self.runs.iter().copied());
        let ends = self.runs.iter().map(|(start, _)| *start).chain([self.text.len()]);
        let runs = starts
            .zip(ends)
            .map(|((start, font), end)| (self.text[start..end].into(), font.unwrap_or(cell_font)));
        let display = Display(runs.collect());
        (self.text, display, Stored::Other)
    }
}

impl Display {
    /// About how many bytes it takes.
    pub fn size(&self) -> usize {
        self.0.iter().map(|(text, _)| text.len() + RUN_COST).sum()
    }

    pub fn markdown(&self, purpose: Purpose) -> Option<String> {
        (!self.0.is_empty()).then(|| {
            let mut line = Line::new(purpose);
            self.0.iter().for_each(|(text, font)| line.push(text, *font));
            line.finish()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_format_tells_what_a_number_is() {
        for (code, number, stored) in [
            ("General", 1.234, Stored::Number),
            ("0 \"kg\"", 5.0, Stored::Number),
            ("00000", 1234.0, Stored::Code("01234".into())),
            ("00000-0000", 12_345_678.0, Stored::Code("01234-5678".into())),
            ("[h]:mm", 1.5, Stored::Duration),
            ("h:mm", 0.5, Stored::Other),
            ("d/m/yy", 61.0, Stored::Other),
        ] {
            let style = Style { format: &NumberFormat::parse(code), font: Font::default() };
            assert_eq!(style.number(number, Epoch::default()).2, stored, "{code}");
        }
    }
}
