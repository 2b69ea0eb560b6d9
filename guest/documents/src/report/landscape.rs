//! The stretches of a report that are set on landscape pages, for their wide tables.

use std::ops::Range;

use super::page::Size;

/// Up to this much markup, which is a few lines, shares the pages of a wide table beside it. It would
/// otherwise be left alone on a page.
const BRIEF: usize = 2000;

#[derive(Default)]
pub struct Landscapes {
    stretches: Vec<Stretch>,
    /// Where the latest headings that follow each other are in the body's markup.
    headings: Range<usize>,
}

struct Stretch {
    markup: Range<usize>,
    size: Size,
}

/// What Word calls a section: markup with one size of page.
pub struct Pages<'a> {
    pub xml: &'a str,
    pub size: Size,
}

impl Landscapes {
    pub fn add_heading(&mut self, markup: Range<usize>) {
        let start = if markup.start == self.headings.end { self.headings.start } else { markup.start };
        self.headings = start..markup.end;
    }

    /// Adds a table of `length` bytes that is about to follow `body`.
    pub fn add_table(&mut self, body: &str, length: usize, size: Size) {
        let end = body.len() + length;
        let start = if is_brief(&body[self.headings.end..]) { self.headings.start } else { body.len() };
        match self.stretches.last_mut() {
            Some(last) if start <= last.markup.end || is_brief(&body[last.markup.end..start]) => {
                last.markup.end = end;
                last.size.width = last.size.width.max(size.width);
            }
            _ => self.stretches.push(Stretch { markup: start..end, size }),
        }
    }

    /// Divides the finished `body`. The first pages are always of the `usual` size, for the title.
    pub fn divide<'a>(&self, body: &'a str, usual: Size) -> Vec<Pages<'a>> {
        let (mut all, mut done) = (Vec::new(), 0);
        for (index, stretch) in self.stretches.iter().enumerate() {
            let ends_report = index + 1 == self.stretches.len() && is_brief(&body[stretch.markup.end..]);
            all.push(Pages { xml: &body[done..stretch.markup.start], size: usual });
            done = if ends_report { body.len() } else { stretch.markup.end };
            all.push(Pages { xml: &body[stretch.markup.start..done], size: stretch.size });
        }
        if all.is_empty() || done < body.len() {
            all.push(Pages { xml: &body[done..], size: usual });
        }
        all
    }
}

/// An image has been scaled for the usual page, and may be too tall for a turned one.
fn is_brief(markup: &str) -> bool {
    markup.len() <= BRIEF && !markup.contains("<w:drawing>")
}
