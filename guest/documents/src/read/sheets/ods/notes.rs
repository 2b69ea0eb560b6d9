//! The comments and shapes of a sheet. They lie within cells, or in a list before the rows.

use super::cell::{add_paragraph, is_cell};
use super::column_count;
use crate::read::problem::Outcome;
use crate::read::sheets::model::{Note, address};
use crate::read::sheets::style::RichText;
use crate::read::xml::{Element, Xml};

pub const COMMENT: &str = "annotation";
/// The shapes that can hold text, an image or a chart.
const SHAPES: [&str; 12] = [
    "frame",
    "custom-shape",
    "rect",
    "ellipse",
    "circle",
    "caption",
    "line",
    "connector",
    "path",
    "polygon",
    "polyline",
    "regular-polygon",
];

type Visit<'a> = &'a mut dyn FnMut(Note) -> Outcome<()>;

pub fn is_note(name: &[u8]) -> bool {
    name == COMMENT.as_bytes() || SHAPES.iter().any(|shape| shape.as_bytes() == name)
}

/// Visits `element` if it is a shape, and all notes within it if it is the row with this number.
pub fn walk(xml: &mut Xml<'_>, element: &Element<'_>, row: u32, visit: Visit<'_>) -> Outcome<()> {
    if SHAPES.contains(&element.name()) {
        return visit(shape(xml, element)?);
    }
    if element.name() != "table-row" {
        return Ok(());
    }
    let mut column = 1_u32;
    while let Some(cell) = xml.child(element)? {
        while let Some(inner) = xml.descendant(&cell)? {
            if inner.name() == COMMENT {
                visit(comment(xml, &inner, address(column, row))?)?;
            } else if SHAPES.contains(&inner.name()) {
                visit(shape(xml, &inner)?)?;
            }
        }
        if is_cell(&cell) {
            column = column.saturating_add(column_count(&cell));
        }
    }
    Ok(())
}

fn comment(xml: &mut Xml<'_>, annotation: &Element<'_>, cell: String) -> Outcome<Note> {
    let (mut author, mut text) = (String::new(), RichText::default());
    while let Some(element) = xml.descendant(annotation)? {
        match element.name() {
            "creator" => author = xml.text(&element)?,
            "p" | "h" => add_paragraph(xml, &element, None, &mut text)?,
            _ => {}
        }
    }
    Ok(Note::Comment { cell, author, text: text.text, is_reply: false })
}

fn shape(xml: &mut Xml<'_>, shape: &Element<'_>) -> Outcome<Note> {
    let (mut text, mut description) = (RichText::default(), String::new());
    let (mut object, mut has_image) = (None, false);
    while let Some(element) = xml.descendant(shape)? {
        match element.name() {
            "p" | "h" => add_paragraph(xml, &element, None, &mut text)?,
            "title" | "desc" => description = xml.text(&element)?,
            "image" => has_image = true,
            "object" | "object-ole" => {
                let shows_cells = element.attribute("notify-on-update-of-ranges").is_some();
                object = Some(if shows_cells { Note::Chart } else { Note::Object });
                xml.skip(&element)?;
            }
            _ => {}
        }
    }
    Ok(match object {
        Some(object) => object,
        None if has_image && text.text.trim().is_empty() => Note::Image { description },
        None => Note::TextBox(text.text),
    })
}
