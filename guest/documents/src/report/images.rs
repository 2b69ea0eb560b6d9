//! The images that a report embeds.

use std::collections::BTreeMap;

use imagesize::ImageType;
use rootbound_kit::excerpt;

use super::sources::{OTHER_MOUNT, Sources};

const MAX_IMAGE: usize = 10 << 20;
const MAX_TOTAL: usize = 24 << 20;
/// How many different sources are looked for.
pub const MAX_SOURCES: usize = 200;

const COPY_FIRST: &str = " To use an image of another mount, first put it beside the report with copy_file, then \
    write the report again with its new path and `overwrite`.";

pub struct Image {
    pub bytes: Vec<u8>,
    /// The file extension, which is also the media subtype.
    pub format: &'static str,
    pub width: usize,
    pub height: usize,
}

pub struct Images<'a> {
    sources: Sources<'a>,
    pub embedded: Vec<Image>,
    embedded_size: usize,
    /// For each source, its index in `embedded` or why it is not there.
    outcomes: BTreeMap<String, Result<usize, &'static str>>,
    /// How many images came after [`MAX_SOURCES`] was reached.
    untried: usize,
}

impl<'a> Images<'a> {
    pub fn new(sources: Sources<'a>) -> Self {
        Self { sources, embedded: Vec::new(), embedded_size: 0, outcomes: BTreeMap::new(), untried: 0 }
    }

    /// The index in [`Self::embedded`] of the image that `source` names, if it may be used.
    pub fn embed(&mut self, source: &str) -> Option<usize> {
        if let Some(known) = self.outcomes.get(source) {
            return known.ok();
        }
        if self.outcomes.len() == MAX_SOURCES {
            self.untried += 1;
            return None;
        }
        let outcome = match self.sources.read(source, self.room()) {
            Ok(bytes) => self.embed_bytes(bytes).ok_or("not a PNG, JPEG or GIF image"),
            Err(refusal) => Err(refusal.reason),
        };
        self.outcomes.insert(source.into(), outcome);
        outcome.ok()
    }

    /// The same for an image that has been read.
    pub fn embed_bytes(&mut self, bytes: Vec<u8>) -> Option<usize> {
        let image = recognise(bytes).filter(|image| image.bytes.len() <= self.room())?;
        self.embedded_size += image.bytes.len();
        self.embedded.push(image);
        Some(self.embedded.len() - 1)
    }

    /// Lists the images that were left out.
    pub fn remark(&self) -> Option<String> {
        let refused = self.outcomes.iter().filter_map(|(source, outcome)| Some((source, outcome.err()?)));
        let mut list: Vec<_> = refused.map(|(source, why)| format!("{} ({why})", excerpt(source))).collect();
        if self.untried > 0 {
            list.push(format!("{} more after the first {MAX_SOURCES} images", self.untried));
        }
        let is_elsewhere = self.outcomes.values().any(|outcome| *outcome == Err(OTHER_MOUNT.reason));
        let advice = if is_elsewhere { COPY_FIRST } else { "" };
        (!list.is_empty()).then(|| format!("Images replaced by their alt text: {}.{advice}", list.join(", ")))
    }

    /// The most bytes that the next image may have.
    fn room(&self) -> usize {
        MAX_IMAGE.min(MAX_TOTAL - self.embedded_size)
    }
}

/// SVG is not among the formats, because it can refer to other files.
fn recognise(bytes: Vec<u8>) -> Option<Image> {
    let format = match imagesize::image_type(&bytes).ok()? {
        ImageType::Png => "png",
        ImageType::Jpeg => "jpeg",
        ImageType::Gif => "gif",
        _ => return None,
    };
    let size = imagesize::blob_size(&bytes).ok().filter(|size| size.width > 0 && size.height > 0)?;
    Some(Image { bytes, format, width: size.width, height: size.height })
}
