//! The text of one paragraph. Word splits text into runs anywhere, so equal formats are joined.

use std::mem::take;

use crate::read::conversion::Purpose;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Format {
    pub bold: bool,
    pub italic: bool,
    pub strike: bool,
    pub code: bool,
    /// Without a mark, 10 to the power of 3 would read as 103.
    pub raised: bool,
}

pub struct Line {
    purpose: Purpose,
    done: String,
    pending: String,
    format: Format,
}

impl Line {
    pub fn new(purpose: Purpose) -> Self {
        Self { purpose, done: String::new(), pending: String::new(), format: Format::default() }
    }

    pub fn push(&mut self, text: &str, mut format: Format) {
        if self.purpose == Purpose::Searching {
            format = Format { raised: format.raised, ..Format::default() };
        }
        if format != self.format {
            self.flush();
            self.format = format;
        }
        self.pending += text;
    }

    pub fn finish(mut self) -> String {
        self.flush();
        self.done
    }

    fn flush(&mut self) {
        let text = take(&mut self.pending);
        // Markdown's marks have no effect beside a space.
        let (leading, rest) = text.split_at(text.len() - text.trim_start().len());
        let (words, trailing) = rest.split_at(rest.trim_end().len());
        let Format { bold, italic, strike, code, raised } = self.format;
        let marks = [
            (raised, "<sup>", "</sup>"),
            (strike, "~~", "~~"),
            (bold, "**", "**"),
            (italic, "*", "*"),
            if code && words.contains('`') { (true, "`` ", " ``") } else { (code, "`", "`") },
        ];
        let marks = marks.iter().filter(|(set, ..)| *set && !words.is_empty());
        self.done += leading;
        self.done.extend(marks.clone().map(|(_, open, _)| *open));
        self.done += words;
        self.done.extend(marks.rev().map(|(.., close)| *close));
        self.done += trailing;
    }
}
