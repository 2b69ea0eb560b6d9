//! Turns tokens into paragraphs and tables. It keeps a stack of the open elements, and does not recurse.

use std::mem::replace;

use serde::{Deserialize, Serialize};

use super::css::RaisedClasses;
use super::elements::{self, Context, is_among, is_block};
use super::list::List;
use super::table::Table;
use super::tokens::{Tag, Token};
use super::{Output, math};
use crate::read::conversion::Purpose;
use crate::read::flow::{Lines, Marker, Paragraph, Phrase, Role};
use crate::read::limits::{self, Limit};
use crate::read::problem::{Outcome, Problem};

/// A bookmark keeps the names of the open elements, up to this many bytes.
const MAX_NAMES: usize = 100;
/// Styling elements past this depth are passed over, which leaves the rest of the limit to blocks.
const MAX_STYLING_DEPTH: usize = 100;

pub struct Writer<'a> {
    purpose: Purpose,
    classes: &'a RaisedClasses,
    open: Vec<Open>,
    lists: Vec<List>,
    tables: Vec<Table>,
    phrase: Phrase,
    /// The label of an item whose first paragraph is still to come.
    marker: Option<Marker>,
    /// Text is held in paragraphs and tables before it is written, so it counts when it is read.
    room: Limit,
}

struct Open {
    name: String,
    context: Context,
    /// Whether its name says all about it.
    is_plain: bool,
    children: usize,
    closing: [&'static str; 2],
}

/// What a bookmark keeps of a [`Writer`].
#[derive(Default, Deserialize, Serialize)]
pub struct Nesting {
    /// Each is followed by a space.
    names: String,
    lists: Vec<List>,
}

impl<'a> Writer<'a> {
    pub fn new(purpose: Purpose, classes: &'a RaisedClasses) -> Self {
        Self {
            purpose,
            classes,
            open: Vec::new(),
            lists: Vec::new(),
            tables: Vec::new(),
            phrase: Phrase::new(purpose),
            marker: None,
            room: limits::TEXT,
        }
    }

    pub fn add(&mut self, token: Token, output: &mut dyn Output) -> Outcome<()> {
        match token {
            Token::Text(text) => self.text(&text),
            Token::Start(tag) => {
                self.make_way(&tag, output)?;
                self.start(&tag, output)
            }
            Token::End(name) => {
                let is_ended = |open: &Open| elements::is_ended_by(&open.name, &name);
                let is_last = |open: &Open| is_ended(open) || elements::shields(&open.name, &name);
                let index = self.open.iter().rposition(is_last).filter(|index| is_ended(&self.open[*index]));
                self.close_from(index.unwrap_or(self.open.len()), output)
            }
        }
    }

    /// Ends what `tag` ends by starting. Doing so twice changes nothing.
    pub fn make_way(&mut self, tag: &Tag, output: &mut dyn Output) -> Outcome<()> {
        if let Some((ended, barriers)) = elements::implied_ends(&tag.name) {
            let is_ended = |open: &Open| is_among(&open.name, ended);
            let barrier =
                self.open.iter().rposition(|open| !is_ended(open) && is_among(&open.name, barriers));
            let reach = barrier.map_or(0, |index| index + 1);
            if let Some(index) = self.open[reach..].iter().position(is_ended) {
                self.close_from(reach + index, output)?;
            }
        }
        if is_block(&tag.name) { self.end_paragraph(output) } else { Ok(()) }
    }

    pub fn finish(mut self, output: &mut dyn Output) -> Outcome<()> {
        self.close_from(0, output)?;
        self.end_paragraph(output)
    }

    /// Whether [`Self::nesting`] says all that matters, once way has been made for `tag`.
    pub fn can_start_again_at(&self, tag: &Tag) -> bool {
        is_block(&tag.name)
            && self.marker.is_none()
            && self.tables.iter().all(Table::is_between_rows)
            && self.open.iter().all(|open| open.is_plain)
            && self.open.iter().map(|open| open.name.len() + 1).sum::<usize>() <= MAX_NAMES
    }

    pub fn nesting(&self) -> Nesting {
        Nesting {
            names: self.open.iter().flat_map(|open| [&open.name, " "]).collect(),
            lists: self.lists.clone(),
        }
    }

    pub fn reopen(&mut self, nesting: Nesting) -> Outcome<()> {
        for name in nesting.names.split_terminator(' ') {
            self.start(&Tag::named(name), &mut Lines::default())?;
        }
        if nesting.lists.len() != self.lists.len() {
            return Err(Problem::BadCursor);
        }
        self.lists = nesting.lists;
        self.marker = None;
        self.tables.iter_mut().for_each(|table| table.has_started = true);
        Ok(())
    }

    fn context(&self) -> Context {
        self.open.last().map(|open| open.context.clone()).unwrap_or_default()
    }

