//! The relationships of a part. All that a report has are written here.

use std::collections::BTreeSet;

use super::images::Image;
use super::links::Hyperlink;
use super::markup::escape;

const KINDS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const NAMESPACE: &str = "http://schemas.openxmlformats.org/package/2006/relationships";

/// What a part's markup refers to, by the ids `image0`, `link0` and so on.
#[derive(Default)]
pub struct Relations {
    /// Indices of embedded images.
    pub images: BTreeSet<usize>,
    pub links: Vec<Hyperlink>,
}

/// A part that the main one refers to.
pub struct Related<'a> {
    pub name: &'a str,
    pub kind: &'static str,
}

/// The name of the `index`th image, seen from the other parts.
pub fn image_name(index: usize, image: &Image) -> String {
    format!("media/image{index}.{}", image.format)
}

impl Relations {
    pub fn is_empty(&self) -> bool {
        self.images.is_empty() && self.links.is_empty()
    }

    pub fn markup(&self, parts: &[Related<'_>], images: &[Image]) -> String {
        let mut xml = format!(r#"<Relationships xmlns="{NAMESPACE}">"#);
        let mut add = |id: &str, kind: &str, target: &str, mode: &str| {
            xml += &format!(r#"<Relationship Id="{id}" Type="{KINDS}/{kind}" Target="{target}"{mode}/>"#);
        };
        for part in parts {
            add(part.name, part.kind, &format!("{}.xml", part.name), "");
        }
        for &index in &self.images {
            add(&format!("image{index}"), "image", &image_name(index, &images[index]), "");
        }
        for (index, link) in self.links.iter().enumerate() {
            add(&format!("link{index}"), "hyperlink", &escape(link.url()), r#" TargetMode="External""#);
        }
        xml + "</Relationships>"
    }
}
