//! Searching a segment of a tree. Segments that follow each other give just what one search of them all gives.

use std::cmp::Ordering;

use rootbound_kit::{Code, Result};
use serde::{Deserialize, Serialize};

use super::covered::{BUDGET, Covered};
use super::search::{Ending, Search};
use super::walk::{Leg, walk_leg};
use super::{Flow, Hit, Position, Query, Reason, Scope};
use crate::fs::{Kind, Place, Roots};

/// A part stops after this much work, which takes a few milliseconds. An entry counts as so many bytes.
const ALLOWANCE: u64 = 4 << 20;
const ENTRY_COST: u64 = 12 << 10;
/// A part gives up within a file after this much, since the ordinary call may have to search it again.
const BUDGET_AHEAD: u64 = 32 << 20;

/// The entries from one path up to another, in the order of the walk. By default, all that a page has left.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Segment {
    pub from: Option<String>,
    pub until: Option<String>,
}

/// Where the search of a segment ended.
#[derive(Serialize, Deserialize)]
pub enum End {
    Tree,
    /// The page goes on with the entry at this path.
    Before(String),
    /// The page ends here.
    Page(Position),
}

/// A search below `start`, for the page that begins at `resume`.
pub struct TreeSearch<'a> {
    pub roots: &'a Roots,
    pub query: &'a Query<'a>,
    pub start: Option<Place<'a>>,
    pub resume: Option<&'a Position>,
}

impl TreeSearch<'_> {
    /// Searches a little of `segment`, and divides what is left of it into at most so many `pieces`.
    pub fn part(
        &self,
        segment: &Segment,
        pieces: usize,
        sink: &mut dyn FnMut(Hit<'_>) -> Flow,
    ) -> Result<(Covered, End, Vec<Segment>)> {
        let mut covered = Covered::default();
        let (end, cuts) = self.run(segment, Some(pieces), &mut covered, sink)?;
        let rest = match &end {
            End::Before(path) if segment.holds(path) => segment.pieces(path, cuts),
            _ => Vec::new(),
        };
        Ok((covered, end, rest))
    }

    /// Searches to the end of the page, after what has been `covered` up to `from`.
    pub(super) fn rest_of_page(
        &self,
        from: Option<String>,
        covered: &mut Covered,
        sink: &mut dyn FnMut(Hit<'_>) -> Flow,
    ) -> Result<End> {
        Ok(self.run(&Segment { from, until: None }, None, covered, sink)?.0)
    }

    /// With `pieces`, it keeps to the allowance, and also returns where the rest could be cut.
    fn run(
        &self,
        segment: &Segment,
        pieces: Option<usize>,
        covered: &mut Covered,
        sink: &mut dyn FnMut(Hit<'_>) -> Flow,
    ) -> Result<(End, Vec<String>)> {
        let filter = self.query.filter(self.roots, self.start.as_ref())?;
        let is_ahead = pieces.is_some() && segment.from.is_some();
        let budget = if is_ahead { BUDGET_AHEAD } else { BUDGET.saturating_sub(covered.bytes) };
        let mut search = Search::new(self.query, budget, sink)?;
        let from = segment.from.clone().map(|path| Position(path, None));
        let resume = from.as_ref().or(self.resume);
        let leg = Leg {
            visited: covered.entries,
            continues_page: from.is_some(),
            is_part: pieces.is_some(),
            most_cuts: pieces.unwrap_or(0).saturating_sub(1),
        };

        let mut own = Covered::default();
        let mut end = End::Tree;
        let scope = Scope::new(u64::MAX, self.query.include_ignored);
        let (outcome, cuts) =
            walk_leg(self.roots, self.start.as_ref(), scope, resume, leg, &mut |found, skipped| {
                let is_spent =
                    pieces.is_some() && budget - search.budget + own.entries * ENTRY_COST >= ALLOWANCE;
                if is_spent || !segment.holds(found.relative) {
                    end = End::Before(found.relative.into());
                    return Ok(Flow::Stop);
                }
                own.entries += 1;
                if filter.as_ref().is_some_and(|filter| filter.rules_out_folder(found)) {
                    return Ok(Flow::Skip);
                }
                if !found.is_taken(filter.as_ref(), skipped) || found.kind != Kind::File {
                    return Ok(Flow::Go);
                }
                own.has_selected_a_file = true;
                let within =
                    resume.filter(|position| position.0 == found.relative).and_then(|position| position.1);
                match found.open_file().and_then(|file| search.file(&file, false, within, skipped)) {
                    Ok(Ending::Done) => {}
                    Ok(Ending::Stopped(within)) => {
                        end = End::Page(Position(found.relative.into(), within));
                        return Ok(Flow::Stop);
                    }
                    Err(error) if error.code == Code::CHANGED => return Err(error),
                    Err(_) => skipped.add(Reason::Unreadable, found.path),
                }
                Ok(Flow::Go)
            })?;
        // The walk has a budget of its own.
        if let (End::Tree, Some(next)) = (&end, outcome.next) {
            end = End::Page(next);
        }
        covered.add(Covered {
            bytes: budget - search.budget,
            skipped: outcome.skipped,
            guessed: search.guessed,
            ..own
        });
        Ok((end, cuts))
    }
}

impl Segment {
    /// Whether `path`, which is not before its start, is before its end.
    fn holds(&self, path: &str) -> bool {
        self.until.as_ref().is_none_or(|until| walk_order(path, until).is_lt())
    }

    /// What is left from `path` on.
    fn pieces(&self, path: &str, cuts: Vec<String>) -> Vec<Self> {
        let mut pieces = Vec::new();
        let mut from = Some(path.to_owned());
        for cut in cuts.into_iter().filter(|cut| self.holds(cut)) {
            pieces.push(Self { from: from.replace(cut.clone()), until: Some(cut) });
        }
        pieces.push(Self { from, until: self.until.clone() });
        pieces
    }

    /// Where the search goes on after it has stopped before `path`. The entry that the segment ends at
    /// may have gone, but the next one starts there all the same.
    pub fn going_on_from(self, path: String) -> String {
        let is_within = self.holds(&path);
        self.until.filter(|_| !is_within).unwrap_or(path)
    }
}

fn walk_order(one: &str, other: &str) -> Ordering {
    one.split('/').cmp(other.split('/'))
}
