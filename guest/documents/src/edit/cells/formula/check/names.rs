//! The names in a new formula: of sheets, tables, variables and functions.

use rootbound_kit::excerpt;

use super::{Parser, reaches_out};
use crate::edit::cells::formula::tokens::{Token, tokens};
use crate::edit::cells::formula::{functions, unquote};
use crate::edit::{Outcome, refuse};

const ROW_SPECIFIERS: [&str; 5] = ["#all", "#data", "#headers", "#totals", "#this row"];

impl Parser<'_> {
    pub(super) fn on_sheet(&mut self) -> Outcome<bool> {
        let name = unquote(self.text(0).trim_end_matches('!'));
        if name.contains(['[', '\\', '/']) {
            return reaches_out("another workbook");
        }
        if name.split(':').any(|name| self.book.index(name).is_none()) {
            return refuse(format!(
                "the formula names {}, which is no sheet of this workbook. {}",
                excerpt(&name),
                self.book.listed()
            ));
        }
        self.copy();
        match self.peek(0) {
            Some(Token::Reference(_) | Token::Name | Token::Error) if self.tokens[self.at].2.is_empty() => {
                self.operand()
            }
            _ => self.unexpected(),
        }
    }

    pub(super) fn name(&mut self) -> Outcome<()> {
        let (text, name) = (self.text(0), functions::bare(self.text(0)));
        let is_declared = matches!(self.calls.last().map(String::as_str), Some("LET" | "LAMBDA"))
            && matches!(self.tokens[self.at - 1].0, Token::Symbol('(' | ','))
            && self.peek(1) == Some(Token::Symbol(','));
        // A function's bare name can be passed to another function, which calls it.
        if (functions::is_unsafe(&name) || name.ends_with("HYPERLINK")) && !self.book.defines(text) {
            return reaches_out(&name);
        }
        if is_declared && !self.book.defines(text) && !matches!(&*name, "TRUE" | "FALSE") {
            self.variables.insert(name.clone());
        }
        let needs_prefix = self.variables.contains(&name) && !name.starts_with("_XLPM.");
        self.write(&format!("{}{text}", if needs_prefix { "_xlpm." } else { "" }));
        Ok(())
    }

    /// Such as `Sales[Price]`. A file spells out the `@` of `Sales[@Price]`.
    pub(super) fn table_columns(&mut self) -> Outcome<bool> {
        let Some(table) = self.book.table(self.text(0)) else {
            return refuse(format!(
                "the formula names {}, which is no table of this workbook.",
                excerpt(self.text(0))
            ));
        };
        self.copy();
        let brackets = match self.text(0).strip_prefix("[@") {
            Some("]") => "[#This Row]".into(),
            Some(rest) if rest.starts_with('[') => format!("[[#This Row],{rest}"),
            Some(rest) => format!("[[#This Row],[{rest}]"),
            None => self.text(0).to_owned(),
        };
        let inside = &brackets[1..brackets.len() - 1];
        let is_nested = inside.starts_with('[');
        for (token, text) in tokens(if is_nested { inside } else { &brackets }) {
            let is_known = |name: &str| {
                let unescaped = name.replace("''", "\0").replace('\'', "").replace('\0', "'");
                name.is_empty() || ROW_SPECIFIERS.contains(&name) || table.columns.contains(&unescaped)
            };
            match token {
                Token::Symbol(',' | ':') | Token::Space => {}
                Token::Brackets if is_known(&text[1..text.len() - 1].to_lowercase()) => {}
                _ => {
                    return refuse(format!(
                        "the table {} has no column {}.",
                        excerpt(&table.name),
                        excerpt(text)
                    ));
                }
            }
        }
        self.write(&brackets);
        let lower = brackets.to_lowercase();
        Ok(!["[#this row]", "[#totals]", "[#headers]"].iter().any(|one_row| lower.contains(one_row)))
    }

    pub(super) fn call(&mut self) -> Outcome<bool> {
        let name = functions::bare(self.text(0));
        if functions::is_unsafe(&name) {
            return reaches_out(&name);
        }
        if name.ends_with("HYPERLINK") {
            let is_fixed =
                self.peek(2) == Some(Token::Text) && matches!(self.peek(3), Some(Token::Symbol(',' | ')')));
            let target = self.text(2).to_lowercase();
            if !is_fixed
                || !["\"https://", "\"http://", "\"mailto:", "\"#"]
                    .iter()
                    .any(|start| target.starts_with(start))
            {
                return reaches_out("HYPERLINK to anything but one fixed web, mail or # address");
            }
        }
        let is_variable = self.variables.contains(&name) && !name.starts_with("_XLPM.");
        let stored = match functions::stored(&name) {
            _ if is_variable => format!("_xlpm.{}", self.text(0)),
            stored if stored == name && self.text(0).starts_with('_') => self.text(0).into(),
            stored => stored,
        };
        self.write(&stored);
        self.enter(&name)?;
        let (mut count, mut has_range) = (0, false);
        while count > 0 || self.peek(0) != Some(Token::Symbol(')')) {
            count += 1;
            if !matches!(self.peek(0), Some(Token::Symbol(',' | ')'))) {
                has_range |= self.expression()?;
            }
            if !self.accept(",") {
                break;
            }
        }
        self.expect(")")?;
        self.calls.pop();
        let (least, most) = functions::argument_counts(&name);
        if !(least..=most).contains(&count) {
            let wanted = if least == most { least.to_string() } else { format!("{least} to {most}") };
            return refuse(format!(
                "the formula is malformed: {name} takes {wanted} arguments, and has {count}."
            ));
        }
        let is_many = functions::gives_array(&name) || (has_range && functions::takes_single_values(&name));
        self.formula.is_array |= is_many;
        Ok(is_many)
    }
}
