//! Lays out a part's paragraphs as a [`Flow`]. Text boxes follow the text that they are anchored in.

use std::collections::{BTreeMap, VecDeque};
use std::mem::take;

use super::flow::{CELL, EDGE, Flow, GAP, Kind, Lock, PARAGRAPH, Paragraph, Piece, Role};
use crate::edit::tree::Node;
use crate::edit::{Outcome, limits};

/// Elements whose text has nothing to do with the text around them.
const STORIES: [&str; 6] = ["footnote", "endnote", "comment", "txBody", "Choice", "Fallback"];
/// Elements that may stand between paragraphs as well as in them, and show nothing.
const ANCHORS: [&str; 11] = [
    "bookmarkStart",
    "bookmarkEnd",
    "commentRangeStart",
    "commentRangeEnd",
    "proofErr",
    "permStart",
    "permEnd",
    "moveFromRangeStart",
    "moveFromRangeEnd",
    "moveToRangeStart",
    "moveToRangeEnd",
];

/// Word allows no more.
const MOST_COLUMNS: usize = 63;

struct Walker<'a> {
    flow: Flow,
    /// There are none in a presentation.
    styles: Option<&'a BTreeMap<String, Role>>,
    text_boxes: VecDeque<(Node<'a>, Option<Lock>)>,
    /// For each open field, whether its result has begun.
    fields: Vec<bool>,
    /// The start of the outermost open field's instruction.
    instruction: String,
    follows_object: bool,
}

pub fn lay_out<'a>(root: Node<'a>, styles: Option<&'a BTreeMap<String, Role>>) -> Outcome<Flow> {
    let mut walker = Walker {
        flow: Flow::default(),
        styles,
        text_boxes: VecDeque::from([(root, None)]),
        fields: Vec::new(),
        instruction: String::new(),
        follows_object: false,
    };
    while let Some((story, lock)) = walker.text_boxes.pop_front() {
        walker.fields.clear();
        walker.blocks(story, lock)?;
        walker.push_character(GAP, story, Kind::Border, None);
    }
    Ok(walker.flow)
}

impl<'a> Walker<'a> {
    fn blocks(&mut self, parent: Node<'a>, lock: Option<Lock>) -> Outcome<()> {
        for node in parent.children() {
            match node.name() {
                "p" => self.paragraph(node, lock)?,
                "sdt" => self.blocks(node, lock.or(lock_of_control(node)))?,
                "tr" => {
                    self.push_character(CELL, node, Kind::Border, None);
                    self.blocks(node, lock)?;
                }
                "tc" => {
                    self.blocks(node, lock)?;
                    if self.flow.text.ends_with(EDGE) {
                        self.flow.text.pop();
                        self.flow.text.push(CELL);
                    } else {
                        self.push_character(CELL, node, Kind::Border, None);
                    }
                    // A merged cell is read as one that empty cells follow.
                    let span = node.child("tcPr").and_then(|it| it.child("gridSpan")?.number::<usize>("val"));
                    for _ in 1..span.unwrap_or(1).min(MOST_COLUMNS) {
                        self.push_character(CELL, node, Kind::Border, None);
                    }
                    limits::ELEMENTS.check(self.flow.pieces.len())?;
                }
                name => {
                    self.blocks(node, lock)?;
                    if STORIES.contains(&name) && parent.name() != "tc" {
                        self.push_character(GAP, node, Kind::Border, None);
                    }
                }
            }
        }
        Ok(())
    }

    fn paragraph(&mut self, node: Node<'a>, lock: Option<Lock>) -> Outcome<()> {
        let (start, first_piece, lock_at_start) =
            (self.flow.text.len(), self.flow.pieces.len(), self.lock(lock));
        self.inline(node, lock)?;
        let properties = node.child("pPr");
        let mut later = std::iter::successors(node.next_sibling(), |node| node.next_sibling());
        let is_only_object = self.follows_object && self.flow.text[start..].trim().is_empty();
        let can_join = !is_only_object
            && later.find(|next| !ANCHORS.contains(&next.name())).is_some_and(|next| next.name() == "p")
            && properties.and_then(|properties| properties.child("sectPr")).is_none();
        let range = start..self.flow.text.len();
        self.push_character(if can_join { PARAGRAPH } else { EDGE }, node, Kind::Mark, lock);
        let has_object = self.flow.pieces[first_piece..].iter().any(|piece| piece.follows_object);
        let role = self.role(properties);
        self.flow.paragraphs.push(Paragraph {
            node: node.index,
            range,
            role,
            lock: lock_at_start,
            has_object,
        });
        Ok(())
    }

    fn role(&self, properties: Option<Node<'_>>) -> Role {
        // A slide's bullets come from its layout, and a new paragraph inherits them.
        let Some(styles) = self.styles else { return Role::Item };
        let style =
            properties.and_then(|properties| styles.get(&*properties.child("pStyle")?.attribute("val")?));
        match style {
            Some(heading @ Role::Heading(_)) => *heading,
            _ => properties.and_then(Role::set_by).or(style.copied()).unwrap_or(Role::Body),
        }
    }

