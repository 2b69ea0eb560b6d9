//! Builds the documents that the tests read, and takes apart the reports that they write.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};
use std::path::Path;

use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

/// The header of a PNG image, followed by bytes to recognise it by.
pub fn png(mark: &str) -> Vec<u8> {
    [b"\x89PNG\r\n\x1A\n\0\0\0\rIHDR\0\0\0\x10\0\0\0\x10\x08\x02\0\0\0", mark.as_bytes()].concat()
}

/// Every part of an archive, expanded.
pub fn parts(path: &Path) -> BTreeMap<String, String> {
    let mut archive = ZipArchive::new(std::fs::File::open(path).unwrap()).unwrap();
    let part = |index| {
        let (mut entry, mut bytes) = (archive.by_index(index).ok()?, Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        Some((entry.name().into(), String::from_utf8_lossy(&bytes).into()))
    };
    (0..).map_while(part).collect()
}

pub fn archive(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

const MAIN: (&str, &str) = ("_rels/.rels", r#"<all><one Type="x/officeDocument" Target="main"/></all>"#);

pub fn docx(body: &str) -> Vec<u8> {
    archive(&[MAIN, ("main", &format!("<document><body>{body}</body></document>"))])
}

pub fn paragraph(text: &str) -> String {
    format!("<p><r><t>{text}</t></r></p>")
}

pub fn xlsx(rows: &str) -> Vec<u8> {
    archive(&[
        MAIN,
        ("main", r#"<workbook><sheet name="S" id="1"/></workbook>"#),
        ("_rels/main.rels", r#"<all><one Id="1" Target="sheet"/></all>"#),
        ("sheet", &format!("<worksheet>{rows}</worksheet>")),
    ])
}

/// A PDF of one page. `objects` are numbered from 4, and the first is the page's content.
pub fn pdf(objects: &[Vec<u8>]) -> Vec<u8> {
    let names: String = (4..4 + objects.len()).map(|number| format!("/X{number} {number} 0 R ")).collect();
    let resources = format!("/Font << /F << /BaseFont /Helvetica >> >> /XObject << {names} >>");
    let frame = [
        "<< /Type /Catalog /Pages 2 0 R >>".into(),
        "<< /Type /Pages /Kids [3 0 R] >>".into(),
        format!("<< /Type /Page /Contents 4 0 R /Resources << {resources} >> >>").into_bytes(),
    ];
    let mut file = b"%PDF-1.7\n".to_vec();
    for (number, object) in (1..).zip(frame.iter().chain(objects)) {
        file.extend([format!("{number} 0 obj\n").as_bytes(), object, b"\nendobj\n"].concat());
    }
    [&file[..], b"trailer\n<< /Root 1 0 R >>\n%%EOF\n"].concat()
}

/// A compressed PDF stream, with further `entries` in its dictionary.
pub fn stream(entries: &str, content: &str) -> Vec<u8> {
    // An archive's entry is the same compression as PDF's, less a header of two bytes.
    let mut data = vec![0x78, 0x9C];
    let mut packed = ZipArchive::new(Cursor::new(archive(&[("a", content)]))).unwrap();
    packed.by_index_raw(0).unwrap().read_to_end(&mut data).unwrap();
    let start = format!("<< {entries} /Filter /FlateDecode /Length {} >>\nstream\n", data.len());
    [start.as_bytes(), &data, b"\nendstream"].concat()
}
