//! Tick boxes: a frame or the glyph of a box on a line of text, with whatever is drawn in it.

use std::ops::RangeInclusive;

use super::frames::{self, Frame};
use super::index::Index;
use super::{Label, Pictures, Text};
use crate::read::pdf::annotations::Markup;
use crate::read::pdf::font::is_private;
use crate::read::pdf::geometry::{Bounds, Span};
use crate::read::pdf::paths::Paths;
use crate::read::pdf::shapes::{Ink, Outline, Shape};
use crate::read::problem::Outcome;

const EMPTY_BOXES: [&str; 6] = ["☐", "□", "◻", "❏", "❑", "❒"];
const TICKS: &str = "xX×✓✔✕✖✗✘√∨●•■◼▪◆★☒☑🗸🗴";
/// A box's side as a share of its label's size. Bullets are smaller.
const SIDE: RangeInclusive<f32> = 0.52..=2.6;
/// In font sizes. A box that is further from any text has to be in a row or column of boxes.
const NEAR: f32 = 3.0;
/// In points, for the sides of boxes that are alike.
const SAME: f32 = 1.5;
/// More shapes in one frame are a picture.
const MAX_SHAPES: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Empty,
    Ticked,
    Unsure,
    /// Filled, with no mark on it: a ticked box, a bullet or the key of a chart.
    Solid(Ink),
}

struct Candidate {
    frame: Frame,
    state: State,
    label: Label,
    /// The glyphs that tick it.
    ticks: Vec<usize>,
}

/// What may be drawn in a box, besides glyphs.
struct Contents<'a> {
    shapes: &'a [Shape],
    centres: Index<usize>,
    pictures: Index<Bounds>,
    markup: &'a Markup,
}

/// Takes the sides of the boxes out of the rules. Returns whether the state of any box is not sure.
pub fn add(text: &mut Text<'_>, paths: &mut Paths, pictures: &Pictures, markup: &Markup) -> Outcome<bool> {
    let direction = text.direction;
    let shapes: Vec<_> = paths.shapes.drain(..).map(|shape| shape.along(direction)).collect();
    let contents = Contents {
        shapes: &shapes,
        centres: Index::new(shapes.iter().enumerate().map(|(index, shape)| (shape.bounds.centre(), index))),
        pictures: Index::new(pictures.bounds().map(|bounds| (bounds.centre().along(direction), bounds))),
        markup,
    };
    let mut is_unsure = tick_glyphs(text, &contents)?;
    if shapes.is_empty() {
        return Ok(is_unsure);
    }

    let rules: Vec<_> =
        paths.rules.iter().map(|rule| Bounds::between(rule.from, rule.to).along(direction)).collect();
    let vertices = Index::new(paths.vertices.iter().map(|vertex| (vertex.along(direction), ())));
    let mut candidates = Vec::new();
    for frame in frames::find(&shapes, &rules, &vertices, text.work)? {
        if let Some(label) = text.label(frame.bounds)?
            && SIDE.contains(&(frame.bounds.longer_side() / label.place.size))
            && let Some((state, ticks)) = contents.state(frame.bounds, None, text)?
        {
            candidates.push(Candidate { frame, state, label, ticks });
        }
    }
    text.work.spend(candidates.len() * candidates.len() / 4)?;

    let sides = Index::new(rules.iter().enumerate().map(|(index, rule)| (rule.centre(), index)));
    let mut is_side = vec![false; rules.len()];
    for found in candidates.iter().filter(|candidate| candidate.is_box(&candidates)) {
        let around = found.frame.bounds.widened(SAME);
        for rule in sides.within(around, text.work)? {
            is_side[rule] |= rules[rule].longer_side() <= around.longer_side();
        }
        found.ticks.iter().try_for_each(|tick| text.glyphs.replace(*tick, ""))?;
        if let Some(mark) = contents.mark(found.state, found.frame.bounds, text) {
            text.add_beside(found.label, mark, found.frame.bounds.x);
            is_unsure |= found.state == State::Unsure;
        }
    }
    let mut is_side = is_side.into_iter();
    paths.rules.retain(|_| is_side.next() == Some(false));
    Ok(is_unsure)
}

/// Changes the glyphs of empty boxes that have something drawn over them.
fn tick_glyphs(text: &mut Text<'_>, contents: &Contents<'_>) -> Outcome<bool> {
    let mut is_unsure = false;
    for glyph in 0..text.glyphs.list.len() {
        if !EMPTY_BOXES.contains(&text.of(glyph)) || !text.is_upright(glyph) {
            continue;
        }
        let place = text.place(glyph);
        let y = Span { start: place.baseline - 0.05 * place.size, end: place.baseline + 0.75 * place.size };
        let bounds = Bounds { x: place.span, y };
        // A fill is the background of the glyph.
        let Some((state, ticks)) = contents.state(bounds, Some(glyph), text)? else { continue };
        let state = if matches!(state, State::Solid(_)) { State::Empty } else { state };
        let mark = contents.mark(state, bounds, text);
        if state != State::Empty || mark.is_none() {
            ticks.iter().try_for_each(|tick| text.glyphs.replace(*tick, ""))?;
            text.glyphs.replace(glyph, mark.unwrap_or_default())?;
            is_unsure |= state == State::Unsure;
        }
    }
    Ok(is_unsure)
}

