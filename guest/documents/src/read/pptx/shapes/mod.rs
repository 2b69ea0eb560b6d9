//! Walks the shapes of a slide or of its notes. Groups and unknown wrappers are entered.

mod chart;
mod diagram;
mod text;

pub use self::chart::read as read_chart;
use self::text::Setting;
pub use self::text::plain_text;
use super::bullets::ListStyle;
use super::layouts::{Layout, Placeholder, Use};
use crate::read::conversion::Purpose;
use crate::read::flow::{Format, Line, Lines, Paragraph, Role, Sink, placeholder};
use crate::read::limits::Limit;
use crate::read::package::{Package, Relationships};
use crate::read::problem::Outcome;
use crate::read::xml::{Element, Xml};

/// What a cell, row or mark takes in memory while its slide is held.
pub const PIECE_COST: usize = 16;

#[derive(Default)]
pub struct Content {
    pub is_hidden: bool,
    pub title: String,
    pub blocks: Vec<Block>,
}

pub enum Block {
    Text(Vec<Paragraph>),
    Table(Vec<Vec<String>>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Slide,
    Notes,
}

pub struct Walker<'a, 'b> {
    pub package: &'a mut Package<'b>,
    pub links: &'a Relationships,
    pub layout: &'a Layout,
    pub kind: Kind,
    pub purpose: Purpose,
    pub room: &'a mut Limit,
}

/// What the start of a shape says about it.
#[derive(Default)]
struct Shape<'a> {
    is_hidden: bool,
    description: String,
    /// Where a click on it leads.
    link: Option<&'a str>,
    placeholder: Option<Placeholder>,
}

impl Block {
    pub fn line(text: String) -> Self {
        Self::Text(vec![Paragraph { text, role: Role::Text, marker: None, level: 0 }])
    }

    pub fn write(self, sink: &mut dyn Sink) -> Outcome<()> {
        match self {
            Self::Text(paragraphs) => paragraphs.into_iter().try_for_each(|text| sink.paragraph(text)),
            Self::Table(rows) => sink.table(&rows),
        }
    }
}

