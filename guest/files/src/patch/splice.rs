//! A file's new content, from the hunks that fit it. Only the changed lines' bytes are touched.

use rootbound_kit::{Code, Error, Result};

use super::fit::{Budget, Misfit, fit};
use super::hunk::{Hunk, Line, Sign};
use super::lines::{Likeness, Lines, without_cr};
use super::section::Section;
use crate::change::{Editable, Splicer, shared_ends};

const MARK: char = '\u{FEFF}';

/// `report` is told of each hunk that does not fit: its index, why not, and the file's lines.
/// Returns `None` if there was any.
pub fn patched<'a>(
    file: &Editable,
    section: &Section<'a>,
    budget: &mut Budget,
    mut report: impl FnMut(usize, Misfit<'a>, &Lines<'_>),
) -> Result<Option<Vec<u8>>> {
    let hunks = &section.hunks;
    // To git, a byte order mark is a part of the first line.
    let spells_out_mark =
        hunks.iter().any(|hunk| hunk.old_lines().next().is_some_and(|line| line.starts_with(MARK)));
    let (mark, body) = if spells_out_mark { (&[][..], file.bytes()) } else { (file.mark(), file.body()) };
    let (text, _) = file.codec().decode(body);
    let lines = Lines::new(&text, hunks);

    let mut placed = Vec::new();
    for (index, fit) in fit(&lines, hunks, section.dialect, budget)?.into_iter().enumerate() {
        match fit {
            Ok(place) => placed.push((place, &hunks[index])),
            Err(misfit) => report(index, misfit, &lines),
        }
    }
    if placed.len() < hunks.len() {
        return Ok(None);
    }
    placed.sort_by_key(|(place, hunk)| (place + hunk.lead(), place + hunk.reach()));

    let mut splicer = Splicer::new(file.codec(), body, text.as_bytes());
    let mut is_last_line_open = !text.is_empty() && !text.ends_with('\n');
    for (place, hunk) in placed {
        let ends = LineEnds::new(&lines, hunk, place);
        let mut line = place;
        for run in
            hunk.lines.chunk_by(|one, next| (one.sign == Sign::Context) == (next.sign == Sign::Context))
        {
            let first = line;
            line += run.iter().filter(|line| line.sign != Sign::Added).count();
            if run[0].sign == Sign::Context {
                continue;
            }
            let is_last = line == lines.count();
            let stays_open = is_last && !hunk.ends_last_line.unwrap_or(!is_last_line_open);
            let mut new = ends.added_text(run, first, stays_open);
            if is_last_line_open && first == lines.count() {
                new.insert_str(0, lines.line_end_near(first));
            }
            if is_last {
                is_last_line_open = stays_open && !new.is_empty();
            }
            let span = lines.start(first)..lines.start(line);
            let (kept_start, kept_end) = shared_ends(&text[span.clone()], &new);
            let encoded = file.codec().encode(&new[kept_start..new.len() - kept_end])?;
            splicer.replace(span.start + kept_start..span.end - kept_end, &encoded)?;
        }
    }
    Ok(Some([mark, &splicer.finish()].concat()))
}

/// Refuses new text that is more than one write takes.
pub fn check_size(section: &Section<'_>, most: usize) -> Result<()> {
    let added = section.hunks.iter().flat_map(|hunk| &hunk.lines).filter(|line| line.sign == Sign::Added);
    let size: usize = added.map(|line| line.text.len() + 1).sum();
    if size > most {
        let cause =
            format!("the patch adds {size} bytes to it, and one write takes at most {most} (maxBytes).");
        return Err(Error::new(Code::TOO_LARGE, cause));
    }
    Ok(())
}

/// As in an edit, line ends that match the file's exactly are taken as given. Otherwise new lines get
/// those of the line that they go into.
struct LineEnds<'a> {
    lines: &'a Lines<'a>,
    are_as_given: bool,
    old_spells_out_cr: bool,
}

impl<'a> LineEnds<'a> {
    fn new(lines: &'a Lines<'a>, hunk: &Hunk<'_>, place: usize) -> Self {
        let old: Vec<_> = hunk.old_lines().collect();
        let has_line_end = !old.is_empty() && lines.whole(place).ends_with('\n');
        Self {
            lines,
            are_as_given: has_line_end && lines.likeness(place, &old).0 == Some(Likeness::Exact),
            old_spells_out_cr: old.iter().any(|line| line.ends_with('\r')),
        }
    }

    /// The added lines of `run`, which starts at the file's line `first`.
    fn added_text(&self, run: &[Line<'_>], first: usize, stays_open: bool) -> String {
        let mut text = String::new();
        let mut added = run.iter().filter(|line| line.sign == Sign::Added).peekable();
        while let Some(line) = added.next() {
            let is_as_given = self.are_as_given || (line.text.ends_with('\r') && !self.old_spells_out_cr);
            if stays_open && added.peek().is_none() {
                text += line.text;
            } else if is_as_given {
                text.extend([line.text, "\n"]);
            } else {
                text.extend([without_cr(line.text), self.lines.line_end_near(first)]);
            }
        }
        text
    }
}
