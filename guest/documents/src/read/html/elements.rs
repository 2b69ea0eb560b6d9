//! What each element means.

use super::css::{self, RaisedClasses};
use super::tokens::Tag;
use crate::read::conversion::Purpose;
use crate::read::flow::{Format, Look, Role, image_mark};

const BLOCKS: &str = "address article aside blockquote body caption center dd details div dl dt fieldset \
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main nav ol option p \
    plaintext pre section summary table tbody td text textarea tfoot th thead tr ul xmp";
const VOID: &str = "area base basefont br col embed frame hr img input link meta param source track wbr";
const LINK_SCHEMES: [&str; 4] = ["http:", "https:", "mailto:", "ftp:"];

/// What text inherits from the elements around it.
#[derive(Clone)]
pub struct Context {
    pub look: Look,
    pub role: Role,
    /// The depth of the list item that it is in.
    pub item: Option<usize>,
    pub is_skipped: bool,
}

impl Default for Context {
    fn default() -> Self {
        Self { look: Look::default(), role: Role::Text, item: None, is_skipped: false }
    }
}

impl Context {
    pub fn apply_name(&mut self, name: &str, purpose: Purpose) {
        let format = &mut self.look.format;
        match name {
            "b" | "strong" => format.bold = true,
            "i" | "em" | "cite" | "dfn" | "var" => format.italic = true,
            "s" | "strike" | "del" => format.strike = true,
            "code" | "kbd" | "samp" | "tt" => format.code = true,
            "sup" => format.raised = true,
            "pre" | "textarea" | "xmp" | "plaintext" => self.role = Role::Code,
            "blockquote" => self.role = Role::Quote,
            "title" | "desc" | "metadata" | "template" | "rp" | "annotation" | "annotation-xml"
            | "mphantom" => {
                self.is_skipped = true;
            }
            // A reading aid would split the phrase.
            "rt" => self.is_skipped |= purpose == Purpose::Searching,
            _ => self.role = heading_level(name).map_or(self.role, Role::Heading),
        }
    }

    /// Returns whether they have any effect.
    pub fn apply_attributes(&mut self, tag: &Tag, classes: &RaisedClasses) -> bool {
        let text = |name| tag.attribute(name).unwrap_or_default();
        let style = text("style");
        let hides = tag.attribute("hidden").is_some() || css::hides(style);
        // The number of a note or of a printed page must not join the word before it.
        let is_number = || ["epub:type", "role"].map(text).iter().any(|kind| is_reference(kind));
        let raises =
            !is_block(&tag.name) && (css::raises(style) || classes.has_any(text("class")) || is_number());
        let is_link = |target: &str| LINK_SCHEMES.iter().any(|scheme| target.starts_with(scheme));
        let link = tag.attribute("href").filter(|target| tag.name == "a" && is_link(target));
        self.look.is_hidden |= hides;
        self.look.format.raised |= raises;
        if let Some(link) = link {
            self.look.link = Some(link.into());
        }
        hides || raises || link.is_some()
    }

    /// Code has no marks, and a heading no emphasis.
    pub fn shown_look(&self) -> Look {
        match self.role {
            Role::Code => Look { is_hidden: self.look.is_hidden, ..Look::default() },
            Role::Heading(_) => {
                let format = Format { raised: self.look.format.raised, ..Format::default() };
                Look { format, ..self.look.clone() }
            }
            _ => self.look.clone(),
        }
    }
}

pub fn is_block(name: &str) -> bool {
    is_among(name, BLOCKS)
}

/// Whether it has no content and no end tag.
pub fn is_void(name: &str) -> bool {
    is_among(name, VOID)
}

pub fn is_among(name: &str, names: &str) -> bool {
    names.as_bytes().split(|byte| *byte == b' ').any(|other| other == name.as_bytes())
}

/// The names of the open elements that a start tag ends, and of those that protect the ones around them.
pub fn implied_ends(name: &str) -> Option<(&'static str, &'static str)> {
    Some(match name {
        "p" | "a" => (if name == "p" { "p" } else { "a" }, BLOCKS),
        "li" => ("li", "ul ol table"),
        "dt" | "dd" => ("dt dd", "dl table"),
        "td" | "th" => ("td th", "table"),
        "tr" => ("tr td th", "table"),
        "thead" | "tbody" | "tfoot" => ("thead tbody tfoot caption tr td th", "table"),
        "option" => ("option", "select"),
        "rt" | "rp" | "rb" => ("rt rp rb", "ruby"),
        "body" => ("head title", ""),
        _ => return None,
    })
}

/// An end tag of any heading ends any other.
pub fn is_ended_by(open: &str, end: &str) -> bool {
    open == end || (heading_level(open).is_some() && heading_level(end).is_some())
}

/// Whether `open` keeps an end tag within it from ending the elements around it.
pub fn shields(open: &str, end: &str) -> bool {
    match end {
        "table" => false,
        "caption" | "thead" | "tbody" | "tfoot" | "tr" | "td" | "th" => open == "table",
        _ => matches!(open, "table" | "td" | "th"),
    }
}

/// Whether it only sets the look of text. Old pages open such elements by the hundred, and close none.
pub fn is_styling(name: &str) -> bool {
    is_among(name, "b big em font i nobr small span strong u")
}

/// The mark that stands for an element which has no text.
pub fn mark(tag: &Tag) -> Option<String> {
    match &*tag.name {
        "img" | "svg" => Some(image_mark(tag.attribute("alt").unwrap_or_default())),
        "audio" | "video" | "embed" | "object" | "iframe" | "frame" => Some("[embedded file]".into()),
        "input" => input(tag),
        "option" => tag.attribute("selected").map(|_| "☒ ".into()),
        _ => None,
    }
}

fn input(tag: &Tag) -> Option<String> {
    match &*tag.attribute("type").unwrap_or_default().to_ascii_lowercase() {
        "checkbox" | "radio" => Some(if tag.attribute("checked").is_some() { "☒" } else { "☐" }.into()),
        "hidden" | "password" => None,
        _ => {
            tag.attribute("value").filter(|value| !value.trim().is_empty()).map(|value| format!("[{value}]"))
        }
    }
}

/// The text before and after an element's own.
pub fn brackets(name: &str) -> (&'static str, &'static str) {
    match name {
        "q" => ("“", "”"),
        "rt" | "mfenced" => ("(", ")"),
        "msqrt" => ("√(", ")"),
        "mtable" => ("[", "]"),
        _ => ("", ""),
    }
}

pub fn heading_level(name: &str) -> Option<usize> {
    match name.as_bytes() {
        [b'h', digit @ b'1'..=b'6'] => Some(usize::from(digit - b'0')),
        _ => None,
    }
}

fn is_reference(kind: &str) -> bool {
    kind.contains("noteref") || kind.contains("pagebreak")
}
