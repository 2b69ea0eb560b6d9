//! The comments and drawn objects of a sheet. They are all listed, and only those on the page are decoded.

use std::collections::BTreeMap;

use super::records::{Charset, Fields, Record, Records, kind};
use crate::read::limits;
use crate::read::problem::Outcome;
use crate::read::sheets::model::{Note, VisitNote, address};

/// The kinds of drawn object.
const CHART: u16 = 0x05;
const TEXT_BOX: u16 = 0x06;
const PICTURE: u16 = 0x08;
const COMMENT_BOX: u16 = 0x19;
/// The bytes of an object's record before its kind, and of a text's record before its length.
const BEFORE_KIND: usize = 4;
const BEFORE_LENGTH: usize = 10;
/// In Excel 95, a comment for this row goes on with the comment before it.
const SAME_COMMENT: u16 = 0xFFFF;

/// Each holds the offsets of its records.
#[derive(Default)]
struct Listing {
    comments: Vec<usize>,
    /// By the id of the box.
    comment_texts: BTreeMap<u16, usize>,
    drawings: Vec<Drawing>,
}

enum Drawing {
    Text {
        offset: usize,
    },
    Picture,
    Chart,
    /// Its text is not read.
    OldTextBox,
}

pub fn walk(records: Records<'_>, charset: Charset, from: usize, visit: VisitNote<'_, usize>) -> Outcome<()> {
    let listing = Listing::of(records, charset)?;
    let fields_at = |offset| Record::at(records.stream, offset).map(|record| record.fields);
    for (index, &offset) in listing.comments.iter().enumerate().skip(from) {
        let mut fields = fields_at(offset)?;
        let (row, column) = (u32::from(fields.u16()?), u32::from(fields.u16()?));
        let (author, text) = if let Charset::Unicode = charset {
            let (_flags, id) = (fields.u16()?, fields.u16()?);
            let text = listing.comment_texts.get(&id).map(|offset| box_text(fields_at(*offset)?));
            (fields.string(charset)?, text.transpose()?.unwrap_or_default())
        } else {
            (String::new(), old_comment(fields, charset)?)
        };
        visit(
            Note::Comment { cell: address(column + 1, row + 1), author, text, is_reply: false },
            Some(index),
        )?;
    }
    let drawings = (listing.comments.len()..).zip(&listing.drawings);
    for (index, drawing) in drawings.filter(|(index, _)| *index >= from) {
        let note = match *drawing {
            Drawing::Text { offset } => Note::TextBox(box_text(fields_at(offset)?)?),
            Drawing::Picture => Note::Image { description: String::new() },
            Drawing::Chart => Note::Chart,
            Drawing::OldTextBox => Note::Object,
        };
        visit(note, Some(index))?;
    }
    Ok(())
}

impl Listing {
    fn of(mut records: Records<'_>, charset: Charset) -> Outcome<Self> {
        let mut listing = Self::default();
        // A text belongs to the object before it.
        let mut comment_box = None;
        while let Some(Record { kind, offset, mut fields }) = records.next()? {
            match kind {
                kind::NOTE if fields.u16()? != SAME_COMMENT => listing.comments.push(offset),
                kind::OBJ => {
                    fields.skip(BEFORE_KIND)?;
                    let (object, id) = (fields.u16()?, fields.u16()?);
                    comment_box = (object == COMMENT_BOX).then_some(id);
                    listing.drawings.extend(match (object, charset) {
                        (CHART, _) => Some(Drawing::Chart),
                        (PICTURE, _) => Some(Drawing::Picture),
                        (TEXT_BOX, Charset::CodePage(_)) => Some(Drawing::OldTextBox),
                        _ => None,
                    });
                }
                kind::TXO => match comment_box.take() {
                    Some(id) => _ = listing.comment_texts.insert(id, offset),
                    None => listing.drawings.push(Drawing::Text { offset }),
                },
                _ => {}
            }
            limits::CELLS.check(listing.comments.len() + listing.drawings.len())?;
        }
        Ok(listing)
    }
}

/// The characters come in the records after the one that gives their count.
fn box_text(mut fields: Fields<'_>) -> Outcome<String> {
    fields.skip(BEFORE_LENGTH)?;
    let length = fields.u16()?;
    fields.skip(fields.left())?;
    fields.string_of(length.into(), Charset::Unicode)
}

/// Excel 95 keeps the text in the comment's own record, and in further ones if it is long.
fn old_comment(mut fields: Fields<'_>, charset: Charset) -> Outcome<String> {
    let mut text = String::new();
    loop {
        let length = usize::from(fields.u16()?).min(fields.left());
        text += &fields.string_of(length, charset)?;
        limits::XML_TOKEN.check(text.len())?;
        let next = Record::at(fields.stream, fields.unread.end)?;
        fields = next.fields;
        if next.kind != kind::NOTE || fields.u16()? != SAME_COMMENT {
            return Ok(text);
        }
        let _column = fields.u16()?;
    }
}
