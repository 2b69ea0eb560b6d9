//! Splits a formula into tokens, which together are all of its text.

use std::fmt;

use crate::edit::cells::address::{Area, COLUMNS, Cell, ROWS, parse_column, parse_row};
use crate::read::sheets::column_letters;

const ERRORS: [&str; 7] = ["#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Token {
    Text,
    Number,
    Error,
    /// With its `!`.
    Sheet,
    Reference(Reference),
    Name,
    /// A name that `(` follows.
    Function,
    /// A table's columns, or another workbook.
    Brackets,
    Space,
    Symbol(char),
    /// A quote or bracket without its end, and all that follows.
    Unclosed,
}

/// A cell, a range, whole columns or whole rows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Reference(Corner, Option<Corner>);

/// A column and a row, each with whether a `$` fixes it.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Corner(Option<(u32, bool)>, Option<(u32, bool)>);

pub fn tokens(mut rest: &str) -> impl Iterator<Item = (Token, &str)> {
    std::iter::from_fn(move || {
        let (token, length) = first_token(rest, rest.chars().next()?);
        let text;
        (text, rest) = rest.split_at(length);
        Some((token, text))
    })
}

fn first_token(text: &str, first: char) -> (Token, usize) {
    let closed =
        |token, length: Option<usize>| length.map_or((Token::Unclosed, text.len()), |length| (token, length));
    if let Some((reference, length)) = Reference::parse(text) {
        return (Token::Reference(reference), length);
    }
    match first {
        '"' => closed(Token::Text, quoted_length(text, "\"")),
        '\'' => closed(
            Token::Sheet,
            quoted_length(text, "'").filter(|end| text[*end..].starts_with('!')).map(|end| end + 1),
        ),
        '[' => closed(Token::Brackets, bracketed_length(text)),
        '#' => match ERRORS.iter().find(|error| text.starts_with(**error)) {
            Some(error) => (Token::Error, error.len()),
            None => (Token::Symbol('#'), 1),
        },
        ' ' | '\n' | '\r' => (Token::Space, 1),
        _ if is_in_name(first) => {
            let length = length_of(text, is_in_name);
            match text[length..].chars().next() {
                Some('!') => (Token::Sheet, length + 1),
                _ if first.is_ascii_digit() || first == '.' => (Token::Number, number_length(text, length)),
                Some('(') => (Token::Function, length),
                _ => (Token::Name, length),
            }
        }
        _ => (Token::Symbol(first), first.len_utf8()),
    }
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric()
        || matches!(character, '_' | '.' | '\\' | '\u{300}'..='\u{1FFF}' | '\u{3001}'..='\u{D7FF}')
}

fn length_of(text: &str, is_in_it: impl Fn(char) -> bool) -> usize {
    text.find(|character| !is_in_it(character)).unwrap_or(text.len())
}

/// `length` is that of the digits and letters at the start, after which an exponent's sign may come.
fn number_length(text: &str, length: usize) -> usize {
    let exponent = text[length..].strip_prefix(['+', '-']).filter(|_| text[..length].ends_with(['e', 'E']));
    exponent.map_or(length, |digits| length + 1 + length_of(digits, |digit| digit.is_ascii_digit()))
}

/// Within quotes, two quotes stand for one.
fn quoted_length(text: &str, quote: &str) -> Option<usize> {
    let mut end = 0;
    while text[end..].starts_with(quote) {
        end += text[end + 1..].find(quote)? + 2;
    }
    Some(end)
}

fn bracketed_length(text: &str) -> Option<usize> {
    let (mut depth, mut characters) = (0, text.char_indices());
    loop {
        match characters.next()? {
            (_, '\'') => _ = characters.next(),
            (_, '[') => depth += 1,
            (at, ']') if depth == 1 => return Some(at + 1),
            (_, ']') => depth -= 1,
            _ => {}
        }
    }
}

impl Corner {
    fn parse(text: &str) -> Option<(Self, usize)> {
        let mut at = 0;
        let mut next = |is_in_it: fn(&u8) -> bool, parse: fn(&str) -> Option<u32>| {
            let is_fixed = text[at..].starts_with('$');
            let start = at + usize::from(is_fixed);
            let end = start + text.bytes().skip(start).take(8).take_while(is_in_it).count();
            let number = parse(&text[start..end])?;
            at = end;
            Some((number, is_fixed))
        };
        let corner = Self(next(u8::is_ascii_alphabetic, parse_column), next(u8::is_ascii_digit, parse_row));
        (at > 0).then_some((corner, at))
    }

    fn shape(self) -> (bool, bool) {
        (self.0.is_some(), self.1.is_some())
    }
}

impl Reference {
    fn parse(text: &str) -> Option<(Self, usize)> {
        let is_end =
            |at: usize| !text[at..].starts_with(|next| is_in_name(next) || matches!(next, '(' | '!' | '['));
        let (first, length) = Corner::parse(text)?;
        match text[length..].strip_prefix(':').and_then(Corner::parse) {
            Some((last, more)) if last.shape() == first.shape() && is_end(length + 1 + more) => {
                Some((Self(first, Some(last)), length + 1 + more))
            }
            _ => (first.shape() == (true, true) && is_end(length)).then_some((Self(first, None), length)),
        }
    }

    pub fn area(self) -> Area {
        let cell = |Corner(column, row): Corner, (no_column, no_row)| Cell {
            row: row.map_or(no_row, |row| row.0),
            column: column.map_or(no_column, |column| column.0),
        };
        Area::of(cell(self.0, (1, 1))).including(cell(self.1.unwrap_or(self.0), (COLUMNS, ROWS)))
    }

    /// There is none if it would leave the sheet.
    pub fn moved(self, from: Cell, to: Cell) -> Option<Self> {
        let line = |line, from: u32, to: u32, most: u32| match line {
            Some((number, false)) => u32::checked_sub(number + to, from)
                .filter(|it| (1..=most).contains(it))
                .map(|it| Some((it, false))),
            fixed => Some(fixed),
        };
        let corner = |Corner(column, row)| {
            Some(Corner(line(column, from.column, to.column, COLUMNS)?, line(row, from.row, to.row, ROWS)?))
        };
        Some(Self(corner(self.0)?, self.1.map_or(Some(None), |last| corner(last).map(Some))?))
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sign = |is_fixed| if is_fixed { "$" } else { "" };
        for (separator, Corner(column, row)) in
            ["", ":"].into_iter().zip([Some(self.0), self.1].into_iter().flatten())
        {
            formatter.write_str(separator)?;
            if let Some((column, is_fixed)) = column {
                write!(formatter, "{}{}", sign(is_fixed), column_letters(column))?;
            }
            if let Some((row, is_fixed)) = row {
                write!(formatter, "{}{row}", sign(is_fixed))?;
            }
        }
        Ok(())
    }
}
