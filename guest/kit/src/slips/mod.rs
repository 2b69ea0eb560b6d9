//! A model's slips: text that it sends, and that nobody meant to be in the file.
//!
//! A write is judged by what it changes, so a file can always be written back as it is. A false alarm costs the
//! model a turn, and teaches it to set `as_is` every time, so each judgement needs two signs that agree.

mod echo;
mod escapes;
mod formats;
mod placeholder;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use crate::{Error, Result, excerpt};

/// What a file holds now.
#[derive(Clone, Copy)]
pub enum Old<'a> {
    /// It is empty if there is no such file.
    Text(&'a str),
    /// A file of a known binary format, such as "a Word document (DOCX)".
    Binary(&'a str),
}

struct Slip<'a> {
    line: &'a str,
    /// What the line looks like, and what to send instead. It completes a sentence about the line.
    why: String,
}

/// What a write does to the lines of a file, wherever they are. Blank lines and indentation do not count.
struct Change<'a> {
    /// What follows the last dot of the file's name, in lower case.
    ending: &'a str,
    old: &'a str,
    new: &'a str,
    /// Each with its number in the new text.
    added: Vec<(usize, &'a str)>,
    /// How often each line goes, without the space around it.
    lost: HashMap<&'a str, usize>,
}

/// Refuses to make `new` the text of the file at `path`, if that looks like a slip.
pub fn judge(path: &str, old: Old<'_>, new: &str) -> Result<()> {
    let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
    let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
    let by_lines = || {
        let change = Change::new(ending, if let Old::Text(text) = old { text } else { "" }, new);
        echo::find(&change, &name).or_else(|| escapes::find(&change)).or_else(|| placeholder::find(&change))
    };
    let Some(Slip { line, why }) = formats::find(ending, old, new).or_else(by_lines) else { return Ok(()) };
    Err(Error::invalid(format!(
        "the line {} {why} If it is meant as it is, set `as_is`.",
        excerpt(line.trim_end())
    )))
}

impl<'a> Change<'a> {
    fn new(ending: &'a str, old: &'a str, new: &'a str) -> Self {
        let [mut old_lines, mut new_lines] = [old, new].map(str::lines);
        // Most writes change a small part, and the lines around it need not be hashed.
        let same_start = old_lines.clone().zip(new_lines.clone()).take_while(|(old, new)| old == new).count();
        if let Some(last) = same_start.checked_sub(1) {
            old_lines.nth(last);
            new_lines.nth(last);
        }
        while old_lines.clone().next_back().is_some_and(|old| Some(old) == new_lines.clone().next_back()) {
            old_lines.next_back();
            new_lines.next_back();
        }

        let mut lost = HashMap::new();
        for line in old_lines.map(str::trim).filter(|line| !line.is_empty()) {
            *lost.entry(line).or_insert(0_usize) += 1;
        }
        let mut is_kept =
            |line: &str| lost.get_mut(line).filter(|left| **left > 0).map(|left| *left -= 1).is_some();
        let is_added = |(_, line): &(usize, &str)| !line.trim().is_empty() && !is_kept(line.trim());
        let added = (same_start + 1..).zip(new_lines).filter(is_added).collect();
        lost.retain(|_, count| *count > 0);
        Self { ending, old, new, added, lost }
    }

    fn added_lines(&self) -> impl Iterator<Item = &'a str> + Clone {
        self.added.iter().map(|(_, line)| *line)
    }

    fn is_last(&self, line: &str) -> bool {
        self.new.trim_end().ends_with(line.trim_end())
    }
}