impl Contents<'_> {
    /// The state of the box at `bounds` and the glyphs that tick it, or none if it holds text or a picture.
    fn state(
        &self,
        bounds: Bounds,
        own: Option<usize>,
        text: &mut Text<'_>,
    ) -> Outcome<Option<(State, Vec<usize>)>> {
        let mut ticks = text.within(bounds)?;
        ticks.retain(|glyph| Some(*glyph) != own);
        let mut shapes: Vec<_> = self.centres.within(bounds, text.work)?.collect();
        let is_tick = |glyph: &usize| text.of(*glyph).parse().is_ok_and(|tick: char| TICKS.contains(tick));
        let is_unnamed = |glyph: &usize| {
            text.of(*glyph).starts_with(|first| is_private(first) || first == char::REPLACEMENT_CHARACTER)
        };
        if shapes.len() > MAX_SHAPES || !ticks.iter().all(|glyph| is_tick(glyph) || is_unnamed(glyph)) {
            return Ok(None);
        }
        shapes.sort_unstable();
        let drawn =
            shapes.iter().fold(State::Empty, |state, shape| state.after(&self.shapes[*shape], bounds));
        let has_tick = ticks.iter().any(is_tick);

        text.work.spend((self.markup.drawn.len() + self.markup.filled.len()) / 2 + shapes.len() * 16)?;
        let is_small = |picture: Bounds| picture.longer_side() < 2.0 * bounds.longer_side();
        let is_covered = !ticks.is_empty()
            || self.pictures.within(bounds, text.work)?.any(is_small)
            || self.markup.drawn.iter().any(|drawn| drawn.along(text.direction).contains(bounds.centre()));
        let state = match drawn {
            _ if has_tick => State::Ticked,
            State::Empty if is_covered => State::Unsure,
            _ => drawn,
        };
        Ok(Some((state, ticks)))
    }

    /// A box under a form field has none unless it is ticked, since the field tells its state.
    fn mark(&self, state: State, bounds: Bounds, text: &Text<'_>) -> Option<&'static str> {
        let is_over = |field: &Bounds| field.along(text.direction).contains(bounds.centre());
        match state {
            State::Ticked | State::Solid(_) => Some("☒"),
            _ if self.markup.filled.iter().any(is_over) => None,
            State::Empty => Some("☐"),
            State::Unsure => Some("[box?]"),
        }
    }
}

impl State {
    /// The state of the box at `bounds` once `shape` is painted in it.
    fn after(self, shape: &Shape, bounds: Bounds) -> Self {
        let side = bounds.longer_side();
        let (long, short) = (shape.bounds.longer_side() / side, shape.bounds.shorter_side() / side);
        let is_plain = shape.outline != Outline::Other && short > 0.2;
        let is_seen =
            if matches!(self, Self::Solid(_)) { shape.ink.is_blank() } else { !shape.ink.is_blank() };
        match (is_plain, shape.is_filled) {
            // A shade of the cell or the line around the box.
            (true, true) if long > 1.3 => self,
            (true, true) if shape.ink.is_blank() && short > 0.6 => Self::Empty,
            (true, true) if short > 0.85 => Self::Solid(shape.ink),
            (true, true) if is_seen => Self::Ticked,
            (true, _) => self,
            _ if !is_seen || !shape.crosses(bounds.widened(-side / 4.0)) => self,
            _ if short > 0.2 || self == Self::Ticked => Self::Ticked,
            _ => Self::Unsure,
        }
    }
}

impl Candidate {
    fn is_box(&self, all: &[Self]) -> bool {
        let Frame { bounds, is_round, has_border } = self.frame;
        let is_alike = |other: &&Self| {
            !std::ptr::eq(*other, self)
                && other.frame.is_round == is_round
                && (other.frame.bounds.longer_side() - bounds.longer_side()).abs() < SAME
        };
        let alike = || all.iter().filter(is_alike);
        let is_in_line = |other: &&Self| {
            Bounds::between(other.frame.bounds.centre(), bounds.centre()).shorter_side()
                < bounds.longer_side() / 3.0
        };
        let in_line = || alike().filter(is_in_line);
        let is_empty = |other: &Self| other.state == State::Empty && other.frame.has_border;
        let is_key = |other: &Self| other.state == State::Solid(Ink::Coloured);
        let is_near = |other: &Self| other.label.distance <= NEAR;

        let is_likely = match self.state {
            State::Solid(Ink::Dark) => in_line().any(is_empty) && !in_line().any(is_key),
            State::Solid(_) => false,
            State::Ticked => has_border || alike().any(is_empty),
            State::Empty | State::Unsure => has_border && !in_line().any(is_key),
        };
        let is_chosen = |other: &Self| matches!(other.state, State::Ticked | State::Solid(Ink::Dark));
        let is_choice = if is_round {
            // Circles are also holes, dots and the nodes of diagrams.
            in_line().next().is_some()
                && (is_empty(self) || alike().any(is_empty))
                && (is_chosen(self) || alike().any(is_chosen) || (is_near(self) && alike().all(is_near)))
        } else {
            is_near(self) || in_line().any(|other| other.state != State::Unsure)
        };
        is_likely && is_choice
    }
}
