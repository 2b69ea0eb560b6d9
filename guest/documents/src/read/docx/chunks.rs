//! Files that a body embeds with `altChunk`, and that Word shows as part of it: HTML, MHTML, text or DOCX.

use std::collections::BTreeMap;

use rootbound_kit::Room;

use super::story::Story;
use crate::read::content::Content;
use crate::read::conversion::{Purpose, Request};
use crate::read::flow::{Paragraph, Role};
use crate::read::html::{self, Output};
use crate::read::limits::{self, Limit};
use crate::read::package::{Package, Relationships};
use crate::read::problem::{Outcome, Problem};
use crate::read::selection::Selection;
use crate::read::{formats, mail};

const KIND: &str = "aFChunk";
const UNREAD: &str = "[embedded file]";

pub struct Chunks {
    by_part: BTreeMap<String, Vec<u8>>,
    /// Every use counts, because a body can embed one part many times.
    expansion: Limit,
}

impl Default for Chunks {
    fn default() -> Self {
        Self { by_part: BTreeMap::new(), expansion: limits::ARCHIVE }
    }
}

impl Chunks {
    pub fn read(package: &mut Package<'_>, links: &Relationships) -> Outcome<Self> {
        let mut chunks = Self::default();
        for part in links.all(KIND) {
            if package.has(part) && !chunks.by_part.contains_key(part) {
                chunks.by_part.insert(part.into(), package.read_bytes(part, limits::CHAPTER)?);
            }
        }
        Ok(chunks)
    }

    /// Returns whether `part` could be read. If not, a mark stands for it.
    pub fn write(
        &mut self,
        part: Option<&str>,
        purpose: Purpose,
        story: &mut Story<'_, '_, '_>,
    ) -> Outcome<bool> {
        let output: &mut dyn Output = match story {
            Story::Body { blocks, .. } => *blocks,
            Story::Nested(lines) => *lines,
        };
        let outcome = match part.and_then(|part| self.by_part.get_key_value(part)) {
            Some((name, bytes)) => write(name, bytes, purpose, &mut self.expansion, output),
            None => Err(Problem::Unknown),
        };
        match outcome {
            Ok(()) => Ok(true),
            Err(problem @ Problem::TooLarge(_)) => Err(problem),
            Err(_) => output.plain(UNREAD.into()).map(|()| false),
        }
    }
}

/// The content decides, since some writers name every part `afchunk.dat`.
fn write(
    name: &str,
    bytes: &[u8],
    purpose: Purpose,
    expansion: &mut Limit,
    output: &mut dyn Output,
) -> Outcome<()> {
    expansion.spend(bytes.len())?;
    if bytes.starts_with(b"PK\x03\x04") {
        return write_document(Content::Held(bytes.into()), purpose, expansion, output);
    }
    let is_text = name.to_ascii_lowercase().ends_with(".txt");
    if !is_text && mail::could_be(bytes, name) {
        return mail::write_body(bytes, purpose, output);
    }
    let text = html::decode(bytes.into(), None);
    let is_page = html::page::could_be(bytes, name);
    if text.contains('\0')
        || text.starts_with("{\\rtf")
        || (text.starts_with("<?xml") && !is_page && !is_text)
    {
        Err(Problem::Unknown)
    } else if !is_text && (is_page || text.trim_start().starts_with('<')) {
        html::write(&text, purpose, output)
    } else {
        text.lines().try_for_each(|line| output.plain(line.into()))
    }
}

