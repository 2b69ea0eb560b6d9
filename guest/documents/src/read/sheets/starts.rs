//! Where the items of a long list start, such as the strings that cells share. They are found only as far as
//! they are asked for. Strings are mostly stored in the order of their first use, so a later page can go on
//! from the furthest one that the page before it used.

use serde::{Deserialize, Serialize};

use crate::read::limits;
use crate::read::problem::Outcome;

/// An item whose start is known.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Anchor<Start> {
    pub index: usize,
    pub start: Start,
}

pub struct Starts<Start> {
    from_first: Vec<Start>,
    anchor_index: usize,
    /// It is empty if there is no anchor.
    from_anchor: Vec<Start>,
    /// The furthest item that was asked for since [`Self::rewind`].
    pub furthest: Option<Anchor<Start>>,
}

impl<Start: Copy> Starts<Start> {
    pub fn new() -> Self {
        Self { from_first: Vec::new(), anchor_index: 0, from_anchor: Vec::new(), furthest: None }
    }

    /// Prepares for a walk over rows, with the anchor of its mark.
    pub fn rewind(&mut self, anchor: Option<Anchor<Start>>) {
        self.furthest = anchor;
        if let Some(Anchor { index, start }) = anchor {
            self.anchor_index = index;
            self.from_anchor = vec![start];
        }
    }

    /// `after` gives the start of the item after the given one, or of the first.
    pub fn get(
        &mut self,
        index: usize,
        after: impl Fn(Option<Start>) -> Option<Start>,
    ) -> Outcome<Option<Start>> {
        let (known, position) = match index.checked_sub(self.anchor_index) {
            Some(position) if !self.from_anchor.is_empty() => (&mut self.from_anchor, position),
            _ => (&mut self.from_first, index),
        };
        while known.len() <= position {
            let Some(start) = after(known.last().copied()) else { return Ok(None) };
            limits::STRINGS.check(known.len())?;
            known.push(start);
        }
        let start = known[position];
        if self.furthest.is_none_or(|furthest| furthest.index < index) {
            self.furthest = Some(Anchor { index, start });
        }
        Ok(Some(start))
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn an_anchor_spares_the_items_before_it() {
        let steps = Cell::new(0);
        let after = |start: Option<usize>| {
            steps.set(steps.get() + 1);
            Some(start.map_or(0, |start| start + 10))
        };
        let mut starts = Starts::new();
        starts.rewind(Some(Anchor { index: 1000, start: 10_000 }));
        assert_eq!(starts.get(1002, after), Ok(Some(10_020)));
        assert_eq!(starts.get(1, after), Ok(Some(10)));
        assert_eq!(steps.get(), 4);
        assert_eq!(starts.furthest.map(|anchor| anchor.index), Some(1002));
    }
}
