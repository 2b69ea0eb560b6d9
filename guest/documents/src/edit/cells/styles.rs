//! The styles of cells: their number formats and locks, and new ones for dates.

use std::collections::BTreeMap;

use crate::edit::archive::{Archive, Patch};
use crate::edit::tree::{Node, Tree};
use crate::edit::{Outcome, markup, refuse};
use crate::read::sheets::Format;

/// Excel allows no more.
const MOST_STYLES: usize = 65_000;

#[derive(Default)]
pub struct Styles {
    /// The part's name, text and tree.
    part: Option<(String, String, Tree)>,
    /// The node of each style.
    nodes: Vec<usize>,
    /// The workbook's own number formats, by their ids.
    custom: BTreeMap<u16, Format>,
    /// Copies of a style with another number format.
    added: Vec<(usize, u16)>,
}

impl Styles {
    pub fn read(archive: &mut Archive<'_>, part: Option<&str>) -> Outcome<Self> {
        let Some(part) = part else { return Ok(Self::default()) };
        let source = archive.read(part)?;
        let tree = Tree::parse(&source)?;
        let list = |name| tree.root(&source).child(name).into_iter().flat_map(Node::children);
        let nodes = list("cellXfs").map(|style| style.index).collect();
        let parse =
            |item: Node<'_>| Some((item.number("numFmtId")?, Format::parse(&item.attribute("formatCode")?)));
        let custom = list("numFmts").filter_map(parse).collect();
        Ok(Self { part: Some((part.into(), source, tree)), nodes, custom, added: Vec::new() })
    }

    pub fn format(&self, style: usize) -> Format {
        let added = || Some(self.added.get(style.checked_sub(self.nodes.len())?)?.1);
        let id = self.node(style).and_then(|style| style.number("numFmtId")).or_else(added).unwrap_or(0);
        self.custom.get(&id).cloned().unwrap_or_else(|| Format::built_in(id))
    }

    pub fn is_locked(&self, style: usize) -> bool {
        self.node(style).and_then(|style| style.child("protection")).is_none_or(|it| it.flag("locked", true))
    }

    /// A style like `style` with the built-in number format `format`.
    pub fn with_format(&mut self, style: usize, format: u16) -> Outcome<usize> {
        if self.node(style).is_none_or(|node| node.name() != "xf")
            || self.nodes.len() + self.added.len() >= MOST_STYLES
        {
            return refuse(
                "the cell has no date format, and the workbook cannot take one. Send the date as `text`.",
            );
        }
        let known = self.added.iter().position(|added| *added == (style, format));
        self.added.extend(known.is_none().then_some((style, format)));
        Ok(self.nodes.len() + known.unwrap_or(self.added.len() - 1))
    }

    pub fn save(self, archive: &mut Archive<'_>) -> Outcome<()> {
        let Some(((part, source, _), list)) = self.part.as_ref().zip(self.node(0).and_then(Node::parent))
        else {
            return Ok(());
        };
        let mut patch = Patch::new(source);
        if !self.added.is_empty() {
            let count = (self.nodes.len() + self.added.len()).to_string();
            patch.replace(list.tag_range(), &markup::with(list.tag(), "count", &count))?;
        }
        for (style, format) in &self.added {
            let model = list.at(self.nodes[*style]);
            let tag = markup::with(
                &markup::with(model.tag(), "numFmtId", &format.to_string()),
                "applyNumberFormat",
                "1",
            );
            patch.insert(list.inner().end, &(tag + &model.xml()[model.tag().len()..]))?;
        }
        archive.put(part, patch)
    }

    fn node(&self, style: usize) -> Option<Node<'_>> {
        let (_, source, tree) = self.part.as_ref()?;
        Some(tree.root(source).at(*self.nodes.get(style)?))
    }
}
