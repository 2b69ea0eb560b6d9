//! Two texts compared line by line. As for git, only a line feed ends a line.

use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag};

use crate::Lines;

pub struct LineDiff<'a> {
    pub old: Vec<&'a [u8]>,
    pub new: Vec<&'a [u8]>,
    pub operations: Vec<DiffOp>,
}

impl<'a> LineDiff<'a> {
    /// Past `patience`, the result is still right but no longer the shortest.
    pub fn new(old: &'a [u8], new: &'a [u8], patience: Duration) -> Self {
        let split = |text: &'a [u8]| text.split_inclusive(|byte| *byte == b'\n').collect::<Vec<_>>();
        let (old, new) = (split(old), split(new));
        let deadline = Some(Instant::now() + patience);
        let operations = similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline);
        Self { old, new, operations }
    }

    pub fn count(&self) -> Lines {
        let mut lines = Lines::default();
        for operation in self.operations.iter().filter(|operation| operation.tag() != DiffTag::Equal) {
            lines.removed += operation.old_range().len() as u64;
            lines.added += operation.new_range().len() as u64;
        }
        lines
    }
}
