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
    pub lowered: bool,
    /// Someone who looks at the document does not see it.
    pub hidden: bool,
}

impl Format {
    /// For a mark that stands among text of this format, such as a link's bracket.
    pub fn for_marks(self) -> Self {
        Self { hidden: self.hidden, ..Self::default() }
    }
}

pub struct Line {
    purpose: Purpose,
    done: String,
    pending: String,
    format: Format,
    /// Whether `done` ends within the mark for hidden text, which spans changes of emphasis.
    is_hiding: bool,
}

/// What stands for a picture or another object, such as `[image: A red door]`.
pub fn placeholder(kind: &str, description: &str) -> String {
    let mut text = format!("[{kind}");
    for (index, word) in description.split_whitespace().enumerate() {
        text.extend([if index == 0 { ": " } else { " " }, word]);
    }
    text + "]"
}

impl Line {
    pub fn new(purpose: Purpose) -> Self {
        Self {
            purpose,
            done: String::new(),
            pending: String::new(),
            format: Format::default(),
            is_hiding: false,
        }
    }

    pub fn push(&mut self, text: &str, mut format: Format) {
        if self.purpose == Purpose::Searching {
            format = Format { raised: format.raised, ..format.for_marks() };
        }
        if format != self.format {
            self.flush();
            self.format = format;
        }
        self.pending += text;
    }

    pub fn finish(mut self) -> String {
        self.flush();
        self.end_hiding();
        self.done
    }

    fn end_hiding(&mut self) {
        if take(&mut self.is_hiding) {
            self.done.insert(self.done.trim_end().len(), ']');
        }
    }

    fn flush(&mut self) {
        let text = take(&mut self.pending);
        // Markdown's marks have no effect beside a space.
        let (leading, rest) = text.split_at(text.len() - text.trim_start().len());
        let (words, trailing) = rest.split_at(rest.trim_end().len());
        let Format { bold, italic, strike, code, raised, lowered, hidden } = self.format;
        let marks = [
            (raised, "<sup>", "</sup>"),
            (lowered, "<sub>", "</sub>"),
            (strike, "~~", "~~"),
            (bold, "**", "**"),
            (italic, "*", "*"),
            if code && words.contains('`') { (true, "`` ", " ``") } else { (code, "`", "`") },
        ];
        let marks = marks.iter().filter(|(set, ..)| *set && !words.is_empty());
        self.done += leading;
        if !words.is_empty() && !hidden {
            self.end_hiding();
        } else if !words.is_empty() && !self.is_hiding {
            self.done += "[hidden: ";
            self.is_hiding = true;
        }
        self.done.extend(marks.clone().map(|(_, open, _)| *open));
        self.done += words;
        self.done.extend(marks.rev().map(|(.., close)| *close));
        self.done += trailing;
    }
}
