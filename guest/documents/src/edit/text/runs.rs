//! Writes the runs that replace neighbouring children of one run.
//!
//! The run, and the links and insertions around it, are closed where a revision or a paragraph break needs it.
//! They are opened only when content comes, so none is left empty.

use std::mem::take;
use std::ops::Range;

use super::properties::{self, AUTHOR, Ids};
use crate::edit::markup::{self, opened};
use crate::edit::tree::Node;
use crate::edit::{Outcome, limits};

/// Elements around runs that mean the same when they are cut in two.
const WRAPPERS: [&str; 6] = ["hyperlink", "ins", "moveTo", "smartTag", "dir", "bdo"];

#[derive(Clone, PartialEq, Eq)]
pub enum Mode {
    /// Text of the run itself.
    Kept,
    /// A tracked deletion of such text.
    Deleted,
    /// A run with these properties, and whether it is a tracked insertion.
    New(String, bool),
}

pub struct Runs<'a> {
    /// What the output replaces.
    pub range: Range<usize>,
    pub output: String,
    paragraph: Node<'a>,
    run: Option<Node<'a>>,
    /// From the outside in.
    wrappers: Vec<Node<'a>>,
    is_word: bool,
    /// How many wrappers are open, and the open run.
    state: (usize, Option<Mode>),
    /// The state that the XML after the range expects.
    final_state: (usize, Option<Mode>),
    /// How many of the wrappers and the run have been open, and so have used their ids.
    used: usize,
    text: String,
}

impl<'a> Runs<'a> {
    /// For new runs in place of `range`, directly in `paragraph`.
    pub fn between(paragraph: Node<'a>, range: Range<usize>, is_word: bool) -> Self {
        let (output, text, state) = (String::new(), String::new(), (0, None));
        let final_state = state.clone();
        Self {
            range,
            output,
            paragraph,
            run: None,
            wrappers: Vec::new(),
            is_word,
            state,
            final_state,
            used: 0,
            text,
        }
    }

