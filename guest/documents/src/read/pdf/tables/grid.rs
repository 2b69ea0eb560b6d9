//! Finds the grids that a page's rules form. Distances are in points.

use super::MAX_COLUMNS;
use crate::read::pdf::geometry::{Point, Span};
use crate::read::pdf::paths::Segment;

/// Rules that are this near touch each other.
const TOUCH: f32 = 2.0;
const SHORTEST_RULE: f32 = 4.0;
/// A page with more rules of one direction is a picture.
const MAX_RULES: usize = 1000;
const MAX_GRIDS: usize = 32;

#[derive(Clone, Copy)]
struct Rule {
    position: f32,
    span: Span,
}

/// A boundary between rows or columns, and where a rule is drawn on it.
pub struct Edge {
    pub position: f32,
    drawn: Vec<Span>,
}

pub struct Grid {
    /// Of the text in it.
    pub direction: Point,
    /// From the left, and from the bottom.
    pub verticals: Vec<Edge>,
    pub horizontals: Vec<Edge>,
    pub width: Span,
    pub height: Span,
}

/// The smallest come first, since one may stand in a cell of another.
pub fn find(segments: &[Segment], direction: Point) -> Vec<Grid> {
    let (mut horizontals, mut verticals) = (Vec::new(), Vec::new());
    for segment in segments {
        let (from, to) = (segment.from.along(direction), segment.to.along(direction));
        let (width, height) = (Span::between(from.x, to.x), Span::between(from.y, to.y));
        if width.length() > height.length() {
            horizontals.push(Rule { position: height.middle(), span: width });
        } else {
            verticals.push(Rule { position: width.middle(), span: height });
        }
    }
    let mut rules = [joined(horizontals), joined(verticals)];
    if rules.iter().any(|rules| rules.len() > MAX_RULES) {
        return Vec::new();
    }
    let mut grids = Vec::new();
    while let Some(first) = rules[0].pop().filter(|_| grids.len() < MAX_GRIDS) {
        let [horizontals, verticals] = take_connected(first, &mut rules);
        grids.extend(Grid::new(horizontals, verticals, direction));
    }
    grids.sort_by(|one, other| one.height.length().total_cmp(&other.height.length()));
    grids
}

/// A rule is often drawn in pieces, one for each cell.
fn joined(mut pieces: Vec<Rule>) -> Vec<Rule> {
    pieces.sort_by(|one, other| one.position.total_cmp(&other.position));
    let mut rules: Vec<Rule> = Vec::new();
    for level in pieces.chunk_by_mut(|one, next| next.position - one.position <= TOUCH / 2.0) {
        let position = level[level.len() / 2].position;
        level.sort_by(|one, other| one.span.start.total_cmp(&other.span.start));
        for piece in level {
            match rules
                .last_mut()
                .filter(|rule| rule.position == position && rule.span.overlap(piece.span) >= -TOUCH)
            {
                Some(rule) => rule.span = rule.span.union(piece.span),
                None => rules.push(Rule { position, span: piece.span }),
            }
        }
    }
    rules.retain(|rule| rule.span.length() >= SHORTEST_RULE);
    rules
}

/// Takes the horizontal and the vertical `rules` that the horizontal `first` is connected to.
fn take_connected(first: Rule, rules: &mut [Vec<Rule>; 2]) -> [Vec<Rule>; 2] {
    let mut connected = [Vec::new(), Vec::new()];
    let mut pending = vec![(0, first)];
    while let Some((axis, rule)) = pending.pop() {
        connected[axis].push(rule);
        let crosses = |other: &mut Rule| {
            rule.span.widened(TOUCH).contains(other.position)
                && other.span.widened(TOUCH).contains(rule.position)
        };
        pending.extend(rules[1 - axis].extract_if(.., crosses).map(|other| (1 - axis, other)));
    }
    connected
}

impl Grid {
    fn new(horizontals: Vec<Rule>, verticals: Vec<Rule>, direction: Point) -> Option<Self> {
        let width = horizontals.iter().map(|rule| rule.span).reduce(Span::union)?.widened(TOUCH);
        let height = verticals.iter().map(|rule| rule.span).reduce(Span::union)?.widened(TOUCH);
        let (verticals, horizontals) = (edges(verticals, width), edges(horizontals, height));
        let has_cells = (3..=MAX_COLUMNS).contains(&verticals.len()) && horizontals.len() >= 2;
        has_cells.then_some(Self { direction, verticals, horizontals, width, height })
    }

    pub fn contains(&self, point: Point) -> bool {
        self.width.contains(point.x) && self.height.contains(point.y)
    }
}

/// A table need not have a frame, so the ends of `extent` are edges too.
fn edges(mut rules: Vec<Rule>, extent: Span) -> Vec<Edge> {
    rules.extend([extent.start, extent.end].map(|position| Rule { position, span: Span::default() }));
    rules.sort_by(|one, other| one.position.total_cmp(&other.position));
    let alike = rules.chunk_by(|one, next| next.position - one.position <= SHORTEST_RULE);
    let edge = |rules: &[Rule]| Edge {
        position: rules[rules.len() / 2].position,
        drawn: rules.iter().map(|rule| rule.span).collect(),
    };
    alike.map(edge).collect()
}

impl Edge {
    pub fn is_drawn_at(&self, position: f32) -> bool {
        self.drawn.iter().any(|span| span.contains(position))
    }
}

/// Which of the spaces between `edges`, of which there are at least two, holds `position`.
pub fn space_at(edges: &[Edge], position: f32) -> usize {
    edges.partition_point(|edge| edge.position <= position).clamp(1, edges.len() - 1) - 1
}
