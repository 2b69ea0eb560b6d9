//! `grep` in parts. Each is a segment of the tree and the lines that it gives. The ordinary call takes those
//! that fit its page whole and searches on from there, so parts change no result, note or cursor.

use rootbound_kit::Call;
use serde::{Deserialize, Serialize};

use super::lines::Lines;
use crate::find::{Covered, Documents, End, Progress, Query, Reason, Segment};

/// As `wit/parts.wit` describes it.
pub struct Worked {
    pub result: String,
    pub fill: f32,
    pub rest: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Part {
    /// A layer above may have changed the call's arguments.
    pub call: u64,
    pub segment: Segment,
    pub lines: String,
    pub covered: Covered,
    pub end: End,
}

impl Part {
    pub fn into_worked(self, fill_of_lines: f32, rest: &[Segment]) -> Worked {
        let fill = match self.end {
            End::Page(_) => 1.0,
            End::Tree | End::Before(_) => fill_of_lines.max(self.covered.share_of_budget()),
        };
        Worked { result: to_json(&self), fill, rest: rest.iter().map(to_json).collect() }
    }
}

pub fn segment_of(task: &str) -> Option<Segment> {
    if task.is_empty() { Some(Segment::default()) } else { serde_json::from_str(task).ok() }
}

/// Adds the lines of the call's parts, as far as one search would have given the same.
pub fn take(call: &Call<'_>, query: &Query<'_>, lines: &mut Lines) -> Progress {
    let mut progress = Progress::default();
    for result in &call.settings.parts {
        let Ok(part) = serde_json::from_str::<Part>(result) else { break };
        if !is_next(&part, call, query, &progress) || !lines.add_all(&part.lines) {
            break;
        }
        progress.covered.add(part.covered);
        progress.end = Some(match part.end {
            End::Before(path) => End::Before(part.segment.going_on_from(path)),
            end => end,
        });
    }
    progress
}

fn is_next(part: &Part, call: &Call<'_>, query: &Query<'_>, progress: &Progress) -> bool {
    let fits = match (&progress.end, &part.end) {
        (None, _) => part.segment.from.is_none(),
        // Where a page ends depends on all that came before.
        (Some(_), End::Page(_)) | (Some(End::Tree | End::Page(_)), _) => false,
        (Some(End::Before(path)), _) => {
            part.segment.from.as_ref() == Some(path) && progress.covered.has_budget_for(&part.covered)
        }
    };
    // A part is searched as if a layer above could read documents.
    let has_same_notes = match query.documents {
        Documents::Skipped => true,
        Documents::Unavailable => !part.covered.skipped.has(Reason::Document),
        Documents::Searched(_) => false,
    };
    fits && has_same_notes && part.call == call.identity()
}

fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("parts are plain data")
}
