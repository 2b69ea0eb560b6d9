//! One page of a result, and the room that it may take.

use serde::Serialize;
use serde_json::Value;

/// How much more content fits.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    pub bytes: usize,
    pub chars: Option<usize>,
    /// These are bytes as a JSON string has them.
    pub(crate) escaped: Option<usize>,
    pub(crate) lines: Option<usize>,
}

#[derive(Debug, Default)]
pub struct Page {
    pub content: String,
    /// A remark that is not part of the content, such as what was skipped. One line.
    pub note: Option<String>,
    pub attachments: Vec<Attachment>,
    pub(crate) cut: Option<Cut>,
}

#[derive(Debug)]
pub struct Attachment {
    pub media_type: String,
    pub bytes: Vec<u8>,
}

#[derive(Debug)]
pub(crate) struct Cut {
    pub shown: String,
    pub position: Value,
}

impl Room {
    pub fn of_bytes(bytes: usize) -> Self {
        Self { bytes, chars: None, escaped: None, lines: None }
    }

    /// The longest start of `text` that fits. No character is split.
    pub fn fitting(self, text: &str) -> &str {
        let text = &text[..text.floor_char_boundary(self.bytes)];
        let past_chars =
            self.chars.filter(|chars| *chars < text.len()).and_then(|chars| text.char_indices().nth(chars));
        let mut text = past_chars.map_or(text, |(end, _)| &text[..end]);
        if let Some(lines) = self.lines {
            text = &text[..text.split_inclusive('\n').take(lines).map(str::len).sum()];
        }
        if let Some(most) = self.escaped {
            let mut used = 0;
            let past = text.bytes().position(|byte| {
                used += escaped_width(byte);
                used > most
            });
            text = &text[..text.floor_char_boundary(past.unwrap_or(text.len()))];
        }
        text
    }

    /// Like [`Self::fitting`], but at least one character, so that paging always advances.
    pub fn fitting_some(self, text: &str) -> &str {
        match self.fitting(text) {
            "" => &text[..text.ceil_char_boundary(1)],
            some => some,
        }
    }

    /// How many characters fit if they are ASCII, in one line, and need no escape.
    pub fn plain_characters(self) -> usize {
        [self.chars, self.escaped].into_iter().flatten().fold(self.bytes, usize::min)
    }

    /// Accounts for `text` having been added to the page.
    pub fn spend(&mut self, text: &str) {
        self.bytes = self.bytes.saturating_sub(text.len());
        self.chars = self.chars.map(|chars| chars.saturating_sub(text.chars().count()));
        self.escaped = self.escaped.map(|bytes| bytes.saturating_sub(escaped_length(text)));
        self.lines = self.lines.map(|lines| lines.saturating_sub(text.matches('\n').count()));
    }
}

impl Page {
    pub fn new(content: impl Into<String>) -> Self {
        Self { content: content.into(), ..Self::default() }
    }

    #[must_use]
    pub fn with_note(self, note: Option<String>) -> Self {
        Self { note, ..self }
    }

    /// Marks the page as cut. `shown` completes "Showed …", and the next page's run gets `position`.
    #[must_use]
    pub fn cut(self, shown: String, position: &impl Serialize) -> Self {
        let position = serde_json::to_value(position).expect("positions are plain data");
        Self { cut: Some(Cut { shown, position }), ..self }
    }
}

/// Joins the remarks that there are into one.
pub fn remarks(all: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    all.into_iter().flatten().reduce(|remarks, remark| remarks + " " + &remark)
}

/// Some clients measure a result after they have put it into JSON.
pub(crate) fn escaped_length(text: &str) -> usize {
    text.bytes().map(escaped_width).sum()
}

fn escaped_width(byte: u8) -> usize {
    match byte {
        b'"' | b'\\' | b'\n' | b'\r' | b'\t' => 2,
        ..b' ' => 6,
        _ => 1,
    }
}
