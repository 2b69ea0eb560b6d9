//! A file's lines, and how well a hunk's lines match them.

use std::cell::OnceCell;
use std::collections::HashMap;

use super::hunk::Hunk;

/// How much a patch's line and a file's line are alike, least first. Indentation must always be the same.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    ButForLastSpaces,
    ButForLineEnd,
    Exact,
}

pub struct Lines<'a> {
    pub text: &'a str,
    /// Where each line starts, and last where the text ends.
    starts: Vec<u32>,
    hunks: &'a [Hunk<'a>],
    /// For each line that a hunk has, without the space around it: where the file has it. It is made only
    /// if a hunk is not where it says.
    index: OnceCell<HashMap<String, Vec<u32>>>,
    /// The lines in the order of their text, made only if an anchor is not a whole line.
    sorted: OnceCell<Vec<u32>>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str, hunks: &'a [Hunk<'a>]) -> Self {
        let mut starts = vec![0];
        starts.extend(memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end as u32 + 1));
        if starts.last() != Some(&(text.len() as u32)) {
            starts.push(text.len() as u32);
        }
        Self { text, starts, hunks, index: OnceCell::new(), sorted: OnceCell::new() }
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn start(&self, line: usize) -> usize {
        self.starts[line] as usize
    }

    /// With its line end.
    pub fn whole(&self, line: usize) -> &'a str {
        &self.text[self.start(line)..self.start(line + 1)]
    }

    /// The line end of `line`, or if it has none or is past the end, the last one that there is.
    pub fn line_end_near(&self, line: usize) -> &'static str {
        let ended = (0..self.count().min(line + 1))
            .rev()
            .map(|line| self.whole(line))
            .find(|line| line.ends_with('\n'));
        if ended.is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" }
    }

    /// The lines that are `text` but for the space around it, in order. Only a hunk's text is known.
    pub fn occurrences(&self, text: &str) -> &[u32] {
        self.index.get_or_init(|| self.make_index()).get(text.trim()).map_or(&[], Vec::as_slice)
    }

    /// The lines that start with `text` after their indentation, in order.
    pub fn starting_with(&self, text: &str) -> Vec<u32> {
        let key = |line: &u32| self.whole(*line as usize).trim();
        let sorted = self.sorted.get_or_init(|| {
            let mut lines: Vec<_> = (0..self.count() as u32).collect();
            lines.sort_unstable_by_key(key);
            lines
        });
        let from_first = &sorted[sorted.partition_point(|line| key(line) < text)..];
        let mut found: Vec<_> =
            from_first.iter().take_while(|line| key(line).starts_with(text)).copied().collect();
        found.sort_unstable();
        found
    }

    /// Whether all that follows `head`, up to `line`, is indented further than it.
    pub fn is_in_block(&self, head: usize, line: usize) -> bool {
        let indentation = |text: &str| text.len() - text.trim_start().len();
        let mut between =
            (head + 1..=line).map(|line| self.whole(line)).filter(|text| !text.trim().is_empty());
        between.all(|text| indentation(text) > indentation(self.whole(head)))
    }

    /// That of the worst line, if the file has `old` from `start` on. Also returns how many lines were compared.
    pub fn likeness(&self, start: usize, old: &[&str]) -> (Option<Likeness>, usize) {
        if start + old.len() > self.count() {
            return (None, 1);
        }
        let mut worst = Likeness::Exact;
        for (distance, wanted) in old.iter().enumerate() {
            match likeness(self.whole(start + distance), wanted) {
                Some(likeness) => worst = worst.min(likeness),
                None => return (None, distance + 1),
            }
        }
        (Some(worst), old.len())
    }

    fn make_index(&self) -> HashMap<String, Vec<u32>> {
        let wanted = self
            .hunks
            .iter()
            .flat_map(|hunk| hunk.old_lines().chain(hunk.anchors.clone()).chain(hunk.heading));
        let mut index: HashMap<_, _> = wanted.map(|text| (text.trim().to_owned(), Vec::new())).collect();
        for line in 0..self.count() {
            if let Some(found) = index.get_mut(self.whole(line).trim()) {
                found.push(line as u32);
            }
        }
        index
    }
}

fn likeness(whole: &str, wanted: &str) -> Option<Likeness> {
    let found = whole.strip_suffix('\n').unwrap_or(whole);
    if found == wanted {
        Some(Likeness::Exact)
    } else if without_cr(found) == without_cr(wanted) {
        Some(Likeness::ButForLineEnd)
    } else {
        (found.trim_ascii_end() == wanted.trim_ascii_end()).then_some(Likeness::ButForLastSpaces)
    }
}

pub fn without_cr(line: &str) -> &str {
    line.strip_suffix('\r').unwrap_or(line)
}
