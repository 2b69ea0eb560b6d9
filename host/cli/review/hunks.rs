//! Two texts compared line by line. Only a line feed ends a line.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use similar::{Algorithm, DiffOp, DiffTag};

const CONTEXT: usize = 3;
/// Past this, the result is still right but no longer the shortest.
const PATIENCE: Duration = Duration::from_secs(1);

pub struct Hunks<'a> {
    old: Vec<&'a str>,
    new: Vec<&'a str>,
    hunks: Vec<Vec<DiffOp>>,
    pub added: usize,
    pub removed: usize,
}

impl<'a> Hunks<'a> {
    pub fn new(old: &'a str, new: &'a str, is_whole: bool) -> Self {
        let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        let deadline = Some(Instant::now() + PATIENCE);
        let operations = similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline);
        let changes = || operations.iter().filter(|operation| operation.tag() != DiffTag::Equal);
        let removed = changes().map(|operation| operation.old_range().len()).sum();
        let added = changes().map(|operation| operation.new_range().len()).sum();
        let hunks = if is_whole { vec![operations] } else { similar::group_diff_ops(operations, CONTEXT) };
        Self { old, new, hunks, added, removed }
    }

    pub fn old_lines(&self) -> usize {
        self.old.len()
    }

    /// The bytes and the lines that the hunks have.
    pub fn size(&self) -> (usize, usize) {
        let lines = self.hunks.iter().flat_map(|hunk| self.lines(hunk));
        lines.fold((0, 0), |(bytes, count), (_, line)| (bytes + line.len(), count + 1))
    }

    /// Each hunk with the count of lines before it. A line starts with its sign, and keeps its line feed.
    pub fn to_json(&self) -> Value {
        let describe = |hunk: &Vec<DiffOp>| {
            let starts = |side: fn(&DiffOp) -> std::ops::Range<usize>| {
                hunk.iter().map(side).find(|range| !range.is_empty()).map_or(0, |range| range.start)
            };
            let lines: Vec<_> = self.lines(hunk).map(|(sign, line)| format!("{sign}{line}")).collect();
            json!({"old": starts(DiffOp::old_range), "new": starts(DiffOp::new_range), "lines": lines})
        };
        self.hunks.iter().map(describe).collect()
    }

    fn lines(&self, hunk: &[DiffOp]) -> impl Iterator<Item = (char, &'a str)> {
        hunk.iter().flat_map(|operation| {
            let (old, new) = (&self.old[operation.old_range()], &self.new[operation.new_range()]);
            let (sign, new) = if operation.tag() == DiffTag::Equal { (' ', &new[..0]) } else { ('-', new) };
            old.iter().map(move |line| (sign, *line)).chain(new.iter().map(|line| ('+', *line)))
        })
    }
}
