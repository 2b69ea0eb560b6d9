//! Markdown output that cannot outgrow [`limits::TEXT`].

use std::mem::take;
use std::ops::Range;

use super::limits;
use super::problem::Outcome;

/// An outline shows far fewer, and a document could consist of nothing else.
const MAX_HEADINGS: usize = 20_000;

#[derive(Default)]
pub struct Markdown {
    text: String,
    /// Whether there is text before this, on an earlier page.
    is_continued: bool,
    headings: Vec<Heading>,
}

#[derive(Debug)]
pub struct Heading {
    pub level: usize,
    pub title: Range<usize>,
}

impl Markdown {
    pub fn continued() -> Self {
        Self { is_continued: true, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.text.len()
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn push(&mut self, text: &str) -> Outcome<()> {
        limits::TEXT.check(self.text.len() + text.len())?;
        self.text.push_str(text);
        Ok(())
    }

    /// Starts a new line, unless nothing has been written.
    pub fn line(&mut self, text: &str) -> Outcome<()> {
        self.push(if self.text.is_empty() && !self.is_continued { "" } else { "\n" })?;
        self.push(text)
    }

    /// Starts a new block, after an empty line.
    pub fn block(&mut self, text: &str) -> Outcome<()> {
        self.line("")?;
        self.line(text)
    }

    pub fn heading(&mut self, level: usize, text: &str) -> Outcome<()> {
        self.block(&"#".repeat(level.clamp(1, 6)))?;
        self.push(" ")?;
        let start = self.len();
        self.push(&text.trim().replace(['\n', '\r'], " "))?;
        if self.headings.len() < MAX_HEADINGS {
            self.headings.push(Heading { level, title: start..self.len() });
        }
        Ok(())
    }

    /// Writes `code` as a fenced block. `language` is one word, or empty.
    pub fn code(&mut self, language: &str, code: &str) -> Outcome<()> {
        let longest_run = code.split(|character| character != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest_run.max(2) + 1);
        self.block(&format!("{fence}{language}"))?;
        self.line(code.strip_suffix('\n').unwrap_or(code))?;
        self.line(&fence)
    }

    /// Starts a table with its header row. Other rows may be shorter than `columns`.
    pub fn table(&mut self, header: &[impl AsRef<str>], columns: usize) -> Outcome<()> {
        self.line("")?;
        self.row(header)?;
        self.push(&"  |".repeat(columns.saturating_sub(header.len())))?;
        self.line(&format!("|{}", " --- |".repeat(columns)))
    }

    pub fn row(&mut self, cells: &[impl AsRef<str>]) -> Outcome<()> {
        self.line("|")?;
        for cell in cells {
            self.push(" ")?;
            self.push_cell(cell.as_ref().trim())?;
            self.push(" |")?;
        }
        Ok(())
    }

    fn push_cell(&mut self, mut text: &str) -> Outcome<()> {
        while let Some(at) = text.find(['|', '\n', '\r']) {
            self.push(&text[..at])?;
            self.push(match &text.as_bytes()[at..] {
                [b'|', ..] => "\\|",
                [b'\r', b'\n', ..] => "",
                _ => "<br>",
            })?;
            text = &text[at + 1..];
        }
        self.push(text)
    }

    pub fn take_headings(&mut self) -> Vec<Heading> {
        take(&mut self.headings)
    }

    /// Ends the last line.
    pub fn finish(mut self) -> Outcome<String> {
        self.line("")?;
        Ok(self.text)
    }

    pub fn into_string(self) -> String {
        self.text
    }
}
