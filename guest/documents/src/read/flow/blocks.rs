//! Sets paragraphs and tables as Markdown blocks, or as plain lines where blocks cannot go.

use std::mem::take;

use serde::{Deserialize, Serialize};

use crate::read::conversion::Conversion;
use crate::read::markdown::Markdown;
use crate::read::problem::Outcome;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Heading(usize),
    Quote,
    Code,
    Text,
}

pub enum Marker {
    Bullet,
    /// Such as `3.` or `(a)`. Empty for a paragraph that continues an item.
    Label(String),
}

pub struct Paragraph {
    pub text: String,
    pub role: Role,
    pub marker: Option<Marker>,
    pub level: usize,
}

pub trait Sink {
    fn paragraph(&mut self, paragraph: Paragraph) -> Outcome<()>;
    fn table(&mut self, rows: &[Vec<String>]) -> Outcome<()>;
}

/// The body of a document.
pub struct Blocks<'a, 'b> {
    pub conversion: &'a mut Conversion<'b>,
    /// The lines of a code block that has not ended.
    code: String,
    /// The deepest level that the next item can have, or zero outside a list.
    list_depth: usize,
}

/// What a bookmark keeps of [`Blocks`].
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub struct BlocksState(usize);

/// A table cell, a note or a text box.
#[derive(Default)]
pub struct Lines(pub Markdown);

impl<'a, 'b> Blocks<'a, 'b> {
    pub fn new(conversion: &'a mut Conversion<'b>, BlocksState(list_depth): BlocksState) -> Self {
        Self { conversion, code: String::new(), list_depth }
    }

    /// Offers a bookmark as [`Conversion::bookmark`] does, unless a code block is under way.
    pub fn bookmark<State: Serialize>(&mut self, state: impl FnOnce(BlocksState) -> State) -> Outcome<()> {
        if !self.code.is_empty() {
            return Ok(());
        }
        self.conversion.bookmark(|| state(BlocksState(self.list_depth)))
    }

    pub fn finish(mut self) -> Outcome<()> {
        self.end_code()
    }

    fn end_code(&mut self) -> Outcome<()> {
        let code = take(&mut self.code);
        if code.trim().is_empty() {
            return Ok(());
        }
        self.list_depth = 0;
        self.conversion.output.code("", &code)
    }

    fn item(&mut self, marker: &Marker, level: usize, text: &str) -> Outcome<()> {
        // An item that is indented further than this would be read as code.
        let level = level.min(self.list_depth);
        let marker = match marker {
            Marker::Bullet => "-".into(),
            Marker::Label(label) if label.is_empty() => "   ".into(),
            Marker::Label(label) if is_markdown_number(label) => label.clone(),
            Marker::Label(label) => format!("- {label}"),
        };
        let line = format!("{}{marker} {text}", "    ".repeat(level));
        let starts_list = self.list_depth == 0;
        self.list_depth = level + 1;
        if starts_list {
            self.conversion.output.block(line.trim_start())
        } else {
            self.conversion.output.line(&line)
        }
    }
}

impl Sink for Blocks<'_, '_> {
    fn paragraph(&mut self, Paragraph { text, role, marker, level }: Paragraph) -> Outcome<()> {
        if role == Role::Code {
            self.code.extend([&text, "\n"]);
            return Ok(());
        }
        self.end_code()?;
        let text = text.trim();
        match (role, &marker) {
            _ if text.is_empty() => return Ok(()),
            (Role::Heading(level), Some(Marker::Label(label))) => {
                self.conversion.output.heading(level, &format!("{label} {text}"))?;
            }
            (Role::Heading(level), _) => self.conversion.output.heading(level, text)?,
            (_, Some(marker)) => return self.item(marker, level, text),
            (Role::Quote, None) => {
                self.conversion.output.block(&format!("> {}", text.replace('\n', "\n> ")))?
            }
            (_, None) => self.conversion.output.block(text)?,
        }
        self.list_depth = 0;
        Ok(())
    }

    fn table(&mut self, rows: &[Vec<String>]) -> Outcome<()> {
        self.end_code()?;
        self.list_depth = 0;
        let Some((header, rest)) = rows.split_first() else { return Ok(()) };
        self.conversion.output.table(header, rows.iter().map(Vec::len).max().unwrap_or(0))?;
        rest.iter().try_for_each(|row| self.conversion.output.row(row))
    }
}

impl Sink for Lines {
    fn paragraph(&mut self, Paragraph { text, marker, .. }: Paragraph) -> Outcome<()> {
        match (text.trim(), marker) {
            ("", _) => Ok(()),
            (text, None) => self.0.line(text),
            (text, Some(Marker::Bullet)) => self.0.line(&format!("- {text}")),
            (text, Some(Marker::Label(label))) => self.0.line(format!("{label} {text}").trim_start()),
        }
    }

    fn table(&mut self, rows: &[Vec<String>]) -> Outcome<()> {
        rows.iter().try_for_each(|row| self.0.line(&row.join("; ")))
    }
}

fn is_markdown_number(label: &str) -> bool {
    label.strip_suffix(['.', ')']).is_some_and(|digits| digits.parse::<u32>().is_ok())
}
