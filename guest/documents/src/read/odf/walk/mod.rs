//! Walks the blocks of a text or a shape. Unknown elements are entered, so that no wrapper can hide text.

mod drawings;
mod inline;

use self::drawings::is_drawing;
use self::inline::Draft;
use super::held::{HELD_COST, Held};
use super::list_style::depth_in;
use super::manifest::Manifest;
use super::numbering::Numbering;
use super::styles::{Family, Styles};
use crate::read::conversion::Purpose;
use crate::read::flow::{Format, Lines, Look, Marker, Paragraph, Phrase, Role, Sink};
use crate::read::limits::{self, Limit};
use crate::read::package::Package;
use crate::read::problem::Outcome;
use crate::read::xml::{Element, Xml};

/// Deleted text is kept among the tracked changes. The others hold definitions.
const SKIPPED: [&str; 4] = ["tracked-changes", "automatic-styles", "forms", "scripts"];

pub struct Walker<'a, 'p> {
    pub package: &'a mut Package<'p>,
    pub styles: &'a Styles,
    pub purpose: Purpose,
    /// It is read for the first embedded object.
    pub manifest: Option<Manifest>,
    pub numbering: Numbering,
    /// How many comments there have been.
    pub comments: u32,
    /// The offset of the list at which a walk that only counts is stopped.
    pub last_list: Option<usize>,
    /// Text is held in paragraphs and tables before it is written, so it counts when it is read.
    pub room: Limit,
}

/// What blocks inherit from those around them.
#[derive(Clone, Copy, Default)]
pub struct Scope {
    pub is_hidden: bool,
    /// Whether they go into a [`Held`].
    pub is_held: bool,
}

/// A paragraph's place in a list.
#[derive(Default)]
pub struct Item {
    pub marker: Option<Marker>,
    pub depth: usize,
}

impl<'a, 'p> Walker<'a, 'p> {
    pub fn new(package: &'a mut Package<'p>, styles: &'a Styles, purpose: Purpose) -> Self {
        Self {
            package,
            styles,
            purpose,
            manifest: None,
            numbering: Numbering::default(),
            comments: 0,
            last_list: None,
            room: limits::TEXT,
        }
    }

    pub fn blocks(
        &mut self,
        xml: &mut Xml<'_>,
        parent: &Element<'_>,
        scope: Scope,
        sink: &mut dyn Sink,
    ) -> Outcome<()> {
        while let Some(element) = xml.child(parent)? {
            self.block(xml, &element, scope, sink)?;
        }
        Ok(())
    }

    pub fn block(
        &mut self,
        xml: &mut Xml<'_>,
        element: &Element<'_>,
        mut scope: Scope,
        sink: &mut dyn Sink,
    ) -> Outcome<()> {
        match element.name() {
            "p" => self.paragraph(xml, element, Item::default(), scope, sink),
            "h" => {
                let marker = self.heading_marker(element);
                self.paragraph(xml, element, Item { marker, depth: 0 }, scope, sink)
            }
            "list" | "numbered-paragraph" => self.list(xml, element, scope, sink),
            "table" => self.table(xml, element, scope, sink),
            name if is_drawing(name) => self.drawing_as_block(xml, element, scope, sink),
            name if SKIPPED.contains(&name) => Ok(()),
            _ => {
                scope.is_hidden |= is_hidden_section(element);
                self.blocks(xml, element, scope, sink)
            }
        }
    }

    /// The blocks within `parent` as plain lines.
    pub fn flattened(&mut self, xml: &mut Xml<'_>, parent: &Element<'_>, scope: Scope) -> Outcome<String> {
        let mut lines = Lines::default();
        self.blocks(xml, parent, Scope { is_held: false, ..scope }, &mut lines)?;
        Ok(lines.0.into_string())
    }

    /// Writes a paragraph or heading, then the notes and text boxes that are anchored in it.
    pub fn paragraph(
        &mut self,
        xml: &mut Xml<'_>,
        element: &Element<'_>,
        Item { mut marker, depth }: Item,
        scope: Scope,
        sink: &mut dyn Sink,
    ) -> Outcome<()> {
        let properties = self.styles.properties(Family::Paragraph, element);
        let role = match element.name() {
            "h" => Role::Heading(depth_in(element, "outline-level") + 1),
            _ => properties.role.unwrap_or(Role::Text),
        };
        // A code block would lose the item's label.
        let role = if role == Role::Code && marker.is_some() { Role::Text } else { role };
        let mut draft =
            Draft { phrase: Phrase::new(self.purpose), role, after: Held::default(), hides: false };
        let look = Look {
            format: draft.allowed(properties.applied_to(Format::default())),
            is_hidden: scope.is_hidden || properties.hidden == Some(true),
            link: None,
        };
        self.inline(xml, element, &look, &mut draft)?;

        let mut text = draft.phrase.finish();
        if draft.hides && !text.trim().is_empty() {
            text = format!("[hidden: {}]", text.trim());
        }
        if text.trim().is_empty() {
            marker = None;
        } else if scope.is_held {
            self.room.spend(HELD_COST)?;
        }
        if let Some(Marker::Label(label)) = &marker {
            self.room.spend(label.len())?;
        }
        let list_depth = (marker.is_some() && !matches!(role, Role::Heading(_))).then_some(depth);
        sink.paragraph(Paragraph { text, role, marker, level: depth })?;
        draft.after.write(list_depth, sink)
    }
}

/// Whether `element` adds nothing to the blocks within it.
pub fn is_plain_wrapper(element: &Element<'_>) -> bool {
    match element.name() {
        "body" | "text" | "table-of-content" | "alphabetical-index" | "index-body" => true,
        "table-header-rows" | "table-rows" | "table-row-group" => true,
        "table-header-columns" | "table-columns" | "table-column-group" => true,
        "section" => !is_hidden_section(element),
        _ => false,
    }
}

fn is_hidden_section(element: &Element<'_>) -> bool {
    let is_off = || element.attribute("display").is_some_and(|display| display == "none");
    element.name() == "section" && (is_off() || element.flag("is-hidden", false))
}
