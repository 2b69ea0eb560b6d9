//! The comments on a slide, in the older form and in the newer one, which has replies.

use std::collections::BTreeMap;

use super::shapes::plain_text;
use crate::read::markdown::Markdown;
use crate::read::package::{Package, Relationships};
use crate::read::problem::Outcome;
use crate::read::xml::{Element, Xml};

/// Their names by their ids.
pub struct Authors(BTreeMap<String, String>);

impl Authors {
    pub fn read(package: &mut Package<'_>, parts: &Relationships) -> Outcome<Self> {
        let mut names = BTreeMap::new();
        for kind in ["commentAuthors", "authors"] {
            let Some(part) = parts.first(kind).filter(|part| package.has(part)) else { continue };
            let source = package.read_definitions(part)?;
            let (mut xml, root) = Xml::open(&source)?;
            while let Some(author) = xml.child(&root)? {
                if let (Some(id), Some(name)) = (author.attribute("id"), author.attribute("name")) {
                    names.insert(id.into(), name.into());
                }
            }
        }
        Ok(Self(names))
    }
}

pub fn write(source: &str, authors: &Authors, output: &mut Markdown) -> Outcome<()> {
    let (mut xml, root) = Xml::open(source)?;
    while let Some(comment) = xml.child(&root)? {
        output.block("<!-- Comment -->")?;
        // A comment's own text is stored after its replies.
        let mut replies = Markdown::continued();
        let author_of = |element: &Element<'_>| authors.0.get(&*element.attribute("authorId")?);
        let author = author_of(&comment);
        while let Some(element) = xml.descendant(&comment)? {
            match element.name() {
                "reply" => replies.line(&signed(author_of(&element), &plain_text(&mut xml, &element)?))?,
                "txBody" => output.line(&signed(author, &plain_text(&mut xml, &element)?))?,
                "text" => output.line(&signed(author, xml.text(&element)?.trim()))?,
                _ => {}
            }
        }
        output.push(replies.as_str())?;
    }
    Ok(())
}

fn signed(author: Option<&String>, text: &str) -> String {
    author.map_or_else(|| text.into(), |author| format!("{author}: {text}"))
}