    /// For the siblings from `first` to `last`.
    pub fn replacing(paragraph: Node<'a>, first: Node<'a>, last: Node<'a>, is_word: bool) -> Self {
        let mut runs = Self::between(paragraph, first.range().start..last.range().end, is_word);
        let Some(run) = first.parent().filter(|parent| parent.name() == "r") else { return runs };
        runs.run = Some(run);
        runs.wrappers = run.ancestors().take_while(|node| WRAPPERS.contains(&node.name())).collect();
        runs.wrappers.reverse();
        let levels = runs.wrappers.len() + 1;
        // How many levels, from the run outwards, start with `first` or end with `last`.
        let count = |node: Node<'a>, is_outermost: &dyn Fn(Node<'a>, Node<'a>) -> bool| {
            let chain = std::iter::once(node).chain(node.ancestors()).zip(node.ancestors()).take(levels);
            let covered: Vec<_> = chain.take_while(|(child, parent)| is_outermost(*child, *parent)).collect();
            (covered.len(), covered.last().map_or(node, |(_, parent)| *parent).range())
        };
        let (starts, from) =
            count(first, &|child, parent| parent.children().find(|it| it.name() != "rPr") == Some(child));
        let (ends, to) = count(last, &|child, _| child.next_sibling().is_none());
        let state =
            |covered| if covered == 0 { (levels - 1, Some(Mode::Kept)) } else { (levels - covered, None) };
        Self {
            range: from.start..to.end,
            state: state(starts),
            final_state: state(ends),
            used: levels - starts,
            ..runs
        }
    }

    /// Whether the run is in an insertion that this tool has tracked, which further edits just change.
    pub fn is_own_insertion(&self) -> bool {
        self.wrappers.iter().any(|wrapper| wrapper.name() == "ins" && wrapper.has("author", AUTHOR))
    }

    pub fn can_end_paragraph(&self) -> bool {
        self.wrappers
            .first()
            .or(self.run.as_ref())
            .is_none_or(|outermost| outermost.parent() == Some(self.paragraph))
    }

    /// Adds text of the document as it is.
    pub fn push_text(&mut self, text: &str, mode: &Mode, ids: &mut Ids) {
        if !text.is_empty() {
            self.enter(mode, ids);
            self.text += text;
        }
    }

    /// Adds an element of the document as it is.
    pub fn push_element(&mut self, xml: &str, mode: &Mode, ids: &mut Ids) {
        if self.is_word {
            self.enter(mode, ids)
        } else {
            self.leave(0)
        }
        self.flush();
        self.output += xml;
    }

    /// Adds new text, whose tabs and line ends become elements.
    pub fn push_new(&mut self, text: &str, mode: &Mode, ids: &mut Ids) -> Outcome<()> {
        let (prefix, is_word) = (self.paragraph.prefix(), self.is_word);
        let is_element = |character| character == '\n' || (is_word && character == '\t');
        for piece in text.split_inclusive(is_element) {
            self.push_text(piece.trim_end_matches(is_element), mode, ids);
            let element = match piece.chars().next_back() {
                Some('\t') if is_word => format!("<{prefix}tab/>"),
                Some('\n') if is_word => format!("<{prefix}br/>"),
                Some('\n') => format!("<{prefix}br>{}</{prefix}br>", self.properties(mode, ids)),
                _ => continue,
            };
            self.push_element(&element, mode, ids);
            limits::TEXT_PARTS.check(self.output.len())?;
        }
        Ok(())
    }

    /// Closes the run, and all wrappers but `depth`.
    pub fn leave(&mut self, depth: usize) {
        self.flush();
        let prefix = self.paragraph.prefix();
        match self.state.1.take() {
            Some(Mode::Deleted) => self.output += &format!("</{prefix}r></{prefix}del>"),
            Some(Mode::New(_, true)) => self.output += &format!("</{prefix}r></{prefix}ins>"),
            Some(_) => self.output += &format!("</{prefix}r>"),
            None => {}
        }
        while self.state.0 > depth {
            self.state.0 -= 1;
            self.output += &self.wrappers[self.state.0].end_tag();
        }
    }

    pub fn finish(mut self, ids: &mut Ids) -> (Range<usize>, String) {
        match self.final_state.clone() {
            (_, Some(mode)) => self.enter(&mode, ids),
            (depth, None) => self.move_to(depth, ids),
        }
        self.flush();
        (self.range, self.output)
    }

    fn move_to(&mut self, depth: usize, ids: &mut Ids) {
        self.leave(depth);
        while self.state.0 < depth {
            let wrapper = self.wrappers[self.state.0];
            let needs_id = is_insertion(wrapper) && self.state.0 < self.used;
            self.output +=
                &if needs_id { markup::with(wrapper.tag(), "id", &ids.next()) } else { wrapper.tag().into() };
            self.state.0 += 1;
            self.used = self.used.max(self.state.0);
        }
    }

    fn enter(&mut self, mode: &Mode, ids: &mut Ids) {
        if self.state.1.as_ref() == Some(mode) {
            return;
        }
        let revision = match mode {
            Mode::Deleted => Some("del"),
            Mode::New(_, true) => Some("ins"),
            _ => None,
        };
        // A deletion can be within another author's insertion, and an insertion cannot.
        let outside = self.wrappers.iter().position(|it| revision == Some("ins") && is_insertion(*it));
        self.move_to(outside.unwrap_or(self.wrappers.len()), ids);
        if let Some(kind) = revision {
            self.output += &format!("<{}>", ids.revision(self.paragraph, kind));
        }
        self.output +=
            &self.run.map_or_else(|| format!("<{}r>", self.paragraph.prefix()), |run| opened(run.tag()));
        let properties = self.properties(mode, ids);
        self.output += &properties;
        self.state.1 = Some(mode.clone());
    }

    fn properties(&self, mode: &Mode, ids: &mut Ids) -> String {
        match (mode, self.run) {
            (Mode::New(properties, _), _) => properties.clone(),
            (Mode::Kept, Some(run)) if properties::placeholder_flag(run).is_some() => {
                properties::for_new_text(run)
            }
            (_, run) => run.map(|run| properties::continued(run, ids)).unwrap_or_default(),
        }
    }

    fn flush(&mut self) {
        if self.text.is_empty() {
            return;
        }
        let (prefix, text) = (self.paragraph.prefix(), markup::escape(&take(&mut self.text)));
        let name = if self.state.1 == Some(Mode::Deleted) { "delText" } else { "t" };
        let space = if self.is_word { r#" xml:space="preserve""# } else { "" };
        self.output += &format!("<{prefix}{name}{space}>{text}</{prefix}{name}>");
    }
}

fn is_insertion(wrapper: Node<'_>) -> bool {
    matches!(wrapper.name(), "ins" | "moveTo")
}
