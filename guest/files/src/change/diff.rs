//! A short account of what edits changed.

use std::ops::Range;

use crate::text::{Codec, window};

const MAX_HUNKS: usize = 8;
const MAX_LINES_A_SIDE: usize = 12;

/// Where one edit changed a text.
#[derive(Default)]
pub struct Changes {
    /// The first few places, in the old text and in the new. Changes on one line share a place.
    places: Vec<(Range<usize>, Range<usize>)>,
    /// The end of the last place's line in the old text.
    line_end: usize,
    count: usize,
    unlisted: usize,
    removed: usize,
    added: usize,
}

#[derive(Default)]
pub struct Diff {
    text: String,
    hunks: usize,
    unlisted: usize,
}

impl Changes {
    /// Records that `span` of `old` became `length` bytes. Spans come in order.
    pub fn add(&mut self, old: &str, span: Range<usize>, length: usize) {
        let start = span.start - self.removed + self.added;
        (self.removed, self.added) = (self.removed + span.len(), self.added + length);
        self.count += 1;
        let has_room = self.places.len() < MAX_HUNKS;
        match self.places.last_mut() {
            Some(last) if span.start < self.line_end => (last.0.end, last.1.end) = (span.end, start + length),
            _ if has_room => self.places.push((span.clone(), start..start + length)),
            _ => return self.unlisted += 1,
        }
        if span.end >= self.line_end {
            self.line_end = whole_lines(old, &span).end;
        }
    }
}

impl Diff {
    pub fn add(&mut self, old: &str, new: &str, changes: &Changes) {
        let listed = changes.places.len().min(MAX_HUNKS - self.hunks);
        self.hunks += listed;
        self.unlisted += changes.unlisted + changes.places.len() - listed;
        for (in_old, in_new) in &changes.places[..listed] {
            let (old_lines, new_lines) = (whole_lines(old, in_old), whole_lines(new, in_new));
            let focus = in_old.start - old_lines.start;
            let number = Codec::UTF_8.count_line_ends(&new.as_bytes()[..new_lines.start]) + 1;
            let (mut removed, mut added) = (&old[old_lines], &new[new_lines]);
            // An insertion or removal of whole lines does not change the line after it.
            let last = removed.split_inclusive('\n').next_back().unwrap_or_default();
            if added.split_inclusive('\n').next_back() == Some(last) {
                (removed, added) =
                    (&removed[..removed.len() - last.len()], &added[..added.len() - last.len()]);
            }
            if removed != added {
                self.text += &format!("@@ line {number} @@\n");
                self.add_side('-', removed, focus);
                self.add_side('+', added, focus);
                if removed.lines().eq(added.lines()) {
                    self.text += "(only line ends differ)\n";
                }
            }
        }
        // The window of a long line can hide some of them.
        if changes.count > changes.places.len() + changes.unlisted {
            self.text += &format!("({} replacements)\n", changes.count);
        }
    }

    fn add_side(&mut self, sign: char, text: &str, mut focus: usize) {
        let mut lines = text.split_inclusive('\n');
        for line in lines.by_ref().take(MAX_LINES_A_SIDE) {
            self.text += &format!("{sign}{}\n", window(line.as_bytes(), std::mem::take(&mut focus)));
        }
        if let more @ 1.. = lines.count() {
            self.text += &format!("({more} more {sign} lines)\n");
        }
    }

    pub fn finish(self) -> String {
        match self.unlisted {
            0 => self.text,
            more => format!("{}({more} more changes)\n", self.text),
        }
    }
}

pub fn whole_lines(text: &str, span: &Range<usize>) -> Range<usize> {
    let bytes = text.as_bytes();
    // Joining damaged bytes can make the new text shorter than the spans add up to.
    let (start, end) = (span.start.min(bytes.len()), span.end.min(bytes.len()));
    let start = memchr::memrchr(b'\n', &bytes[..start]).map_or(0, |at| at + 1);
    start..memchr::memchr(b'\n', &bytes[end..]).map_or(bytes.len(), |at| end + at + 1)
}
