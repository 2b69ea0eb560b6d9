//! The text within a paragraph, and the notes that are anchored in it.

use super::drawings::is_drawing;
use super::{Scope, Walker};
use crate::read::conversion::Purpose;
use crate::read::flow::{Format, Lines, Look, Phrase, Role, Sink};
use crate::read::odf::held::{HELD_COST, Held, plain};
use crate::read::odf::styles::Family;
use crate::read::problem::Outcome;
use crate::read::xml::{Element, Node, Xml};

/// One short tag can ask for any number of spaces.
const MAX_SPACES: usize = 200;

/// A paragraph that is being read.
pub struct Draft {
    pub phrase: Phrase,
    pub role: Role,
    /// Its notes and text boxes follow it, so that they split no sentence.
    pub after: Held,
    /// Whether a field in it hides all of it.
    pub hides: bool,
}

impl Draft {
    /// What of `format` is marked in this kind of paragraph.
    pub fn allowed(&self, format: Format) -> Format {
        match self.role {
            Role::Code => Format::default(),
            Role::Heading(_) => Format { bold: false, italic: false, code: false, ..format },
            _ => format,
        }
    }
}

impl Walker<'_, '_> {
    pub fn inline(
        &mut self,
        xml: &mut Xml<'_>,
        parent: &Element<'_>,
        look: &Look,
        draft: &mut Draft,
    ) -> Outcome<()> {
        while let Some(node) = xml.node(parent)? {
            match node {
                Node::Text(text) => draft.phrase.words(&text, look, &mut self.room)?,
                Node::Element(element) if matches!(element.name(), "span" | "a") => {
                    let look = self.look_within(&element, look, draft);
                    self.inline(xml, &element, &look, draft)?;
                }
                Node::Element(element) => self.special(xml, &element, look, draft)?,
            }
        }
        Ok(())
    }

    /// Writes a comment, and gives the label that refers to it.
    pub fn comment(&mut self, xml: &mut Xml<'_>, comment: &Element<'_>, held: &mut Held) -> Outcome<String> {
        self.comments = self.comments.saturating_add(1);
        let label = format!("[^comment-{}]", self.comments);
        let mut author = String::new();
        let mut lines = Lines::default();
        while let Some(element) = xml.child(comment)? {
            match element.name() {
                "creator" => author = format!("{}: ", xml.text(&element)?.trim()),
                _ => self.block(xml, &element, Scope::default(), &mut lines)?,
            }
        }
        self.room.spend(HELD_COST + author.len())?;
        held.paragraph(plain(format!("{label}: {author}{}", lines.0.as_str())))?;
        Ok(label)
    }

    fn look_within(&self, element: &Element<'_>, outer: &Look, draft: &Draft) -> Look {
        let properties = self.styles.properties(Family::Text, element);
        let is_link = |target: &str| !target.is_empty() && !target.starts_with('#');
        let link = element.attribute("href").filter(|target| is_link(target) && draft.role != Role::Code);
        Look {
            format: draft.allowed(properties.applied_to(outer.format)),
            is_hidden: outer.is_hidden || properties.hidden == Some(true),
            link: link.map(Into::into).or_else(|| outer.link.clone()),
        }
    }

    /// The parts of a paragraph that are not its plain text. A field holds the text that it last showed.
    fn special(
        &mut self,
        xml: &mut Xml<'_>,
        element: &Element<'_>,
        look: &Look,
        draft: &mut Draft,
    ) -> Outcome<()> {
        let scope = Scope { is_hidden: look.is_hidden, is_held: true };
        let mark = match element.name() {
            "s" => " ".repeat(element.number("c").unwrap_or(1).min(MAX_SPACES)),
            "tab" => "\t".into(),
            "line-break" if draft.role == Role::Code => "\n".into(),
            "line-break" => return draft.phrase.line_break(&mut self.room),
            "note" => self.note(xml, element, scope, &mut draft.after)?,
            "annotation" => self.comment(xml, element, &mut draft.after)?,
            "hidden-text" => {
                let look =
                    Look { is_hidden: look.is_hidden || element.flag("is-hidden", false), ..look.clone() };
                let shown = Some(xml.text(element)?).filter(|text| !text.is_empty());
                let text = shown.or_else(|| element.attribute("string-value").map(Into::into));
                return draft.phrase.words(&text.unwrap_or_default(), &look, &mut self.room);
            }
            "hidden-paragraph" => {
                draft.hides |= element.flag("is-hidden", false) && !look.is_hidden;
                return Ok(());
            }
            "ruby-text" if self.purpose == Purpose::Reading => format!("({})", xml.text(element)?),
            // A stored label is not needed, since labels are worked out.
            "ruby-text" | "number" | "script" | "event-listeners" => return Ok(()),
            "p" | "h" | "list" | "table" => return self.block(xml, element, scope, &mut draft.after),
            name if is_drawing(name) => self.drawing(xml, element, scope, &mut draft.after)?,
            _ => return self.inline(xml, element, look, draft),
        };
        draft.phrase.verbatim(&mark, &look.unformatted(), &mut self.room)
    }

    /// Writes a footnote or endnote, and gives the label that refers to it.
    fn note(
        &mut self,
        xml: &mut Xml<'_>,
        note: &Element<'_>,
        scope: Scope,
        held: &mut Held,
    ) -> Outcome<String> {
        let is_endnote = note.attribute("note-class").is_some_and(|class| class == "endnote");
        let citation = xml.child_if(note, "note-citation")?.map(|element| xml.text(&element)).transpose()?;
        let kind = if is_endnote { "endnote-" } else { "" };
        let label = format!("[^{kind}{}]", citation.unwrap_or_default().trim());
        let text = self.flattened(xml, note, scope)?;
        self.room.spend(HELD_COST + label.len())?;
        held.paragraph(plain(format!("{label}: {text}")))?;
        Ok(label)
    }
}
