//! Puts a body, its front matter and the fixed parts into a DOCX archive.

use std::io::{Cursor, Write};

use rootbound_kit::{Code, Error, Result};
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::body::{Body, CONTENTS_LEVELS, bookmark};
use super::markup::{Layout, Paragraph, escape};

const DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n";
const WORD: &str = "http://schemas.openxmlformats.org/wordprocessingml/2006/main";
const RELATIONSHIP: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const PACKAGE: &str = "http://schemas.openxmlformats.org/package/2006/relationships";

const FIXED_PARTS: [(&str, &str); 5] = [
    ("[Content_Types].xml", include_str!("parts/content-types.xml")),
    ("_rels/.rels", include_str!("parts/package-relationships.xml")),
    ("word/styles.xml", include_str!("parts/styles.xml")),
    ("word/settings.xml", include_str!("parts/settings.xml")),
    ("word/footer.xml", include_str!("parts/footer.xml")),
];

type Archive = ZipWriter<Cursor<Vec<u8>>>;

pub fn build(title: &str, author: Option<&str>, body: &Body<'_>) -> Result<Vec<u8>> {
    pack(title, author, body)
        .map_err(|error| Error::new(Code::IO, format!("the report was not packed: {error}")))
}

fn pack(title: &str, author: Option<&str>, body: &Body<'_>) -> ZipResult<Vec<u8>> {
    // Growing by doubling would hold the images three times over.
    let images: usize = body.images.embedded.iter().map(|image| image.bytes.len()).sum();
    let mut archive =
        ZipWriter::new(Cursor::new(Vec::with_capacity(images + body.xml.len() / 4 + (64 << 10))));
    for (name, xml) in FIXED_PARTS {
        add_xml(&mut archive, name, &[xml])?;
    }
    let creator = escape(author.unwrap_or_default());
    let properties = format!(include_str!("parts/properties.xml"), title = escape(title), author = creator);
    add_xml(&mut archive, "docProps/core.xml", &[&properties])?;

    let mut front = Paragraph::of(title).finish(Layout::styled("Title"));
    front.extend(author.map(|author| Paragraph::of(author).finish(Layout::styled("Subtitle"))));
    let start = format!(r#"<w:document xmlns:w="{WORD}" xmlns:r="{RELATIONSHIP}"><w:body>"#);
    let (contents, page) = (table_of_contents(&body.contents), include_str!("parts/page.xml"));
    let document = [&start, &front, &contents, &body.xml, page, "</w:body></w:document>"];
    add_xml(&mut archive, "word/document.xml", &document)?;

    let numbering = format!(r#"<w:numbering xmlns:w="{WORD}">{}</w:numbering>"#, body.lists.definitions());
    add_xml(&mut archive, "word/numbering.xml", &[&numbering])?;
    add_xml(&mut archive, "word/_rels/document.xml.rels", &[&relationships(body)])?;
    for (index, image) in body.images.embedded.iter().enumerate() {
        let stored = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        archive.start_file(format!("word/media/image{index}.{}", image.format), stored)?;
        archive.write_all(&image.bytes)?;
    }
    Ok(archive.finish()?.into_inner())
}

fn add_xml(archive: &mut Archive, name: &str, pieces: &[&str]) -> ZipResult<()> {
    archive.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Deflated))?;
    Ok([DECLARATION].iter().chain(pieces).try_for_each(|piece| archive.write_all(piece.as_bytes()))?)
}

fn relationships(body: &Body<'_>) -> String {
    let mut xml = format!(r#"<Relationships xmlns="{PACKAGE}">"#);
    let mut add = |id: &str, kind: &str, target: &str, mode: &str| {
        xml += &format!(r#"<Relationship Id="{id}" Type="{RELATIONSHIP}/{kind}" Target="{target}"{mode}/>"#);
    };
    for part in ["styles", "settings", "numbering", "footer"] {
        add(part, part, &format!("{part}.xml"), "");
    }
    for (index, image) in body.images.embedded.iter().enumerate() {
        add(&format!("image{index}"), "image", &format!("media/image{index}.{}", image.format), "");
    }
    for (index, link) in body.links.iter().enumerate() {
        add(&format!("link{index}"), "hyperlink", &escape(link.url()), r#" TargetMode="External""#);
    }
    xml + "</Relationships>"
}

/// A TOC field with its entries filled in, so that it shows without being updated. Only a word
/// processor knows where pages break, so the entries are links without page numbers (`\n`).
fn table_of_contents(entries: &[(usize, String)]) -> String {
    if entries.is_empty() {
        return String::new();
    }
    let mark = |kind: &str| format!(r#"<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>"#);
    let code =
        format!(r#"<w:instrText xml:space="preserve"> TOC \o "1-{CONTENTS_LEVELS}" \h \n </w:instrText>"#);
    let (field_start, field_end) =
        (format!("{}<w:r>{code}</w:r>{}", mark("begin"), mark("separate")), mark("end"));

    let mut xml = String::from("<w:sdt><w:sdtPr><w:docPartObj>");
    xml += r#"<w:docPartGallery w:val="Table of Contents"/><w:docPartUnique/>"#;
    xml += "</w:docPartObj></w:sdtPr><w:sdtContent>";
    xml += &Paragraph::of("Contents").finish(Layout::styled("TOCHeading"));
    for (index, (level, text)) in entries.iter().enumerate() {
        let link = format!(r#"<w:hyperlink w:anchor="{}">"#, bookmark(index));
        let before = if index == 0 { &field_start } else { "" };
        let after = if index + 1 == entries.len() { &field_end } else { "" };
        let entry = Paragraph::of(text).between(&link, "</w:hyperlink>").between(before, after);
        xml += &entry.finish(Layout::styled(&format!("TOC{level}")));
    }
    xml + "</w:sdtContent></w:sdt>"
}
