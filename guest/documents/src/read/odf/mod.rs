//! OpenDocument texts and presentations as Markdown.

mod held;
mod list_style;
mod lists;
mod manifest;
mod numbering;
mod slides;
mod styles;
mod tables;
#[cfg(test)]
mod tests;
mod text;
mod walk;

use self::manifest::{MANIFEST, Manifest};
pub use self::slides::convert as convert_slides;
pub use self::styles::Properties;
pub use self::text::convert as convert_text;
use super::package::Package;
use super::problem::{Outcome, Problem};

const CONTENT: &str = "content.xml";
const STYLES: &str = "styles.xml";
const MEDIA_TYPE: &str = "mimetype";
/// Newer programs encrypt the whole document into this one part.
const ENCRYPTED_PACKAGE: &str = "encrypted-package";

pub enum Kind {
    Text,
    Slides,
    Sheets,
}

pub fn could_be(package: &Package<'_>) -> bool {
    let has_content = package.has(CONTENT) || package.has(ENCRYPTED_PACKAGE);
    has_content && (package.has(MEDIA_TYPE) || package.has(MANIFEST))
}

impl Kind {
    pub fn of(package: &mut Package<'_>) -> Outcome<Self> {
        if !package.has(CONTENT) || Manifest::read(package)?.is_encrypted {
            return Err(Problem::Encrypted);
        }
        if package.has(MEDIA_TYPE) {
            // Such as `application/vnd.oasis.opendocument.text-template`.
            let media_type = package.read_definitions(MEDIA_TYPE)?;
            let subtype = media_type.trim().rsplit('.').next().unwrap_or_default();
            if let Some(kind) = subtype.split('-').next().and_then(Self::named) {
                return Ok(kind);
            }
        }
        Self::of_body(package)
    }

    fn of_body(package: &mut Package<'_>) -> Outcome<Self> {
        let source = package.read_start(CONTENT)?;
        let (mut xml, root) = source.open()?;
        while let Some(element) = xml.child(&root)? {
            if element.name() == "body" {
                let kind = xml.child(&element)?.and_then(|content| Self::named(content.name()));
                return kind.ok_or(Problem::Unknown);
            }
        }
        Err(Problem::Unknown)
    }

    fn named(name: &str) -> Option<Self> {
        match name {
            "text" => Some(Self::Text),
            "presentation" => Some(Self::Slides),
            "spreadsheet" => Some(Self::Sheets),
            _ => None,
        }
    }
}
