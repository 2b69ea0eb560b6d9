//! The images of PDF pages that go with a page of the result.

use std::ops::Range;

use rootbound_kit::{Attachment, Page, Result, Room, Settings, remarks};

use super::conversion::Converted;
use super::limits;
use super::pdf::SCANNED;
use super::selection::Selection;
use crate::Env;

/// With more, each would be too small to read within a client's limit.
const PER_RESULT: usize = 3;

/// `wit/pages.wit` describes it.
pub type Render = fn(pdf: &[u8], numbers: &[u32], most_bytes: u32) -> Vec<Option<Image>>;

pub struct Image {
    pub file: Attachment,
    pub is_whole: bool,
}

/// The pages to show in a part of the text, each with its distance from the part's start.
#[derive(Default)]
pub struct Pictures(Vec<(usize, u32)>);

impl Pictures {
    /// A page that began before `part` counts if `is_start`, as a section's first does. Without the argument
    /// `images`, only the pages that have no readable text are shown.
    pub fn within(part: Range<usize>, is_start: bool, converted: &Converted, selection: &Selection) -> Self {
        let findings = &converted.findings;
        let is_scan = |number| findings.flaws.iter().any(|flaw| flaw.what == SCANNED && flaw.page == number);
        let pages = findings.sections.iter().filter_map(|section| {
            let number: usize = section.label.strip_prefix("page ")?.parse().ok()?;
            Some((section.offset + converted.text.get(section.offset..)?.find("<!--")?, number))
        });
        let pages: Vec<_> = pages.take_while(|(marker, _)| *marker < part.end).collect();
        let first = match is_start {
            true => pages.partition_point(|(marker, _)| *marker <= part.start).saturating_sub(1),
            false => pages.partition_point(|(marker, _)| *marker < part.start),
        };
        let wanted =
            pages[first..].iter().filter(|(_, number)| selection.images.unwrap_or_else(|| is_scan(*number)));
        let wanted = wanted.map(|(marker, number)| (marker.saturating_sub(part.start), *number as u32));
        Self(wanted.take(PER_RESULT + 1).collect())
    }

    /// Ends the text before the first page whose image would be one too many.
    pub fn narrow(&self, mut room: Room) -> Room {
        room.bytes = self.0.get(PER_RESULT).map_or(room.bytes, |(distance, _)| room.bytes.min(*distance));
        room
    }

    /// Adds the images of the pages that start in `page`, and says which they are.
    pub fn attach(&self, mut page: Page, env: &Env, path: &str, settings: &Settings) -> Result<Page> {
        let starting = self.0.iter().take(PER_RESULT).filter(|(distance, _)| *distance < page.content.len());
        let numbers: Vec<_> = starting.map(|(_, number)| *number).collect();
        if numbers.is_empty() {
            return Ok(page);
        }
        // A client's limit on an image is really one on the whole result.
        let beside_text = settings.image_bytes.map(|bytes| bytes.saturating_sub(page.content.len()));
        let most_bytes = settings.max_bytes.min(beside_text.unwrap_or(usize::MAX)) / numbers.len();
        let images = (env.render)(&env.files.read_whole(path, limits::FILE)?, &numbers, most_bytes as u32);

        let sentence = |start: &str, applies: fn(&Option<Image>) -> bool| {
            let pages = numbers.iter().zip(&images).filter(|(_, image)| applies(image));
            let pages: Vec<_> = pages.map(|(number, _)| number.to_string()).collect();
            (!pages.is_empty()).then(|| format!("{start}: page {}.", pages.join(", ")))
        };
        page.note = remarks([
            page.note,
            sentence("Attached as images", Option::is_some),
            sentence("The image lacks a font or picture that cannot be drawn", |image| {
                image.as_ref().is_some_and(|image| !image.is_whole)
            }),
            sentence(
                &format!("No image, as it is damaged or does not fit in {most_bytes} bytes"),
                Option::is_none,
            ),
        ]);
        page.attachments = images.into_iter().flatten().map(|image| image.file).collect();
        Ok(page)
    }
}
