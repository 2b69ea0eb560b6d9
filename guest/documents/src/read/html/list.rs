//! The numbers of a list's items.

use serde::{Deserialize, Serialize};

use super::tokens::Tag;
use crate::read::flow::{Marker, Numerals};

#[derive(Clone, Deserialize, Serialize)]
pub struct List {
    /// There is none in a list with bullets.
    next: Option<i32>,
    step: i32,
    /// Such as `a` or `I`.
    numerals: char,
}

impl List {
    /// A list that counts down from its length gets bullets, since its length is not yet known.
    pub fn of(tag: &Tag) -> Self {
        let is_reversed = tag.attribute("reversed").is_some();
        let start = tag.number("start").or((!is_reversed).then_some(1));
        Self {
            next: start.filter(|_| tag.name == "ol"),
            step: if is_reversed { -1 } else { 1 },
            numerals: tag.attribute("type").and_then(|kind| kind.chars().next()).unwrap_or('1'),
        }
    }

    pub fn next_marker(&mut self, item: &Tag) -> Marker {
        let Some(next) = self.next else { return Marker::Bullet };
        let number = item.number("value").unwrap_or(next);
        self.next = Some(number.saturating_add(self.step));
        let label = match u32::try_from(number) {
            Ok(number) => Numerals::starting_with(&self.numerals.to_string()).spell_with_carry(number),
            Err(_) => number.to_string(),
        };
        Marker::Label(label + ".")
    }
}
