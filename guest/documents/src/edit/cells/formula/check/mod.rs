//! Checks a new formula, and words it as a file must hold it.
//!
//! A formula runs when a person opens the file, outside the sandbox, so one that could reach beyond the workbook is
//! refused. So is one that Excel could not parse, since it would call the whole file corrupt.

mod names;

use std::collections::BTreeSet;

use rootbound_kit::excerpt;

use super::LONGEST;
use super::tokens::{Token, tokens};
use crate::edit::cells::book::Book;
use crate::edit::{Outcome, markup, refuse};

/// Excel's limits.
const DEEPEST: usize = 64;
const LONGEST_TEXT: usize = 255;

pub struct Formula {
    pub text: String,
    /// Whether it computes with whole ranges. In an ordinary formula, a range there would stand for one of its cells.
    pub is_array: bool,
    /// Whether its result could be several values.
    pub may_spill: bool,
}

/// A recursive descent over the tokens other than spaces.
struct Parser<'a> {
    book: &'a Book,
    /// Each with the space before it.
    tokens: Vec<(Token, &'a str, &'a str)>,
    at: usize,
    /// The functions around the place, with "" for plain brackets.
    calls: Vec<String>,
    /// The names that LET and LAMBDA have declared, in upper case.
    variables: BTreeSet<String>,
    formula: Formula,
}

pub fn check(formula: &str, book: &Book) -> Outcome<Formula> {
    let formula = formula.trim();
    let formula = formula.strip_prefix('=').unwrap_or(formula);
    markup::check_characters("the formula", formula)?;
    if formula.encode_utf16().count() > LONGEST {
        return refuse("a formula holds at most 8,192 characters.");
    }
    let (mut all, mut space, mut at) = (Vec::new(), 0, 0);
    for (token, text) in tokens(formula) {
        if token == Token::Symbol('|') {
            return reaches_out("a DDE link (|)");
        }
        if token != Token::Space {
            all.push((token, text, &formula[space..at]));
            space = at + text.len();
        }
        at += text.len();
    }
    let formula = Formula { text: String::new(), is_array: false, may_spill: false };
    let mut parser =
        Parser { book, tokens: all, at: 0, calls: Vec::new(), variables: BTreeSet::new(), formula };
    parser.formula.may_spill = parser.expression()?;
    parser.formula.is_array |= parser.formula.may_spill;
    if parser.peek(0).is_some() { parser.unexpected() } else { Ok(parser.formula) }
}

fn reaches_out<T>(what: &str) -> Outcome<T> {
    refuse(format!(
        "the formula uses {what}, which can run a program or reach beyond the workbook when a person opens it. Use \
        only this workbook's cells, or write the value."
    ))
}

impl<'a> Parser<'a> {
    fn peek(&self, ahead: usize) -> Option<Token> {
        self.tokens.get(self.at + ahead).map(|token| token.0)
    }