    fn text(&mut self, text: &str) -> Outcome<()> {
        let context = self.context();
        match context.role {
            _ if context.is_skipped => Ok(()),
            Role::Code => {
                self.phrase.verbatim(&text.replace('\r', ""), &context.shown_look(), &mut self.room)
            }
            _ => self.phrase.words(text, &context.shown_look(), &mut self.room),
        }
    }

    fn mark(&mut self, mark: &str) -> Outcome<()> {
        let context = self.context();
        if context.is_skipped {
            return Ok(());
        }
        self.phrase.verbatim(mark, &context.shown_look().unformatted(), &mut self.room)
    }

    fn start(&mut self, tag: &Tag, output: &mut dyn Output) -> Outcome<()> {
        let mut context = self.context();
        context.apply_name(&tag.name, self.purpose);
        let has_own_look = context.apply_attributes(tag, self.classes);
        if self.open.len() >= MAX_STYLING_DEPTH && elements::is_styling(&tag.name) && !has_own_look {
            return Ok(());
        }
        if (tag.name == "table" || elements::heading_level(&tag.name).is_some())
            && let Some((table, outer)) = self.tables.split_last_mut()
        {
            table.give_row_to_layout(innermost(outer, output))?;
        }
        match (&*tag.name, self.tables.last_mut()) {
            ("ul" | "ol", _) => self.lists.push(List::of(tag)),
            ("li", _) => {
                self.marker =
                    Some(self.lists.last_mut().map_or(Marker::Bullet, |list| list.next_marker(tag)));
                context.item = Some(self.lists.len().saturating_sub(1));
            }
            ("table", _) => self.tables.push(Table::default()),
            ("td" | "th", Some(table)) => table.start_cell(tag),
            ("br", _) if context.role == Role::Code => self.text("\n")?,
            ("br", _) => self.phrase.line_break(&mut self.room)?,
            _ => {}
        }
        let inner = elements::brackets(&tag.name);
        let outer = self.open.last_mut().map_or(("", ""), |parent| {
            parent.children += 1;
            math::brackets(&parent.name, parent.children - 1)
        });
        let ((outer_opening, outer_closing), (inner_opening, inner_closing)) = (outer, inner);
        let mark = elements::mark(tag).unwrap_or_default();
        let opening = [outer_opening, inner_opening, &mark].concat();
        let is_plain = !has_own_look && opening.is_empty() && !math::counts_children(&tag.name);
        let closing = [inner_closing, outer_closing];
        limits::XML_DEPTH.check(self.open.len() + 1)?;
        self.open.push(Open { name: tag.name.clone(), context, is_plain, children: 0, closing });
        self.mark(&opening)?;
        if tag.is_empty || elements::is_void(&tag.name) {
            self.close_from(self.open.len() - 1, output)?;
        }
        Ok(())
    }

    /// Ends the open element at `index`, and those within it.
    fn close_from(&mut self, index: usize, output: &mut dyn Output) -> Outcome<()> {
        while let Some(open) = self.open.get(index..).and_then(<[Open]>::last) {
            let is_block = is_block(&open.name);
            self.mark(&open.closing.concat())?;
            if is_block {
                self.end_paragraph(output)?;
            }
            let name = self.open.pop().map(|open| open.name).unwrap_or_default();
            match &*name {
                "ul" | "ol" => _ = self.lists.pop(),
                "li" => self.marker = None,
                _ => self.end_table_part(&name, output)?,
            }
        }
        Ok(())
    }

    fn end_table_part(&mut self, name: &str, output: &mut dyn Output) -> Outcome<()> {
        let Some((table, outer)) = self.tables.split_last_mut() else { return Ok(()) };
        match name {
            "td" | "th" => table.end_cell(&mut self.room)?,
            "thead" | "tbody" | "tfoot" => table.end_group(),
            "tr" | "table" => {
                table.end_row(&mut self.room)?;
                if name == "table" {
                    table.write_held(innermost(outer, output))?;
                } else if table.has_rows_due() {
                    table.write_rows(innermost(outer, output))?;
                }
                self.tables.pop_if(|_| name == "table");
            }
            _ => {}
        }
        Ok(())
    }

    fn end_paragraph(&mut self, output: &mut dyn Output) -> Outcome<()> {
        let text = replace(&mut self.phrase, Phrase::new(self.purpose)).finish();
        if text.trim().is_empty() {
            return Ok(());
        }
        let Context { role, item, .. } = self.context();
        let text = text.trim_start_matches('\n').trim_end().into();
        let marker = self.marker.take().or_else(|| item.map(|_| Marker::Label(String::new())));
        let paragraph = Paragraph { text, role, marker, level: item.unwrap_or(0) };
        innermost(&mut self.tables, output).paragraph(paragraph)
    }
}

/// The innermost cell that is open, or else `output`.
fn innermost<'a>(tables: &'a mut [Table], output: &'a mut dyn Output) -> &'a mut dyn Output {
    match tables.iter_mut().rev().find_map(|table| table.cell.as_mut()) {
        Some(cell) => &mut cell.lines,
        None => output,
    }
}
