//! Formulas as tokens: enough to check a new one, to move one to another cell, and to list the cells that it reads.

mod check;
mod functions;
mod tokens;

pub use self::check::{Formula, check};
pub use self::tokens::Reference;
use self::tokens::{Token, tokens};
use super::address::Cell;
use super::book::Book;

/// Excel allows no longer formula.
const LONGEST: usize = 8192;
/// Functions that read cells beyond those that their arguments name.
const READ_FURTHER: [&str; 9] = [
    "INDIRECT",
    "OFFSET",
    "CELL",
    "GETPIVOTDATA",
    "SUMIF",
    "AVERAGEIF",
    "LOOKUP",
    "ANCHORARRAY",
    "MULTIPLE.OPERATIONS",
];

pub fn show(formula: &str) -> String {
    let start = &formula[..formula.floor_char_boundary(200)];
    format!("={start}{}", if start.len() < formula.len() { "…" } else { "" })
}

/// A sheet's name as a formula has it, without its quotes.
pub fn unquote(name: &str) -> String {
    let quoted = name.strip_prefix('\'').and_then(|name| name.strip_suffix('\''));
    quoted.map_or_else(|| name.into(), |name| name.replace("''", "'"))
}

/// The formula that filling `formula` from the cell `from` puts into `to`.
pub fn moved(formula: &str, from: Cell, to: Cell) -> String {
    let moved = |(token, text): (Token, &str)| match token {
        Token::Reference(reference) => {
            reference.moved(from, to).map_or("#REF!".into(), |moved| moved.to_string())
        }
        _ => text.to_owned(),
    };
    tokens(formula).map(moved).collect()
}

/// All that a formula on `own_sheet` reads, each with its sheet, or none if that cannot be told.
pub fn inputs(formula: &str, own_sheet: usize, book: &Book) -> Option<Vec<(usize, Reference)>> {
    let (mut inputs, mut sheet) = (Vec::new(), own_sheet);
    if formula.len() > 4 * LONGEST {
        return None;
    }
    for (token, text) in tokens(formula) {
        match token {
            Token::Sheet => sheet = book.index(&unquote(text.strip_suffix('!')?))?,
            Token::Reference(reference) => inputs.push((std::mem::replace(&mut sheet, own_sheet), reference)),
            Token::Error => sheet = own_sheet,
            Token::Function if book.defines(text) || READ_FURTHER.contains(&&*functions::bare(text)) => {
                return None;
            }
            Token::Name if !matches!(&*text.to_ascii_uppercase(), "TRUE" | "FALSE") => return None,
            // A range from one function's result to another's covers cells that neither names.
            Token::Brackets | Token::Unclosed | Token::Symbol(':' | '|' | '!' | '#') => return None,
            _ => {}
        }
    }
    Some(inputs)
}
