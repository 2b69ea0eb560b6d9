//! What stands on one side of a gutter. Distances are in shares of the font size.

use super::Piece;

const LEVEL_SHIFT: f32 = 0.3;
/// The share of the text that long lines have in prose.
const PROSE_SHARE: f32 = 0.6;
/// A line of prose takes at least this share of the longest, unless it ends a paragraph.
const FULL_SHARE: f32 = 0.75;
const WIDEST_LEADING: f32 = 1.6;
/// In points.
const MARGIN_SHIFT: f32 = 1.5;
const LABEL_WORDS: usize = 4;
const LEAST_NUMBERED: usize = 15;

pub struct Side<'a> {
    /// From the top, each in reading order. They have no tables.
    pub lines: Vec<Vec<Piece<'a>>>,
    /// The height of its tables with rules, in points.
    pub tables: f32,
    /// Its first and last places in the order of drawing.
    pub drawn: Option<(usize, usize)>,
}

pub fn is_leftward(pieces: &[Piece<'_>]) -> bool {
    let vote =
        |piece: &Piece<'_>| if piece.is_leftward { piece.width.length() } else { -piece.width.length() };
    pieces.iter().filter(|piece| !piece.is_number && !piece.is_table()).map(vote).sum::<f32>() > 0.0
}

/// The pieces on both sides of `x`, in reading order.
pub fn split<'a>(pieces: &[Piece<'a>], x: f32) -> [Vec<Piece<'a>>; 2] {
    let is_leftward = is_leftward(pieces);
    let (first, second) = pieces.iter().partition(|piece| (piece.width.start < x) != is_leftward);
    [first, second]
}

impl<'a> Side<'a> {
    pub fn new(pieces: Vec<Piece<'a>>, is_leftward: bool) -> Self {
        let places = || pieces.iter().map(|piece| piece.drawn);
        let drawn = places().min().zip(places().max());
        let (tables, text): (Vec<_>, _) = pieces.into_iter().partition(Piece::is_table);
        let mut lines = Piece::levels(text, LEVEL_SHIFT);
        if is_leftward {
            lines.iter_mut().for_each(|line| line.reverse());
        }
        Self { lines, tables: tables.iter().map(|table| table.height.length()).sum(), drawn }
    }

    pub fn pieces(&self) -> impl Iterator<Item = &Piece<'a>> + Clone {
        self.lines.iter().flatten()
    }

    /// The share of its pieces that `applies` to.
    pub fn share(&self, applies: impl Fn(&Piece<'a>) -> bool) -> f32 {
        self.pieces().filter(|piece| applies(piece)).count() as f32 / self.pieces().count().max(1) as f32
    }

    pub fn long_lines(&self) -> usize {
        self.lines.iter().filter(|line| line.iter().any(|piece| piece.is_long)).count()
    }

    pub fn is_mostly_long(&self) -> bool {
        let width = |piece: &Piece<'_>| piece.width.length();
        let long: f32 = self.pieces().filter(|piece| piece.is_long).map(width).sum();
        long >= PROSE_SHARE * self.pieces().map(width).sum::<f32>()
    }

    /// How many long lines go on with a sentence.
    pub fn wrapped_lines(&self) -> usize {
        let goes_on = |piece: &Piece<'_>| piece.is_long && piece.starts_in_lower_case();
        self.lines.iter().filter(|line| line.iter().any(goes_on)).count()
    }

    /// Whether most lines are closely set and about equally long, which shows prose in any script.
    pub fn is_filled(&self) -> bool {
        let longest = |line: &[Piece<'_>]| line.iter().map(|piece| piece.width.length()).fold(0.0, f32::max);
        let mut lengths: Vec<_> = self.lines.iter().map(|line| longest(line)).collect();
        lengths.sort_by(|one, other| other.total_cmp(one));
        let full = FULL_SHARE * lengths.get(lengths.len() / 8).unwrap_or(&0.0);
        let is_full = |[line, below]: &&[Vec<Piece<'_>>; 2]| {
            longest(line) >= full && line[0].baseline() - below[0].baseline() <= WIDEST_LEADING * line[0].size
        };
        self.lines.array_windows().filter(is_full).count() * 2 > self.lines.len()
    }

    /// Whether most lines start at one margin, or at the margins of further columns.
    pub fn is_flush(&self) -> bool {
        let start = |piece: &Piece<'_>| if piece.is_leftward { piece.width.end } else { piece.width.start };
        let mut starts: Vec<_> = self.pieces().filter(|piece| piece.is_long).map(start).collect();
        starts.sort_by(f32::total_cmp);
        let margins = starts.chunk_by(|one, next| next - one <= MARGIN_SHIFT);
        margins.filter(|margin| margin.len() > 2).map(<[_]>::len).sum::<usize>() * 2 > starts.len()
    }

    /// How many lines have several numbers, as the rows of a table do.
    pub fn rows_of_values(&self) -> usize {
        self.lines.iter().filter(|line| line.iter().filter(|piece| piece.is_number).count() > 1).count()
    }

    /// Whether most lines have a label and its value, as in `Date: 3 May`.
    pub fn has_own_values(&self) -> bool {
        let is_pair = |line: &&Vec<Piece<'_>>| {
            let mut words = line.iter().take(2).flat_map(|piece| piece.words);
            words.by_ref().take(LABEL_WORDS).any(|word| word.text.ends_with(':')) && words.next().is_some()
        };
        let pairs = self.lines.iter().filter(is_pair).count();
        pairs > 1 && pairs * 5 >= self.lines.len() * 2
    }

    /// Whether it is labels and values that are drawn row by row.
    pub fn is_own_table(&self) -> bool {
        let is_row = |line: &&Vec<Piece<'_>>| {
            matches!(&line[..], [label, value] if label.drawn.abs_diff(value.drawn) == 1
                && !label.words.iter().any(|word| word.text.contains(char::is_numeric)))
        };
        let rows = self.lines.iter().filter(is_row).count();
        rows > 1 && rows * 2 > self.lines.len()
    }

    /// Whether it only counts the lines beside it, as in a transcript.
    pub fn is_line_numbers(&self) -> bool {
        let number = |line: &[Piece<'_>]| match line {
            [Piece { words: [word], .. }] => word.text.parse::<u16>().ok().map(u32::from),
            _ => None,
        };
        let counts_on = |[line, below]: &[Vec<Piece<'_>>; 2]| {
            number(line).is_some_and(|own| number(below) == Some(own + 1))
        };
        self.lines.len() >= LEAST_NUMBERED && self.lines.array_windows().all(counts_on)
    }

    /// The lines just above and below `baseline`.
    pub fn around(&self, baseline: f32) -> &[Vec<Piece<'a>>] {
        let below = self.lines.partition_point(|line| line[0].baseline() > baseline);
        &self.lines[below.saturating_sub(1)..self.lines.len().min(below + 1)]
    }

    pub fn nearest(&self, baseline: f32) -> Option<&[Piece<'a>]> {
        let distance = |line: &[Piece<'_>]| (line[0].baseline() - baseline).abs();
        self.around(baseline)
            .iter()
            .map(Vec::as_slice)
            .min_by(|one, other| distance(one).total_cmp(&distance(other)))
    }
}
