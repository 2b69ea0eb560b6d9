//! Puts the values of fields beside their labels. Distances are in shares of the font size.

use super::lines::{Line, Word};
use super::phrase::Phrase;
use crate::read::limits::Limit;
use crate::read::pdf::annotations::Annotation;
use crate::read::pdf::geometry::{Placement, Point, Span};
use crate::read::problem::Outcome;

/// In points, for a value that has no text near it.
const USUAL_SIZE: f32 = 10.0;
/// A label on the field's line that is further away gives way to one that stands right above it.
const NEAR_BESIDE: f32 = 3.0;
const NEAR_ABOVE: f32 = 1.2;
/// How far a label may be below the field's lower edge.
const BELOW_EDGE: f32 = 0.3;

/// The place of a field, measured like the text.
#[derive(Clone, Copy)]
struct Area {
    direction: Point,
    width: Span,
    height: Span,
}

/// A word that may be a field's label.
#[derive(Clone, Copy)]
struct Candidate {
    line: usize,
    place: Placement,
    distance: f32,
    is_added: bool,
}

pub fn add_annotations(
    lines: &mut Vec<Line>,
    annotations: Vec<Annotation>,
    direction: Point,
    work: &mut Limit,
) -> Outcome<()> {
    for annotation in annotations {
        work.spend(lines.iter().map(Vec::len).sum())?;
        let [one, other] = annotation.corners.map(|corner| corner.along(direction));
        let area =
            Area { direction, width: Span::between(one.x, other.x), height: Span::between(one.y, other.y) };
        add(lines, annotation, area);
    }
    Ok(())
}

fn add(lines: &mut Vec<Line>, annotation: Annotation, area: Area) {
    let beside = nearest(lines, area, |word| area.distance_beside(word.place));
    let above = nearest(lines, area, |word| area.distance_above(word.place));
    let label_above = above.filter(|above| {
        !above.is_added && above.distance <= NEAR_ABOVE && above.place.span.overlap(area.width) > 0.0
    });
    let beside =
        beside.filter(|beside| beside.is_added || beside.distance <= NEAR_BESIDE || label_above.is_none());
    let has_label = label_above.is_some() || beside.is_some_and(|beside| !beside.is_added);
    let text = match annotation.name.filter(|_| !has_label) {
        Some(name) if matches!(&*annotation.value, "x" | " ") => format!("[{}] {name}", annotation.value),
        Some(name) => format!("[{name}: {}]", annotation.value),
        None => format!("[{}]", annotation.value),
    };

    let size = beside.or(label_above).map_or(USUAL_SIZE, |label| label.place.size);
    let baseline =
        beside.map_or(area.height.start.max(area.height.end - size), |beside| beside.place.baseline);
    let place = Placement { direction: area.direction, span: area.width, baseline, size };
    let word = Word { is_added: true, ..Word::new(text, place) };
    match beside {
        Some(beside) => {
            let line = &mut lines[beside.line];
            let before = line.iter().rposition(|other| other.place.span.start < area.width.start);
            line.insert(before.map_or(0, |index| index + 1), word);
        }
        None => {
            let is_higher = |line: &&Line| Phrase::new(line).place.baseline > baseline && line[0].is_added;
            let after_label = above.map_or(0, |above| above.line + 1);
            let index = after_label + lines[after_label..].iter().take_while(is_higher).count();
            lines.insert(index, vec![word]);
        }
    }
}

fn nearest(lines: &[Line], area: Area, distance: impl Fn(&Word) -> Option<f32>) -> Option<Candidate> {
    let words = lines.iter().enumerate().flat_map(|(line, words)| words.iter().map(move |word| (line, word)));
    let parallel = words.filter(|(_, word)| word.place.direction.is_parallel_to(area.direction));
    let candidates = parallel.filter_map(|(line, word)| {
        Some(Candidate { line, place: word.place, distance: distance(word)?, is_added: word.is_added })
    });
    candidates.min_by(|one, other| one.distance.total_cmp(&other.distance))
}

impl Area {
    fn gap(self, word: Placement) -> f32 {
        (-self.width.overlap(word.span)).max(0.0) / word.size
    }

    /// A tall field has several lines beside it, and its label is the first.
    fn distance_beside(self, word: Placement) -> Option<f32> {
        let level = Span {
            start: self.height.start - BELOW_EDGE * word.size,
            end: self.height.end - BELOW_EDGE * word.size,
        };
        level.contains(word.baseline).then(|| self.gap(word) + (level.end - word.baseline) / word.size / 2.0)
    }

    fn distance_above(self, word: Placement) -> Option<f32> {
        let rise = (word.baseline - self.height.end) / word.size;
        (rise > -BELOW_EDGE).then(|| rise + self.gap(word) / 2.0)
    }
}
