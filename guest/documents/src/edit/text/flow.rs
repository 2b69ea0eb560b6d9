//! A part's text as one string, and the element that each piece of it comes from.
//!
//! Characters that XML cannot hold stand for the structure, so no text can be mistaken for it. Pictures and note
//! marks have no character: a match passes over them, and they stay.

use std::ops::Range;

use crate::edit::tree::Node;

/// Ends a paragraph that can be joined to the next one.
pub const PARAGRAPH: char = '\x1D';
/// Ends a paragraph that cannot be joined: it holds only an object, or a table, a section break or nothing follows.
pub const EDGE: char = '\x1E';
/// Starts a table row, and ends each of its cells.
pub const CELL: char = '\x1F';
/// Lies between texts that have nothing to do with each other, such as two notes.
pub const GAP: char = '\0';
/// In an edit, where Markdown started or ended emphasis. Comparing these keeps new words on their side of it.
pub const EMPHASIS: char = '\x1C';
/// The same for raised, lowered, struck-out and hidden text, where the wrong side would change the meaning.
pub const NOTATION: char = '\x1B';
pub const INLINE: [char; 2] = [EMPHASIS, NOTATION];
pub const MARKS: [char; 4] = [PARAGRAPH, EDGE, CELL, GAP];

#[derive(Default)]
pub struct Flow {
    pub text: String,
    /// They cover the text, and none is empty.
    pub pieces: Vec<Piece>,
    pub paragraphs: Vec<Paragraph>,
}

pub struct Piece {
    pub start: usize,
    pub node: usize,
    pub paragraph: usize,
    pub kind: Kind,
    pub lock: Option<Lock>,
    /// Whether a picture, a note's mark or the like comes just before it.
    pub follows_object: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Text,
    /// An element for one character, such as a tab.
    Character,
    /// The end of a paragraph.
    Mark,
    /// A [`CELL`] or [`GAP`] that ends no paragraph.
    Border,
}

pub struct Paragraph {
    pub node: usize,
    /// Its text. Its mark is at the end of the range.
    pub range: Range<usize>,
    pub role: Role,
    /// The lock at its start.
    pub lock: Option<Lock>,
    pub has_object: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Body,
    Item,
    /// A title has level 0.
    Heading(usize),
}

/// Why text cannot be changed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lock {
    Field,
    /// A field that repeats other text of the document, such as a table of contents.
    Reference,
    Locked,
    Bound,
    Choice,
}

impl Flow {
    /// The index of the piece that holds the offset `at`.
    pub fn index(&self, at: usize) -> usize {
        self.pieces.partition_point(|piece| piece.start <= at).saturating_sub(1)
    }

    pub fn piece(&self, at: usize) -> &Piece {
        &self.pieces[self.index(at)]
    }

    pub fn range(&self, index: usize) -> Range<usize> {
        self.pieces[index].start..self.pieces.get(index + 1).map_or(self.text.len(), |next| next.start)
    }

    /// The indexes of the pieces that `range` touches.
    pub fn within(&self, range: &Range<usize>) -> Range<usize> {
        if range.is_empty() { 0..0 } else { self.index(range.start)..self.index(range.end - 1) + 1 }
    }

    pub fn paragraph(&self, at: usize) -> Option<&Paragraph> {
        self.paragraphs.get(self.piece(at).paragraph)
    }

    pub fn last_of_body(&self, root: Node<'_>) -> Option<&Paragraph> {
        self.paragraphs.iter().rfind(|last| root.at(last.node).parent().is_some_and(|it| it.name() == "body"))
    }

    pub fn starts_paragraph(&self, at: usize) -> bool {
        self.paragraph(at).is_some_and(|paragraph| paragraph.range.start == at)
    }

    pub fn ends_paragraph(&self, at: usize) -> bool {
        self.paragraph(at).is_some_and(|paragraph| paragraph.range.end == at)
    }
}

impl Role {
    /// The role that the properties of a paragraph or style give.
    pub fn set_by(properties: Node<'_>) -> Option<Self> {
        let value = |parent: Node<'_>, name| parent.child(name)?.number::<usize>("val");
        match value(properties, "outlineLvl") {
            Some(level @ 0..9) => Some(Self::Heading(level + 1)),
            _ => Some(if value(properties.child("numPr")?, "numId") == Some(0) {
                Self::Body
            } else {
                Self::Item
            }),
        }
    }
}

impl Lock {
    /// Completes "the text is ".
    pub fn reason(self) -> &'static str {
        match self {
            Self::Field | Self::Reference => {
                "inside a field, such as a date, a page number or a table of contents, which the program fills in"
            }
            Self::Locked => "in a locked content control",
            Self::Bound => "in a content control that is bound to data, from which Word would restore it",
            Self::Choice => "in a content control for a choice, a date or a check box",
        }
    }
}

/// Text of a flow as results show it.
pub fn shown(text: &str) -> String {
    let paragraphs: Vec<_> = text.split([PARAGRAPH, EDGE, GAP]).filter(|text| !text.is_empty()).collect();
    paragraphs.join("\n\n").replace(CELL, " | ")
}

/// Scripts that are written without spaces have no words here, so each character stands alone.
pub fn is_in_word(character: char) -> bool {
    match character {
        '\u{AD}' | '\u{300}'..='\u{36F}' => true,
        '\u{2E80}'..='\u{9FFF}' => false,
        _ => character.is_alphanumeric(),
    }
}

pub fn is_space(character: char) -> bool {
    character.is_whitespace() || matches!(character, PARAGRAPH | EDGE)
}