    fn inline(&mut self, parent: Node<'a>, lock: Option<Lock>) -> Outcome<()> {
        for node in parent.children() {
            let is_in_run = matches!(parent.name(), "r" | "fld");
            let character = match node.name() {
                "br" if node.has("type", "page") || node.has("type", "column") => None,
                "br" | "cr" if is_in_run || self.styles.is_none() => Some('\n'),
                "tab" | "ptab" if is_in_run => Some('\t'),
                "noBreakHyphen" if is_in_run => Some('\u{2011}'),
                "softHyphen" if is_in_run => Some('\u{AD}'),
                _ => None,
            };
            match (node.name(), character) {
                // An instruction can hold the results of other fields.
                ("t", _) | (_, Some(_)) if self.is_in_instruction() => {}
                (_, Some(character)) => self.push_character(character, node, Kind::Character, lock),
                ("t", _) if is_in_run => {
                    let is_blank = |character| character < ' ' && character != '\t';
                    let text = node.text()?;
                    limits::TEXT.check(self.flow.text.len() + text.len())?;
                    self.push(&text.replace(is_blank, " "), node, Kind::Text, lock);
                }
                ("instrText", _) if self.fields == [false] && self.instruction.len() < 64 => {
                    self.instruction += &node.text()?;
                }
                ("fldChar", _) => self.field_character(node),
                ("fldSimple" | "fld", _) => {
                    let field = lock_of_field(&node.attribute("instr").unwrap_or_default());
                    self.inline(node, lock.or(Some(field)))?;
                    self.follows_object = true;
                }
                ("sdt", _) => self.inline(node, lock.or(lock_of_control(node)))?,
                (
                    "r" | "hyperlink" | "ins" | "moveTo" | "smartTag" | "customXml" | "sdtContent" | "dir"
                    | "bdo",
                    _,
                )
                | ("ruby" | "rubyBase", _) => self.inline(node, lock)?,
                ("del" | "moveFrom" | "lastRenderedPageBreak" | "instrText", _) => {}
                (name, _) if name.ends_with("Pr") || ANCHORS.contains(&name) => {}
                _ => {
                    self.follows_object = true;
                    self.find_text_boxes(node, lock);
                }
            }
        }
        Ok(())
    }

    fn field_character(&mut self, node: Node<'_>) {
        self.follows_object = true;
        match (node.attribute("fldCharType").as_deref(), self.fields.last_mut()) {
            (Some("begin"), outer) => {
                if outer.is_none() {
                    self.instruction.clear();
                }
                self.fields.push(false);
            }
            (Some("separate"), Some(has_result)) => *has_result = true,
            (Some("end"), _) => _ = self.fields.pop(),
            _ => {}
        }
    }

    fn is_in_instruction(&self) -> bool {
        [self.fields.first(), self.fields.last()].contains(&Some(&false))
    }

    fn find_text_boxes(&mut self, parent: Node<'a>, lock: Option<Lock>) {
        for node in parent.children() {
            match node.name() {
                "txbxContent" => self.text_boxes.push_back((node, lock)),
                _ => self.find_text_boxes(node, lock),
            }
        }
    }

    fn lock(&self, inherited: Option<Lock>) -> Option<Lock> {
        if self.fields.is_empty() { inherited } else { Some(lock_of_field(&self.instruction)) }
    }

    fn push_character(&mut self, character: char, node: Node<'_>, kind: Kind, lock: Option<Lock>) {
        self.push(character.encode_utf8(&mut [0; 4]), node, kind, lock);
    }

    fn push(&mut self, text: &str, node: Node<'_>, kind: Kind, lock: Option<Lock>) {
        if text.is_empty() {
            return;
        }
        let (lock, follows_object) = (self.lock(lock), take(&mut self.follows_object));
        let Flow { text: all, pieces, paragraphs } = &mut self.flow;
        pieces.push(Piece {
            start: all.len(),
            node: node.index,
            paragraph: paragraphs.len(),
            kind,
            lock,
            follows_object,
        });
        *all += text;
    }
}

fn lock_of_field(instruction: &str) -> Lock {
    let start = &instruction[..instruction.floor_char_boundary(64)];
    match start.split_whitespace().next() {
        Some("TOC" | "REF" | "STYLEREF" | "INDEX") => Lock::Reference,
        _ => Lock::Field,
    }
}

fn lock_of_control(control: Node<'_>) -> Option<Lock> {
    control.child("sdtPr")?.children().find_map(|property| match property.name() {
        "lock" if property.has("val", "contentLocked") || property.has("val", "sdtContentLocked") => {
            Some(Lock::Locked)
        }
        "dataBinding" => Some(Lock::Bound),
        "dropDownList" | "checkbox" | "date" => Some(Lock::Choice),
        _ => None,
    })
}
