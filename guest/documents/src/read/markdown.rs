//! Markdown output that cannot outgrow [`limits::TEXT`].

use super::limits;
use super::problem::Outcome;

#[derive(Default)]
pub struct Markdown(String);

impl Markdown {
    pub fn push(&mut self, text: &str) -> Outcome<()> {
        limits::TEXT.check(self.0.len() + text.len())?;
        self.0.push_str(text);
        Ok(())
    }

    /// Starts a new line, unless nothing has been written.
    pub fn line(&mut self, text: &str) -> Outcome<()> {
        self.push(if self.0.is_empty() { "" } else { "\n" })?;
        self.push(text)
    }

    /// Starts a new block, after an empty line.
    pub fn block(&mut self, text: &str) -> Outcome<()> {
        self.line("")?;
        self.line(text)
    }

    pub fn heading(&mut self, level: usize, text: &str) -> Outcome<()> {
        self.block(&format!("{} {}", "#".repeat(level.clamp(1, 6)), text.trim().replace('\n', " ")))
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

    pub fn finish(mut self) -> Outcome<String> {
        self.line("")?;
        Ok(self.0)
    }
}
