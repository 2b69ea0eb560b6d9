//! How a report looks. The default is the built-in design, and a template gives another.

use super::lists::Numbering;
use super::page::PageSetup;
use super::relations::Relations;
use super::styles::Styles;

#[derive(Default)]
pub struct Design {
    pub page: PageSetup,
    pub styles: Styles,
    pub numbering: Numbering,
    pub margin_texts: Vec<MarginText>,
    /// Whether one of `margin_texts` shows the page's number.
    pub numbers_pages: bool,
    /// This and the following are markup from a template, or empty.
    pub theme: String,
    pub theme_languages: String,
    pub settings: String,
    /// What the template has that was not taken.
    pub remark: Option<String>,
}

/// A header or a footer.
pub struct MarginText {
    pub edge: Edge,
    /// `default`, `first` or `even`.
    pub pages: &'static str,
    pub xml: String,
    pub relations: Relations,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edge {
    Header,
    Footer,
}

impl Edge {
    pub fn name(self) -> &'static str {
        match self {
            Self::Header => "header",
            Self::Footer => "footer",
        }
    }

    /// The root element of its part.
    pub fn root(self) -> &'static str {
        match self {
            Self::Header => "w:hdr",
            Self::Footer => "w:ftr",
        }
    }
}

impl Design {
    /// Adds a footer with the page's number, unless the design has either.
    pub fn number_pages(&mut self) {
        let is_usual_footer = |text: &MarginText| text.edge == Edge::Footer && text.pages == "default";
        // Word leaves an empty footer behind in a document that only has a header.
        let has_footer =
            self.margin_texts.iter().any(|text| is_usual_footer(text) && text.xml.contains("<w:r>"));
        if !has_footer && !self.numbers_pages {
            self.margin_texts.retain(|text| !is_usual_footer(text));
            let xml = include_str!("parts/footer.xml").into();
            let relations = Relations::default();
            self.margin_texts.push(MarginText { edge: Edge::Footer, pages: "default", xml, relations });
        }
    }
}
