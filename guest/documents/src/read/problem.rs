//! Why a document cannot be read.

use rootbound_kit::unread::Unread;
use rootbound_kit::{Code, Error, excerpt};

pub type Outcome<T> = Result<T, Problem>;

#[derive(Debug, PartialEq, Eq)]
pub enum Problem {
    Unknown,
    /// A format that is known, and has no reader.
    Unread {
        format: &'static str,
        save_as: &'static str,
    },
    Encrypted,
    Scanned,
    Damaged(&'static str),
    TooLarge(&'static str),
    /// `pages` or `sheet` names nothing. This completes a sentence that starts with the file's name.
    NoSuchPart(String),
    /// An archive cannot be unpacked. The text completes a sentence that starts with the file's name.
    Refused(Code, String),
    BadCursor,
    Unreadable,
    /// This is no fault. It stops a reader that has made enough text.
    PageFull,
    /// This is no fault either. The reader is run again, on a longer slice.
    SliceTooShort,
}

impl From<Unread> for Problem {
    fn from(Unread { format, save_as }: Unread) -> Self {
        Self::Unread { format, save_as }
    }
}

impl Problem {
    pub fn about(&self, path: &str) -> Error {
        let code = match self {
            Self::TooLarge(_) => Code::TOO_LARGE,
            Self::NoSuchPart(_) | Self::BadCursor => Code::INVALID_ARGUMENT,
            Self::Unreadable => Code::IO,
            Self::Refused(code, _) => code.clone(),
            _ => Code::NOT_TEXT,
        };
        Error::new(code, format!("{} {}", excerpt(path), self.predicate()))
    }

    fn predicate(&self) -> String {
        match self {
            Self::Unknown => {
                "is not a PDF, DOCX, XLSX, XLS, PPTX, ODT, ODS, ODP, EPUB, notebook, HTML, EML, ZIP, tar or gz \
                file. For text or an image, use read_file."
                    .into()
            }
            &Self::Unread { format, save_as } => Unread { format, save_as }.predicate(),
            Self::Refused(_, predicate) => predicate.clone(),
            Self::Encrypted => "is encrypted. Ask for a copy without a password.".into(),
            Self::Scanned => "looks scanned: it has images and no text. Ask for it as a PDF, whose pages can be seen.".into(),
            Self::Damaged(how) => format!("is damaged: {how}. Ask for another copy."),
            Self::TooLarge(how) => format!("is too large: {how}. Ask for a copy in several smaller files."),
            Self::Unreadable => "could not be read. Call read_document again.".into(),
            Self::NoSuchPart(predicate) => predicate.clone(),
            Self::BadCursor | Self::PageFull | Self::SliceTooShort => {
                "has no such place as the cursor gives. Call read_document again.".into()
            }
        }
    }
}