fn write_document(
    file: Content<'_>,
    purpose: Purpose,
    expansion: &mut Limit,
    output: &mut dyn Output,
) -> Outcome<()> {
    let mut package = Package::open(&file)?;
    for index in 0..package.entry_count() {
        expansion.spend(package.entry(index)?.size.try_into().unwrap_or(usize::MAX))?;
    }
    let parts = package.relationships("")?;
    let main = parts.first("officeDocument").ok_or(Problem::Unknown)?;
    // An archive can hold itself, so a document that embeds further documents is not entered.
    for part in package.relationships(main)?.all(KIND) {
        if package.read_bytes(part, limits::CHAPTER)?.starts_with(b"PK\x03\x04") {
            return Err(Problem::Unknown);
        }
    }
    drop(package);

    let (selection, room) = (&Selection::default(), Room::of_bytes(limits::TEXT.most));
    let converted = formats::convert(file, Request { purpose, selection, from: None, start: 0, room })?;
    // Headings are written as such, so that they reach the outline.
    let (text, mut written) = (&converted.text, 0);
    for heading in &converted.headings {
        let line_start = text[..heading.title.start].rfind('\n').unwrap_or(0);
        output.plain(text[written..line_start.max(written)].into())?;
        let (title, role) = (text[heading.title.clone()].into(), Role::Heading(heading.level));
        output.paragraph(Paragraph { text: title, role, marker: None, level: 0 })?;
        written = heading.title.end;
    }
    output.plain(text[written..].into())
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, Write};

    use rootbound_kit::Code;
    use zip::write::SimpleFileOptions;

    use crate::testing::{assert_pages_resume, assert_refused, docx, read};

    const CHUNK: &str = r#"<altChunk r:id="aFChunk"/>"#;

    fn embedding(body: &str, chunk: &[u8]) -> Vec<u8> {
        let links = r#"<all><one Id="aFChunk" Type="x/aFChunk" Target="chunk.dat"/></all>"#;
        let root = r#"<all><one Id="1" Type="x/officeDocument" Target="main"/></all>"#;
        let main = format!("<document><body>{body}</body></document>");
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let parts = [("_rels/.rels", root), ("_rels/main.rels", links), ("main", &main)];
        for (name, content) in
            parts.map(|(name, text)| (name, text.as_bytes())).into_iter().chain([("chunk.dat", chunk)])
        {
            archive.start_file(name, SimpleFileOptions::default()).unwrap();
            archive.write_all(content).unwrap();
        }
        archive.finish().unwrap().into_inner()
    }

    #[test]
    fn each_kind_gives_its_text_in_place() {
        let mhtml = b"MIME-Version: 1.0\nContent-Type: multipart/related; boundary=b\n\n--b\n\
            Content-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n<p>Caf=C3=A9</p>\n--b--\n";
        let nested = docx(
            r#"<p><pPr><outlineLvl val="0"/></pPr><r><t>Part</t></r></p><p><r><t>Inner</t></r></p>"#,
            &[],
        );
        for (chunk, expected) in [
            (&b"<html><h2>Terms</h2><p>Caf\xE9</html>"[..], "## Terms\n\nCafé"),
            (mhtml, "Café"),
            (b"a < b\r\nnext", "a < b\n\nnext"),
            (&nested, "# Part\n\nInner"),
            (br"{\rtf1 text}", "[embedded file]"),
            (&embedding(CHUNK, &nested), "[embedded file]"),
        ] {
            let body = format!("<p><r><t>Before</t></r></p>{CHUNK}<p><r><t>After</t></r></p>");
            assert_eq!(read(embedding(&body, chunk)).unwrap(), format!("Before\n\n{expected}\n\nAfter\n"));
        }
    }

    #[test]
    fn a_cell_can_hold_one_and_a_missing_one_is_marked() {
        let table = format!(r#"<tbl><tr><tc>{CHUNK}</tc><tc><altChunk r:id="lost"/></tc></tr></tbl>"#);
        let shown = read(embedding(&table, b"<p>a<p>b")).unwrap();
        assert_eq!(shown, "| a<br>b | [embedded file] |\n| --- | --- |\n");
    }

    #[test]
    fn pages_resume_between_them_and_every_use_counts() {
        assert_pages_resume(&embedding(
            &format!("<p/>{CHUNK}").repeat(300),
            b"<ul><li>An item that fills a line<li>And more</ul>",
        ));
        assert_refused(
            embedding(&CHUNK.repeat(101), &[0; 1 << 20]),
            Code::TOO_LARGE,
            "expands to over 100 MiB",
        );
    }
}