    fn text(&self, ahead: usize) -> &'a str {
        self.tokens.get(self.at + ahead).map_or("", |token| token.1)
    }

    /// Passes the next token, and writes `text` for it.
    fn write(&mut self, text: &str) {
        self.formula.text += self.tokens[self.at].2;
        self.formula.text += text;
        self.at += 1;
    }

    fn copy(&mut self) {
        self.write(self.text(0));
    }

    fn accept(&mut self, symbols: &str) -> bool {
        let is_there = matches!(self.peek(0), Some(Token::Symbol(symbol)) if symbols.contains(symbol));
        if is_there {
            self.copy();
        }
        is_there
    }

    fn expect(&mut self, symbol: &str) -> Outcome<()> {
        if self.accept(symbol) { Ok(()) } else { self.unexpected() }
    }

    fn unexpected<T>(&self) -> Outcome<T> {
        refuse(match self.peek(0) {
            None => "the formula is malformed: it ends where a value or a closing bracket is due.".into(),
            Some(Token::Unclosed) => {
                format!("the formula is malformed: {} is not closed.", excerpt(self.text(0)))
            }
            Some(_) => format!(
                "the formula is malformed at {}. Write it in English, with commas between arguments, and without @ or #.",
                excerpt(self.text(0))
            ),
        })
    }

    /// Each of these returns whether what it has parsed stands for several values.
    fn expression(&mut self) -> Outcome<bool> {
        let (mut is_many, mut operators) = (false, 0);
        loop {
            while self.accept("+-") {
                operators += 1;
            }
            is_many |= self.operand()?;
            while self.accept(":") {
                self.operand()?;
                is_many = true;
            }
            while self.accept("%") {}
            let is_pair = matches!((self.text(0), self.text(1)), ("<", "=" | ">") | (">", "="))
                && self.tokens[self.at + 1].2.is_empty();
            if !self.accept("+-*/^&=<>") {
                break;
            }
            if is_pair {
                self.copy();
            }
            operators += 1;
        }
        // SUMPRODUCT computes with whole ranges by itself.
        self.formula.is_array |= is_many && operators > 0 && !self.is_in_sum_of_products();
        Ok(is_many)
    }

    fn is_in_sum_of_products(&self) -> bool {
        self.calls.iter().rfind(|name| !name.is_empty()).is_some_and(|name| name == "SUMPRODUCT")
    }

    fn operand(&mut self) -> Outcome<bool> {
        let text = self.text(0);
        match self.peek(0) {
            Some(Token::Sheet) => self.on_sheet(),
            Some(Token::Reference(reference)) => {
                self.write(&reference.to_string());
                Ok(reference.area().first != reference.area().last)
            }
            Some(Token::Function) => self.call(),
            Some(Token::Name) if self.peek(1) == Some(Token::Brackets) => self.table_columns(),
            Some(Token::Name) => self.name().map(|()| false),
            Some(Token::Brackets) if matches!(self.peek(1), Some(Token::Sheet | Token::Symbol('!'))) => {
                reaches_out("another workbook")
            }
            Some(Token::Brackets) => {
                refuse(format!("put the table's name before {} in the formula.", excerpt(text)))
            }
            Some(Token::Symbol('(')) => {
                self.enter("")?;
                let is_many = self.expression()?;
                self.calls.pop();
                self.expect(")").map(|()| is_many)
            }
            Some(Token::Symbol('{')) => self.list().map(|()| true),
            _ => self.constant().map(|()| false),
        }
    }

    fn constant(&mut self) -> Outcome<()> {
        let text = self.text(0);
        match self.peek(0) {
            Some(Token::Text) if text.replace("\"\"", "\"").encode_utf16().count() > LONGEST_TEXT + 2 => {
                return refuse("a text in a formula holds at most 255 characters. Join shorter ones with &.");
            }
            Some(Token::Number) if text.parse().is_ok_and(f64::is_finite) => {}
            Some(Token::Name) if matches!(&*text.to_uppercase(), "TRUE" | "FALSE") => {}
            Some(Token::Text | Token::Error) => {}
            _ => return self.unexpected(),
        }
        self.copy();
        Ok(())
    }

    /// Such as `{1,2;3,4}`.
    fn list(&mut self) -> Outcome<()> {
        self.copy();
        let mut widths = vec![0];
        loop {
            self.accept("-");
            self.constant()?;
            widths.last_mut().into_iter().for_each(|width| *width += 1);
            if self.accept(";") {
                widths.push(0);
            } else if !self.accept(",") {
                break;
            }
        }
        if widths.iter().any(|width| *width != widths[0]) { self.unexpected() } else { self.expect("}") }
    }

    fn enter(&mut self, function: &str) -> Outcome<()> {
        self.calls.push(function.into());
        if self.calls.len() > DEEPEST {
            return refuse("a formula is nested at most 64 deep.");
        }
        self.expect("(")
    }
}
