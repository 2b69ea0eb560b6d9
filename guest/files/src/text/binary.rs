//! The kinds of file that are not text, by their first bytes.

use memchr::memmem;
use rootbound_kit::unread::{self, Unread};

use super::{HEAD, container};
use crate::fs::Contents;

pub const UNKNOWN: &str = "application/octet-stream";
pub const PDF: &str = "application/pdf";
const ZIP: &str = "application/zip";
const TAR: &str = "application/x-tar";
const GZIP: &str = "application/gzip";
const ZSTD: &str = "application/zstd";
/// The container of XLS, DOC and PPT files, among others.
const OLE: &str = "application/x-ole-storage";
const DOCX: &str = "application/vnd.openxmlformats-officedocument.wordprocessingml.document";
const XLSX: &str = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";
const PPTX: &str = "application/vnd.openxmlformats-officedocument.presentationml.presentation";

/// These archives start with an entry that holds their media type.
const SELF_NAMED: [&str; 4] = [
    "application/vnd.oasis.opendocument.text",
    "application/vnd.oasis.opendocument.spreadsheet",
    "application/vnd.oasis.opendocument.presentation",
    "application/epub+zip",
];
/// Where the name of an archive's first entry starts.
const FIRST_NAME: usize = 30;
/// Where a tar file names its format.
const TAR_MAGIC: usize = 257;
/// No signature at the start of a file is longer.
const SIGNATURE: usize = 16;

#[derive(Clone, Copy)]
pub struct Binary {
    pub media_type: &'static str,
}

impl Binary {
    /// Whether models take it as an image.
    pub fn is_image(self) -> bool {
        matches!(self.media_type, "image/png" | "image/jpeg" | "image/gif" | "image/webp")
    }

    pub fn is_known(self) -> bool {
        self.media_type != UNKNOWN
    }

    pub fn is_document(self) -> bool {
        matches!(self.media_type, PDF | OLE | DOCX | XLSX | PPTX) || SELF_NAMED.contains(&self.media_type)
    }

    /// Any archive may be a document whose telling parts come late.
    pub fn could_be_document(self) -> bool {
        self.is_document() || self.media_type == ZIP
    }

    /// The media type, or a shorter name where that is long.
    pub fn kind(self) -> &'static str {
        match self.media_type {
            DOCX => "a Word document (DOCX)",
            XLSX => "an Excel workbook (XLSX)",
            PPTX => "a PowerPoint presentation (PPTX)",
            other => other,
        }
    }

    /// Completes a sentence that starts with the name of `file`.
    pub fn refusal(self, file: &(impl Contents + ?Sized), size: u64) -> String {
        if let Some(unread) = self.unread(file, size) {
            return unread.predicate();
        }
        let advice = match self.media_type {
            _ if self.is_document() => " Use read_document for its text.",
            ZIP | TAR | GZIP => " Use read_document to see what it holds, or unpack to get its files.",
            UNKNOWN => " If it is text after all, name its `encoding`.",
            _ => "",
        };
        format!("is not text but {} ({size} bytes).{advice}", self.media_type)
    }

    /// The same for a tool that changes text.
    pub fn refusal_to_edit(self, file: &(impl Contents + ?Sized), size: u64) -> String {
        if matches!(self.media_type, DOCX | XLSX | PPTX) && self.unread(file, size).is_none() {
            let advice = "Use edit_document to change it, or read_document for its text.";
            return format!("is not text but {}. {advice}", self.kind());
        }
        self.refusal(file, size)
    }

    /// The format, if `read_document` would only refuse it too.
    fn unread(self, file: &(impl Contents + ?Sized), size: u64) -> Option<Unread> {
        match self.media_type {
            OLE => {
                let names = container::outermost_names(file)?;
                let has = |name: &str| names.iter().any(|other| other.eq_ignore_ascii_case(name));
                let is_for_the_reader = ["Workbook", "Book", "EncryptedPackage"].into_iter().any(has);
                (!is_for_the_reader).then(|| Unread::of_container(has))
            }
            ZIP | XLSX => {
                // The list of an archive's entries is at its end.
                let tail = file.read(size.saturating_sub(HEAD as u64), HEAD).ok()?;
                let holds = |name: &[u8]| memmem::find(&tail, name).is_some();
                (holds(b"xl/_rels/workbook.bin.rels") && holds(b"[Content_Types].xml"))
                    .then_some(unread::XLSB)
            }
            UNKNOWN | ZSTD => Unread::of_start(&file.read(0, SIGNATURE).ok()?),
            _ => None,
        }
    }
}

