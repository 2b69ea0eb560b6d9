//! Sets footnotes and the references to them. A definition is converted where it stands, into markup of its own.

use std::collections::BTreeMap;
use std::mem::take;

use super::Body;
use crate::report::markup::number_field;
use crate::report::notes::Position;
use crate::report::relations::Relations;

const MARK_FORMAT: &str = r#"<w:rPr><w:rStyle w:val="FootnoteReference"/></w:rPr>"#;

#[derive(Default)]
pub struct Footnotes {
    pub relations: Relations,
    /// The size of the markup that is held here.
    pub size: usize,
    /// By their numbers. LibreOffice matches notes with references by their order, and not by their ids.
    finished: BTreeMap<usize, String>,
    /// For each definition that is being read, the number of its note. One without stays in the text.
    definitions: Vec<Option<usize>>,
    /// What each note that is being read has interrupted.
    interrupted: Vec<Interrupted>,
}

struct Interrupted {
    xml: String,
    lists: Vec<usize>,
    quotes: usize,
    marker_due: bool,
}

impl Footnotes {
    pub fn is_empty(&self) -> bool {
        self.finished.is_empty()
    }

    /// Whether what is being read goes into a footnote.
    pub fn is_open(&self) -> bool {
        !self.interrupted.is_empty()
    }

    pub fn markup(&self) -> String {
        let mut xml = String::from(include_str!("../parts/separators.xml"));
        for (number, content) in &self.finished {
            xml += &format!(r#"<w:footnote w:id="{number}">{content}</w:footnote>"#);
        }
        xml
    }
}

impl Body<'_> {
    pub(super) fn add_reference(&mut self, label: &str, position: Position) {
        let Some(note) = self.notes.referred_to(label, position) else {
            return self.add_text(&format!("[^{label}]"));
        };
        // The marks of notes 1 and 2 would read as 12.
        if self.paragraph.ends_with_note_mark() {
            self.paragraph.add_note_mark(&format!("<w:r>{MARK_FORMAT}<w:t>,</w:t></w:r>"));
        }
        let (number, name) = (note.number, format!("_Ref{:09}", note.number));
        let mark = if note.first_reference == position {
            let [start, end] = self.bookmark_ends(&name);
            format!(r#"{start}<w:r>{MARK_FORMAT}<w:footnoteReference w:id="{number}"/></w:r>{end}"#)
        } else {
            // A note has one reference in Word. Any other is a field that shows its number.
            number_field(&format!(r"NOTEREF {name} \f \h"), number, MARK_FORMAT)
        };
        self.paragraph.add_note_mark(&mark);
    }

    pub(super) fn start_definition(&mut self, label: &str, position: Position) {
        self.end_paragraph();
        let number = self.notes.defined_at(position).map(|note| note.number);
        self.footnotes.definitions.push(number);
        if number.is_none() {
            return self.add_text(&format!("[^{label}]: "));
        }
        self.footnotes.size += self.xml.len();
        self.footnotes.interrupted.push(Interrupted {
            xml: take(&mut self.xml),
            lists: take(&mut self.lists.open),
            quotes: take(&mut self.quotes),
            marker_due: take(&mut self.marker_due),
        });
        self.paragraph.add_markup(&format!("<w:r>{MARK_FORMAT}<w:footnoteRef/></w:r>"));
        self.add_text(" ");
    }

    pub(super) fn end_definition(&mut self) {
        self.end_paragraph();
        let Some(number) = self.footnotes.definitions.pop().flatten() else { return };
        let Some(outer) = self.footnotes.interrupted.pop() else { return };
        self.footnotes.size += self.xml.len();
        self.footnotes.size -= outer.xml.len();
        self.footnotes.finished.insert(number, take(&mut self.xml));
        self.xml = outer.xml;
        self.lists.open = outer.lists;
        self.quotes = outer.quotes;
        self.marker_due = outer.marker_due;
    }
}
