//! The kinds of file that are not text, by their first bytes.

use memchr::memmem;

pub const UNKNOWN: &str = "application/octet-stream";
pub const PDF: &str = "application/pdf";
const ZIP: &str = "application/zip";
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

    /// Completes a sentence that starts with the file's name.
    pub fn refusal(self, size: u64) -> String {
        let advice = match self.media_type {
            _ if self.is_document() => " Use read_document for its text.",
            ZIP => " Use read_document to list it.",
            UNKNOWN => " If it is text after all, name its `encoding`.",
            _ => "",
        };
        format!("is not text but {} ({size} bytes).{advice}", self.media_type)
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
        (b"\x1F\x8B", "application/gzip"),
        (b"\x28\xB5\x2F\xFD", "application/zstd"),
        (b"\xD0\xCF\x11\xE0", OLE),
        (b"\x7FELF", "application/x-executable"),
        (b"\0asm", "application/wasm"),
        (b"SQLite format 3\0", "application/vnd.sqlite3"),
    ];
    if head.starts_with(b"RIFF") && head.get(8..12) == Some(b"WEBP") {
        return Some("image/webp");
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