pub fn signature(head: &[u8]) -> Option<&'static str> {
    const SIGNATURES: &[(&[u8], &str)] = &[
        (b"\x89PNG\r\n\x1a\n", "image/png"),
        (b"\xFF\xD8\xFF", "image/jpeg"),
        (b"GIF87a", "image/gif"),
        (b"GIF89a", "image/gif"),
        (b"II*\0", "image/tiff"),
        (b"MM\0*", "image/tiff"),
        (b"PK\x03\x04", ZIP),
        (b"\x1F\x8B", GZIP),
        (b"\x28\xB5\x2F\xFD", ZSTD),
        (b"\xD0\xCF\x11\xE0", OLE),
        (b"\x7FELF", "application/x-executable"),
        (b"\0asm", "application/wasm"),
        (b"SQLite format 3\0", "application/vnd.sqlite3"),
    ];
    if head.starts_with(b"RIFF") && head.get(8..12) == Some(b"WEBP") {
        return Some("image/webp");
    }
    if matches!(head.get(TAR_MAGIC..TAR_MAGIC + 6), Some(b"ustar\0" | b"ustar ")) {
        return Some(TAR);
    }
    let (_, media_type) = SIGNATURES.iter().find(|(magic, _)| head.starts_with(magic))?;
    Some(if *media_type == ZIP { archive_type(head) } else { media_type })
}

fn archive_type(head: &[u8]) -> &'static str {
    if let Some(named) = head.get(FIRST_NAME..).and_then(|entry| entry.strip_prefix(b"mimetype")) {
        return SELF_NAMED.into_iter().find(|known| named.starts_with(known.as_bytes())).unwrap_or(ZIP);
    }
    let holds = |name: &[u8]| memmem::find(head, name).is_some();
    if holds(b"ppt/slide") || holds(b"ppt/presentation") {
        PPTX
    } else if holds(b"word/") {
        DOCX
    } else if holds(b"xl/work") || holds(b"xl/_rels/") {
        XLSX
    } else {
        ZIP
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Cursor, Write};

    use super::*;
    use crate::text::Format;

    fn refusals(file: &[u8]) -> [String; 2] {
        let Format::Binary(binary) = Format::sniff(file) else { panic!("it is taken for text") };
        [binary.refusal(file, file.len() as u64), binary.refusal_to_edit(file, file.len() as u64)]
    }

    /// The last of `streams` is listed after `padding` bytes.
    fn container(padding: usize, streams: &[&str]) -> Vec<u8> {
        let mut file =
            cfb::CompoundFile::create_with_version(cfb::Version::V3, Cursor::new(Vec::new())).unwrap();
        file.create_storage("Objects").unwrap();
        file.create_stream("Data").unwrap().write_all(&vec![1; padding]).unwrap();
        for name in ["Other"].iter().chain(streams) {
            file.create_stream(name).unwrap();
        }
        file.into_inner().into_inner()
    }

    #[test]
    fn a_format_without_a_reader_is_named_at_once() {
        for (file, expected) in [
            (container(0, &["Objects/Workbook", "WordDocument"]), "(DOC), which cannot be read. Ask for"),
            (container(8 << 20, &["PowerPoint Document"]), "saved as PPTX or PDF"),
            (container(0, &["__properties_version1.0"]), "(MSG)"),
            (b"PK\x03\x04\0[Content_Types].xml xl/_rels/workbook.bin.rels".into(), "(XLSB)"),
            (b"\xFD7zXZ\0\0\x04".into(), "an xz archive"),
        ] {
            for refusal in refusals(&file) {
                assert!(refusal.contains(expected) && !refusal.contains("_document"), "{refusal}");
            }
        }
    }

    #[test]
    fn other_formats_get_their_tools() {
        let tar = [&b"a.txt"[..], &[0; TAR_MAGIC - 5], b"ustar\0"].concat();
        for archive in [&tar[..], b"\x1F\x8B\x08\0", b"PK\x03\x04\0"] {
            let [refusal, _] = refusals(archive);
            assert!(refusal.contains("Use read_document") && refusal.contains("or unpack"), "{refusal}");
        }
        let workbook = container(0, &["Objects/WordDocument", "Workbook"]);
        assert!(refusals(&workbook)[0].contains("Use read_document for its text"));
        let [to_read, to_edit] = refusals(b"PK\x03\x04\0word/document.xml");
        assert!(!to_read.contains("edit_document") && to_edit.contains("Use edit_document"), "{to_edit}");
    }

    #[test]
    fn no_wrong_number_in_a_container_panics_or_loops() {
        let file = container(0, &["WordDocument"]);
        for offset in (4..file.len()).step_by(4) {
            for number in [0, 1, 2, 0x7FFF_FFFF_u32] {
                let mut changed = file.clone();
                changed[offset..offset + 4].copy_from_slice(&number.to_le_bytes());
                assert!(refusals(&changed)[0].starts_with("is "));
            }
        }
    }
}
