//! Why a document cannot be read.

use rootbound_kit::{Code, Error, excerpt};

pub type Outcome<T> = Result<T, Problem>;

#[derive(Debug, PartialEq, Eq)]
pub enum Problem {
    Unknown,
    /// An Office format from before 2007.
    Legacy,
    Encrypted,
    Scanned,
    /// Its text is drawn with fonts that do not say which characters they show.
    Unmapped,
    Damaged(&'static str),
    TooLarge(&'static str),
}

impl Problem {
    pub fn about(&self, path: &str) -> Error {
        let predicate = match self {
            Self::Unknown => "is not a DOCX, XLSX or PDF file. For text or an image, use read_file.",
            Self::Legacy => {
                "is in an old Office format, such as DOC or XLS. Ask for a DOCX, XLSX or PDF copy."
            }
            Self::Encrypted => "is encrypted. Ask for a copy without a password.",
            Self::Scanned => {
                "looks scanned: it has images and no text. It needs OCR, which this tool does not do."
            }
            Self::Unmapped => "has fonts that do not say which characters they show. It needs OCR.",
            Self::Damaged(how) => &format!("is damaged: {how}. Ask for another copy."),
            Self::TooLarge(how) => &format!("is too large: {how}. Ask for a part of it."),
        };
        let code = if matches!(self, Self::TooLarge(_)) { Code::TOO_LARGE } else { Code::NOT_TEXT };
        Error::new(code, format!("{} {predicate}", excerpt(path)))
    }
}
