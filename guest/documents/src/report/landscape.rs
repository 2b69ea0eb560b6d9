//! The regions of a report that are set on landscape pages, for their wide tables.

use std::ops::Range;

/// Up to this much markup, which is a few lines, shares the pages of a wide table beside it. It would
/// otherwise be left alone on a page.
const BRIEF: usize = 2000;

#[derive(Default)]
pub struct Landscapes {
    regions: Vec<Region>,
    /// Where the latest headings that follow each other are in the body's markup.
    headings: Range<usize>,
}

struct Region {
    markup: Range<usize>,
    text_width: usize,
}

/// What Word calls a section: markup with one size of page.
pub struct Pages<'a> {
    pub xml: &'a str,
    pub text_width: usize,
}

impl Landscapes {
    /// Adds a heading of `length` bytes that is about to follow `body`.
    pub fn add_heading(&mut self, body: &str, length: usize) {
        // The last lines under a table's heading stay with the table.
        if let Some(last) = self.regions.last_mut()
            && self.headings.end < last.markup.end
            && is_brief(&body[last.markup.end..])
        {
            last.markup.end = body.len();
        }
        let start = if body.len() == self.headings.end { self.headings.start } else { body.len() };
        self.headings = start..body.len() + length;
    }

    /// Adds a table of `length` bytes that is about to follow `body`.
    pub fn add_table(&mut self, body: &str, length: usize, text_width: usize) {
        let end = body.len() + length;
        let start = if is_brief(&body[self.headings.end..]) { self.headings.start } else { body.len() };
        match self.regions.last_mut() {
            Some(last) if start <= last.markup.end || is_brief(&body[last.markup.end..start]) => {
                last.markup.end = end;
                last.text_width = last.text_width.max(text_width);
            }
            _ => self.regions.push(Region { markup: start..end, text_width }),
        }
    }

    /// Divides the finished `body`. The first pages always have the `usual` width of text, for the title.
    pub fn divide<'a>(&self, body: &'a str, usual: usize) -> Vec<Pages<'a>> {
        let (mut all, mut done) = (Vec::new(), 0);
        for (index, region) in self.regions.iter().enumerate() {
            let ends_report = index + 1 == self.regions.len() && is_brief(&body[region.markup.end..]);
            all.push(Pages { xml: &body[done..region.markup.start], text_width: usual });
            done = if ends_report { body.len() } else { region.markup.end };
            all.push(Pages { xml: &body[region.markup.start..done], text_width: region.text_width });
        }
        if all.is_empty() || done < body.len() {
            all.push(Pages { xml: &body[done..], text_width: usual });
        }
        all
    }
}

/// An image has been scaled for the usual page, and may be too tall for a turned one.
fn is_brief(markup: &str) -> bool {
    markup.len() <= BRIEF && !markup.contains("<w:drawing>")
}
