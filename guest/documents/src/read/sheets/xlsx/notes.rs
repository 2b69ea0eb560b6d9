//! The comments and drawings of a sheet, which are parts of their own.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::strings::{rich_text, unescape};
use crate::read::limits;
use crate::read::package::{MISSING, Package, Relationships};
use crate::read::problem::Outcome;
use crate::read::sheets::model::{Note, VisitNote};
use crate::read::xml::{Element, Place, Source, Xml};

/// The kinds of relationship that lead to notes, in the order in which they are shown.
const KINDS: [&str; 3] = [COMMENTS, THREADS, "drawing"];
const COMMENTS: &str = "comments";
const THREADS: &str = "threadedComment";
/// Excel stores each thread again as a plain comment for its older versions, under such an author.
const THREAD_AUTHOR: &str = "tc=";

#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct NoteMark {
    /// An index into [`KINDS`].
    kind: usize,
    place: Place,
}

/// The names of those who wrote comments.
#[derive(Default)]
struct Authors {
    by_id: BTreeMap<String, String>,
    /// Whether threads are read from their own part, so that their copies can be left out.
    has_threads: bool,
}

pub fn has_comments(relationships: &Relationships) -> bool {
    relationships.first(COMMENTS).or(relationships.first(THREADS)).is_some()
}

pub fn walk(
    package: &mut Package<'_>,
    sheet: &str,
    persons: Option<&str>,
    from: Option<NoteMark>,
    visit: VisitNote<'_, NoteMark>,
) -> Outcome<()> {
    let relationships = package.relationships(sheet)?;
    let has_threads = relationships.first(THREADS).is_some_and(|part| package.has(part));
    for (kind, name) in KINDS.into_iter().enumerate().skip(from.map_or(0, |mark| mark.kind)) {
        let Some(part) = relationships.first(name) else { continue };
        let place = from.filter(|mark| mark.kind == kind).map(|mark| mark.place);
        let source = match package.read_from(part, place) {
            // Tools that strip a workbook of its drawings or comments often leave the relationship.
            Err(MISSING) => continue,
            source => source?,
        };
        let mut authors = Authors { has_threads, ..Authors::default() };
        match (name, persons) {
            (COMMENTS, _) if place.is_some() => authors.load(&package.read_start(part)?)?,
            (COMMENTS, _) => authors.load(&source)?,
            (THREADS, Some(part)) if package.has(part) => authors.load(&package.read_from(part, None)?)?,
            _ => {}
        }
        let (mut xml, root) = source.open()?;
        while let Some(element) = xml.descendant(&root)? {
            if let Some(note) = note(&mut xml, &element, &authors)? {
                visit(note, Some(NoteMark { kind, place: element.place() }))?;
            }
        }
    }
    Ok(())
}

impl Authors {
    fn load(&mut self, source: &Source) -> Outcome<()> {
        let (mut xml, root) = source.open()?;
        while let Some(element) = xml.descendant(&root)? {
            let attribute = |name| element.attribute(name).unwrap_or_default().into_owned();
            let (id, name) = match element.name() {
                "author" => (self.by_id.len().to_string(), unescape(&xml.text(&element)?)),
                "person" => (attribute("id"), attribute("displayName")),
                "commentList" => break,
                _ => continue,
            };
            self.by_id.insert(id, name);
            limits::AUTHORS.check(self.by_id.len())?;
        }
        Ok(())
    }

    fn name(&self, comment: &Element<'_>, id_attribute: &str) -> &str {
        comment.attribute(id_attribute).and_then(|id| self.by_id.get(&*id)).map_or("", |name| name)
    }
}

fn note(xml: &mut Xml<'_>, element: &Element<'_>, authors: &Authors) -> Outcome<Option<Note>> {
    let comment = |author: &str, text| Note::Comment {
        cell: element.attribute("ref").unwrap_or_default().into(),
        author: author.into(),
        text,
        is_reply: element.attribute("parentId").is_some(),
    };
    Ok(match element.name() {
        "comment" => {
            let author = authors.name(element, "authorId");
            let is_thread = author.starts_with(THREAD_AUTHOR);
            if is_thread && authors.has_threads {
                return Ok(None);
            }
            let text = xml.child_if(element, "text")?.map(|text| rich_text(xml, &text)).transpose()?;
            Some(comment(if is_thread { "" } else { author }, text.unwrap_or_default().text))
        }
        "threadedComment" => {
            let text = xml.child_if(element, "text")?.map(|text| xml.text(&text)).transpose()?;
            Some(comment(authors.name(element, "personId"), unescape(&text.unwrap_or_default())))
        }
        "txBody" => Some(Note::TextBox(shape_text(xml, element)?)),
        "nvPicPr" => {
            let properties = xml.child(element)?;
            let description = properties.as_ref().and_then(|properties| properties.attribute("descr"));
            Some(Note::Image { description: description.unwrap_or_default().into() })
        }
        "graphicData" => {
            let is_chart = element.attribute("uri").is_some_and(|kind| kind.contains("/chart"));
            Some(if is_chart { Note::Chart } else { Note::Object })
        }
        // This repeats the choice before it, for older programs.
        "Fallback" => {
            xml.skip(element)?;
            None
        }
        _ => None,
    })
}

fn shape_text(xml: &mut Xml<'_>, body: &Element<'_>) -> Outcome<String> {
    let mut text = String::new();
    while let Some(element) = xml.descendant(body)? {
        match element.name() {
            "t" => text += &xml.text(&element)?,
            "p" | "br" => text.push('\n'),
            _ => {}
        }
        limits::XML_TOKEN.check(text.len())?;
    }
    Ok(text)
}
