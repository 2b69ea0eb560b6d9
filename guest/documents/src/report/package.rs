//! Puts a body, its front matter and its design into a DOCX archive.

use std::io::{Cursor, Write};

use rootbound_kit::{Code, Error, Result};
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::body::Body;
use super::design::{Design, Edge};
use super::front::Front;
use super::relations::{Related, Relations, image_name};

const DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n";
const NAMESPACES: &str = include_str!("parts/namespaces.txt");
const OFFICE_TYPE: &str = "application/vnd.openxmlformats-officedocument";
const SEPARATOR_IDS: &str = r#"<w:footnotePr><w:footnote w:id="-1"/><w:footnote w:id="0"/></w:footnotePr>"#;

type Archive = ZipWriter<Cursor<Vec<u8>>>;

/// A part that the main one refers to.
struct Part<'a> {
    /// Its id, and its file's name without the extension.
    name: String,
    kind: &'static str,
    root: &'static str,
    xml: String,
    relations: Option<&'a Relations>,
}

pub fn build(front: &Front<'_>, design: &Design, body: &Body<'_>) -> Result<Vec<u8>> {
    pack(front, design, body)
        .map_err(|error| Error::new(Code::IO, format!("the report was not packed: {error}")))
}

fn pack(front: &Front<'_>, design: &Design, body: &Body<'_>) -> ZipResult<Vec<u8>> {
    let images = &body.images.embedded;
    // Growing by doubling would hold the images three times over.
    let image_size: usize = images.iter().map(|image| image.bytes.len()).sum();
    let buffer = Vec::with_capacity(image_size + body.xml.len() / 4 + (64 << 10));
    let mut archive = ZipWriter::new(Cursor::new(buffer));

    let others = other_parts(front, design, body);
    add_xml(&mut archive, "[Content_Types].xml", &[&content_types(&others)])?;
    add_xml(&mut archive, "_rels/.rels", &[include_str!("parts/package-relationships.xml")])?;
    add_xml(&mut archive, "docProps/core.xml", &[&front.properties()])?;
    add_document(&mut archive, front, design, body)?;
    let related: Vec<_> = others.iter().map(|part| Related { name: &part.name, kind: part.kind }).collect();
    add_xml(&mut archive, "word/_rels/document.xml.rels", &[&body.relations.markup(&related, images)])?;
    for Part { name, root, xml, relations, .. } in &others {
        add_part(&mut archive, name, root, &[xml])?;
        if let Some(relations) = relations.filter(|relations| !relations.is_empty()) {
            add_xml(&mut archive, &format!("word/_rels/{name}.xml.rels"), &[&relations.markup(&[], images)])?;
        }
    }
    for (index, image) in images.iter().enumerate() {
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        archive.start_file(format!("word/{}", image_name(index, image)), stored)?;
        archive.write_all(&image.bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}

fn other_parts<'a>(front: &Front<'_>, design: &'a Design, body: &'a Body<'_>) -> Vec<Part<'a>> {
    let part = |kind: &'static str, root, xml| Part { name: kind.into(), kind, root, xml, relations: None };
    let mut parts = vec![
        part("styles", "w:styles", design.styles.markup(front.language.as_ref())),
        part("settings", "w:settings", settings(front, design, body)),
        part("numbering", "w:numbering", body.lists.definitions()),
    ];
    if !design.theme.is_empty() {
        let formats = include_str!("parts/theme-formats.xml");
        parts.push(part(
            "theme",
            "a:theme",
            format!("<a:themeElements>{}{formats}</a:themeElements>", design.theme),
        ));
    }
    if !body.footnotes.is_empty() {
        let relations = Some(&body.footnotes.relations);
        parts.push(Part { relations, ..part("footnotes", "w:footnotes", body.footnotes.markup()) });
    }
    for (index, text) in design.margin_texts.iter().enumerate() {
        let (name, relations) = (margin_part_name(text.edge, index), Some(&text.relations));
        parts.push(Part { name, relations, ..part(text.edge.name(), text.edge.root(), text.xml.clone()) });
    }
    parts
}

fn margin_part_name(edge: Edge, index: usize) -> String {
    format!("{}{}", edge.name(), index + 1)
}

fn settings(front: &Front<'_>, design: &Design, body: &Body<'_>) -> String {
    let mut xml = design.settings.clone();
    if !body.footnotes.is_empty() {
        xml += SEPARATOR_IDS;
    }
    xml += include_str!("parts/compatibility.xml");
    match &front.language {
        Some(language) => xml + &format!("<w:themeFontLang {}/>", language.attributes()),
        None => xml + &design.theme_languages,
    }
}

fn content_types(parts: &[Part<'_>]) -> String {
    let mut overrides = String::new();
    for Part { name, kind, .. } in parts {
        let family = if *kind == "theme" { "" } else { ".wordprocessingml" };
        overrides += &format!(
            r#"<Override PartName="/word/{name}.xml" ContentType="{OFFICE_TYPE}{family}.{kind}+xml"/>"#
        );
    }
    format!(include_str!("parts/content-types.xml"), overrides = overrides)
}

fn add_document(archive: &mut Archive, front: &Front<'_>, design: &Design, body: &Body<'_>) -> ZipResult<()> {
    let mut references = String::new();
    for (index, text) in design.margin_texts.iter().enumerate() {
        let (edge, id) = (text.edge.name(), margin_part_name(text.edge, index));
        references += &format!(r#"<w:{edge}Reference w:type="{}" r:id="{id}"/>"#, text.pages);
    }
    let sections = body.landscapes.divide(&body.xml, design.page.text_width());
    let mut ends = Vec::new();
    for (index, section) in sections.iter().enumerate() {
        let properties = design.page.section(section.text_width, &references, index == 0);
        // Each section but the last has its properties in its last paragraph.
        ends.push(if index + 1 < sections.len() {
            format!(r#"<w:p><w:pPr><w:pStyle w:val="TableGap"/>{properties}</w:pPr></w:p>"#)
        } else {
            properties
        });
    }
    let front = front.markup(&body.contents);
    let mut pieces = vec!["<w:body>", &front];
    pieces.extend(sections.iter().zip(&ends).flat_map(|(section, end)| [section.xml, end]));
    pieces.push("</w:body>");
    add_part(archive, "document", "w:document", &pieces)
}

fn add_part(archive: &mut Archive, name: &str, root: &str, pieces: &[&str]) -> ZipResult<()> {
    // Older programs do not know the relative size that a template's drawing may have.
    let is_newer = pieces.iter().any(|piece| piece.contains("<wp14:"));
    let ignorable = if is_newer { r#"mc:Ignorable="wp14""# } else { "" };
    let start = format!("<{root} {}{ignorable}>", NAMESPACES.replace('\n', " "));
    let end = format!("</{root}>");
    add_xml(archive, &format!("word/{name}.xml"), &[&[&*start], pieces, &[&*end]].concat())
}

fn add_xml(archive: &mut Archive, name: &str, pieces: &[&str]) -> ZipResult<()> {
    archive.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Deflated))?;
    Ok([DECLARATION].iter().chain(pieces).try_for_each(|piece| archive.write_all(piece.as_bytes()))?)
}
