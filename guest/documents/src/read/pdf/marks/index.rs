//! Finds things by their place on the page.

use crate::read::limits::Limit;
use crate::read::pdf::geometry::{Bounds, Point};
use crate::read::problem::Outcome;

/// Passing over this many items takes as long as running a byte of a page.
const ITEMS_PER_BYTE: usize = 8;

/// Sorted from the bottom of the page up.
pub struct Index<T>(Vec<(Point, T)>);

impl<T: Copy> Index<T> {
    pub fn new(items: impl Iterator<Item = (Point, T)>) -> Self {
        let mut items: Vec<_> = items.filter(|(at, _)| at.y.is_finite()).collect();
        items.sort_by(|(one, _), (other, _)| one.y.total_cmp(&other.y));
        Self(items)
    }

    pub fn within<'a>(
        &'a self,
        bounds: Bounds,
        work: &mut Limit,
    ) -> Outcome<impl Iterator<Item = T> + use<'a, T>> {
        let above = &self.0[self.0.partition_point(|(at, _)| at.y < bounds.y.start)..];
        let level = &above[..above.partition_point(|(at, _)| at.y <= bounds.y.end)];
        work.spend(level.len() / ITEMS_PER_BYTE)?;
        Ok(level.iter().filter(move |(at, _)| bounds.x.contains(at.x)).map(|(_, item)| *item))
    }
}
