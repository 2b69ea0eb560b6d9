//! The widths that a font lists for its glyphs.

use std::collections::BTreeMap;

use hayro_syntax::object::{Array, Dict, Object};

use crate::read::limits::Limit;
use crate::read::problem::Outcome;

const FULL_WIDTH: f32 = 1000.0;
/// The width of an average letter, as a share of its height.
const USUAL_SHAPE: f32 = 0.55;
/// A vertical font lists an advance and the two coordinates of an origin.
const VERTICAL_NUMBERS: usize = 3;

#[derive(Default)]
pub struct Widths {
    /// By their first glyph.
    runs: BTreeMap<u16, Run>,
    default: Option<f32>,
}

struct Run {
    last: u16,
    width: f32,
}

impl Widths {
    pub fn simple(font: &Dict<'_>, room: &mut Limit) -> Outcome<Self> {
        let mut widths = Self::default();
        if let Some(list) = font.get("Widths") {
            widths.add_list(font.get("FirstChar").unwrap_or(0), &list, 1, room)?;
        }
        Ok(widths)
    }

    pub fn horizontal(font: &Dict<'_>, room: &mut Limit) -> Outcome<Self> {
        Self::composite(font.get("W"), font.get("DW").unwrap_or(FULL_WIDTH), 1, room)
    }

    pub fn vertical(font: &Dict<'_>, room: &mut Limit) -> Outcome<Self> {
        let default = font.get::<[f32; 2]>("DW2").map_or(FULL_WIDTH, |[_, advance]| advance.abs());
        let mut widths = Self::composite(font.get("W2"), default, VERTICAL_NUMBERS, room)?;
        widths.runs.values_mut().for_each(|run| run.width = run.width.abs());
        Ok(widths)
    }

    /// Each glyph has `numbers` in `table`, of which the first is its width.
    fn composite(table: Option<Array<'_>>, default: f32, numbers: usize, room: &mut Limit) -> Outcome<Self> {
        let mut widths = Self { runs: BTreeMap::new(), default: Some(default) };
        let Some(table) = table else { return Ok(widths) };
        room.spend(table.data().len())?;
        let mut items = table.iter::<Object<'_>>();
        while let Some((first, next)) = items.next().and_then(Object::into_u16).zip(items.next()) {
            if let Object::Array(list) = next {
                widths.add_list(first, &list, numbers, room)?;
            } else if let Some((last, width)) = next.into_u16().zip(items.next().and_then(Object::into_f32)) {
                widths.runs.insert(first, Run { last, width });
                items.by_ref().take(numbers - 1).for_each(drop);
            }
        }
        Ok(widths)
    }

    fn add_list(&mut self, first: u16, list: &Array<'_>, numbers: usize, room: &mut Limit) -> Outcome<()> {
        room.spend(list.data().len() * 2)?;
        for (last, width) in (first..=u16::MAX).zip(list.iter().step_by(numbers)) {
            self.runs.insert(last, Run { last, width });
        }
        Ok(())
    }

    pub fn get(&self, glyph: u32) -> Option<f32> {
        u16::try_from(glyph).ok().and_then(|glyph| self.listed(glyph)).or(self.default)
    }

    pub fn listed(&self, glyph: u16) -> Option<f32> {
        let (_, run) = self.runs.range(..=glyph).next_back()?;
        (glyph <= run.last).then_some(run.width)
    }

    /// A font with its own matrix may draw at any size, such as in pixels. Only its widths tell which.
    pub fn implied_height(&self, scale: f32) -> f32 {
        let used = || self.runs.values().map(|run| run.width).filter(|width| *width > 0.0);
        let height = used().sum::<f32>() / used().count() as f32 * scale.abs() / USUAL_SHAPE;
        if height.is_normal() && !(0.4..2.5).contains(&height) { height } else { 1.0 }
    }
}