impl<'a> Walker<'a, '_> {
    pub fn read(mut self, source: &str) -> Outcome<Content> {
        let (mut xml, root) = Xml::open(source)?;
        let mut content = Content { is_hidden: !root.flag("show", true), ..Content::default() };
        self.group(&mut xml, &root, Shape::default(), &mut content)?;
        Ok(content)
    }

    fn group(
        &mut self,
        xml: &mut Xml<'_>,
        parent: &Element<'_>,
        mut group: Shape<'a>,
        content: &mut Content,
    ) -> Outcome<()> {
        while let Some(element) = xml.descendant(parent)? {
            let member = Shape { is_hidden: group.is_hidden, ..Shape::default() };
            match element.name() {
                "cNvPr" => group.is_hidden |= element.flag("hidden", false),
                "grpSp" => self.group(xml, &element, member, content)?,
                "sp" | "cxnSp" | "pic" | "graphicFrame" => self.shape(xml, &element, member, content)?,
                "Fallback" | "timing" | "extLst" => xml.skip(&element)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn shape(
        &mut self,
        xml: &mut Xml<'_>,
        parent: &Element<'_>,
        mut shape: Shape<'a>,
        content: &mut Content,
    ) -> Outcome<()> {
        // What the shape is, if it shows something that is not text.
        let mut object = (parent.name() == "pic").then_some("image");
        while let Some(element) = xml.descendant(parent)? {
            match element.name() {
                "cNvPr" => {
                    shape.is_hidden |= element.flag("hidden", false);
                    shape.description = element.attribute("descr").unwrap_or_default().into();
                }
                "hlinkClick" => shape.link = self.link(&element),
                "ph" => shape.placeholder = Some(Placeholder::of(&element)),
                "txBody" => self.text(xml, &element, &shape, content)?,
                "tbl" => self.table(xml, &element, &shape, content)?,
                "chart" | "relIds" => self.graphic(&element, &shape, content)?,
                "blip" => object = object.or(Some("image")),
                "videoFile" | "quickTimeFile" => object = Some("video"),
                "audioFile" | "wavAudioFile" => object = Some("audio"),
                "oleObj" => object = Some("embedded file"),
                "Fallback" | "extLst" => xml.skip(&element)?,
                _ => {}
            }
        }
        if let Some(object) = object {
            content.blocks.push(self.mark(object, &shape)?);
        }
        Ok(())
    }

    fn text(
        &mut self,
        xml: &mut Xml<'_>,
        body: &Element<'_>,
        shape: &Shape<'a>,
        content: &mut Content,
    ) -> Outcome<()> {
        let purpose = shape.placeholder.map(|placeholder| placeholder.purpose);
        let is_title = purpose == Some(Use::Title) && self.kind == Kind::Slide && content.title.is_empty();
        let style =
            shape.placeholder.map(|placeholder| self.layout.list_style(placeholder)).unwrap_or_default();
        let setting =
            Setting { style, has_emphasis: !is_title, is_hidden: shape.is_hidden, link: shape.link };
        let paragraphs = self.paragraphs(xml, body, setting)?;
        let has_letters = || paragraphs.iter().any(|paragraph| paragraph.text.contains(char::is_alphabetic));
        match purpose {
            _ if paragraphs.is_empty() => {}
            _ if is_title => content.title = flattened(paragraphs)?,
            Some(Use::SlideNumber | Use::Margin) if self.kind == Kind::Notes => {}
            // The slide's marker has its number, and the stored one may be out of date.
            Some(Use::SlideNumber) if !has_letters() => {}
            _ => content.blocks.push(Block::Text(paragraphs)),
        }
        Ok(())
    }

    /// Every row has a cell for each column, even where a merged one covers it.
    fn table(
        &mut self,
        xml: &mut Xml<'_>,
        table: &Element<'_>,
        shape: &Shape<'a>,
        content: &mut Content,
    ) -> Outcome<()> {
        let mut rows: Vec<Vec<String>> = Vec::new();
        while let Some(element) = xml.descendant(table)? {
            match (element.name(), rows.last_mut()) {
                ("tr", _) => {
                    self.room.spend(PIECE_COST)?;
                    rows.push(Vec::new());
                }
                ("tc", Some(row)) => {
                    self.room.spend(PIECE_COST)?;
                    let is_hidden =
                        shape.is_hidden || element.flag("hMerge", false) || element.flag("vMerge", false);
                    let setting =
                        Setting { style: ListStyle::default(), has_emphasis: true, is_hidden, link: None };
                    row.push(flattened(self.paragraphs(xml, &element, setting)?)?);
                }
                _ => {}
            }
        }
        self.room.spend(PIECE_COST)?;
        rows.retain(|row| !row.is_empty());
        content.blocks.push(Block::Table(rows));
        Ok(())
    }

    /// A chart or a SmartArt diagram, whose text is in a part of its own.
    fn graphic(&mut self, element: &Element<'_>, shape: &Shape<'a>, content: &mut Content) -> Outcome<()> {
        let is_chart = element.name() == "chart";
        content.blocks.push(self.mark(if is_chart { "chart" } else { "diagram" }, shape)?);
        let part =
            element.attribute(if is_chart { "id" } else { "dm" }).and_then(|id| self.links.target(&id));
        if let Some(part) = part.filter(|part| !shape.is_hidden && self.package.has(part)) {
            let read = if is_chart { chart::read } else { diagram::read };
            content.blocks.extend(read(&self.package.read(part)?, self.room)?);
        }
        Ok(())
    }

    fn mark(&mut self, object: &str, shape: &Shape<'a>) -> Outcome<Block> {
        let mut text = placeholder(object, &shape.description);
        if let Some(url) = shape.link {
            text = format!("[{text}]({url})");
        }
        self.room.spend(PIECE_COST + text.len())?;
        let mut line = Line::new(self.purpose);
        line.push(&text, Format { hidden: shape.is_hidden, ..Format::default() });
        Ok(Block::line(line.finish()))
    }

    /// Reads an `hlinkClick` element. A jump to another slide is no link.
    pub fn link(&self, element: &Element<'_>) -> Option<&'a str> {
        let action = element.attribute("action").unwrap_or_default();
        let leads_out =
            ["ppaction://hlinkfile", "ppaction://hlinkpres"].iter().any(|kind| action.starts_with(kind));
        self.links.target(&element.attribute("id")?).filter(|_| action.is_empty() || leads_out)
    }
}

fn flattened(paragraphs: Vec<Paragraph>) -> Outcome<String> {
    let mut lines = Lines::default();
    paragraphs.into_iter().try_for_each(|paragraph| lines.paragraph(paragraph))?;
    Ok(lines.0.into_string())
}
