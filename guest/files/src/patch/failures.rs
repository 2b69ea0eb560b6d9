//! Everything that is wrong with a patch, so that one more try can mend it all.

use rootbound_kit::{Code, Error, Result, excerpt};

use super::fit::Misfit;
use super::hunk::Hunk;
use super::lines::{Lines, without_cr};
use crate::change::advise;
use crate::fs::Place;

/// Each of these takes a pass over its file, and a dozen lines of the message.
const MAX_WITH_NEAREST_TEXT: usize = 8;
const MAX_LISTED: usize = 200;
const MAX_LINE_NUMBERS: usize = 10;

#[derive(Default)]
pub struct Failures {
    first_code: Option<Code>,
    listed: Vec<String>,
    /// The nearest texts come last, so that a page which cuts the message still has the whole list.
    nearest: Vec<String>,
    count: usize,
}

impl Failures {
    pub fn add(&mut self, error: Error) {
        self.count += 1;
        if self.listed.len() < MAX_LISTED {
            self.listed.push(error.to_string());
        }
        self.first_code.get_or_insert(error.code);
    }

    /// `index` is the hunk's among those of its file.
    pub fn add_hunk(
        &mut self,
        file: &Place<'_>,
        index: usize,
        hunk: &Hunk<'_>,
        misfit: Misfit<'_>,
        lines: &Lines<'_>,
    ) {
        let name = format!("{file} hunk {}", index + 1);
        let (code, predicate) = match misfit {
            Misfit::Nowhere if hunk.old_lines().next().is_none() => {
                (Code::NO_MATCH, format!("starts past the file's last line, {}.", lines.count()))
            }
            Misfit::Nowhere => {
                let old: Vec<_> = hunk.old_lines().map(without_cr).collect();
                self.add_nearest(&name, lines, &old.join("\n"));
                (Code::NO_MATCH, "fits nowhere.".into())
            }
            Misfit::NoAnchor(anchor) => {
                self.add_nearest(&name, lines, anchor);
                (
                    Code::NO_MATCH,
                    format!("has the anchor {}, which is not in its place in the file.", excerpt(anchor)),
                )
            }
            Misfit::Elsewhere(line) => {
                let wanted = if hunk.is_at_end { "at the end of the file" } else { "below its @@ line" };
                (Code::NO_MATCH, format!("fits at line {}, but not {wanted}.", line + 1))
            }
            Misfit::Several(places) => {
                let numbers: Vec<_> =
                    places.iter().take(MAX_LINE_NUMBERS).map(|line| (line + 1).to_string()).collect();
                let more = if places.len() > numbers.len() { " and more" } else { "" };
                (
                    Code::AMBIGUOUS,
                    format!("fits at lines {}{more}. Add context to pick one.", numbers.join(", ")),
                )
            }
            Misfit::NoContext => (Code::AMBIGUOUS, "has no context. Add the lines around it.".into()),
            Misfit::Overlaps(other) => (
                Code::INVALID_ARGUMENT,
                format!("changes lines that hunk {} changes too. Join them.", other + 1),
            ),
        };
        self.add(Error::new(code, format!("{name} (patch line {}) {predicate}", hunk.patch_line)));
    }

    pub fn into_result(self) -> Result<()> {
        let Some(code) = self.first_code else { return Ok(()) };
        let mut lines = vec![match self.count {
            1 => "Nothing was changed, because a part of the patch failed:".into(),
            count => format!("Nothing was changed, because {count} parts of the patch failed:"),
        }];
        let unlisted = self.count - self.listed.len();
        lines.extend(self.listed);
        lines.extend((unlisted > 0).then(|| format!("({unlisted} more)")));
        lines.extend(self.nearest);
        Err(Error::new(code, lines.join("\n")))
    }

    fn add_nearest(&mut self, name: &str, lines: &Lines<'_>, wanted: &str) {
        if self.nearest.len() < MAX_WITH_NEAREST_TEXT {
            let text = lines.text.replace("\r\n", "\n");
            let advice = advise(&text, wanted, "the hunk");
            self.nearest.push(format!("\nFor {name}: {advice}"));
        }
    }
}
