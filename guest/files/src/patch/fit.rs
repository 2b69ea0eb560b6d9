//! Where each hunk belongs. Its context decides.
//!
//! If that fits several places, these pick among them: the hunk's line number, if it is exactly right or
//! as far off as the last hunk's was; its anchors or heading; and the order of the hunks. Being nearest
//! to a wrong number does not count, since that would be a guess.

use std::borrow::Cow;

use rootbound_kit::{Code, Error, Result};

use super::hunk::Hunk;
use super::lines::{Likeness, Lines};
use super::section::Dialect;

/// More places than this are not told apart.
const MAX_PLACES: usize = 100;
/// How many lines one patch may compare. That is more than the files of one call can have.
const BUDGET: usize = 200_000_000;

/// The lines at which a hunk's old lines could start. A hunk belongs somewhere if there is just one.
pub type Places = Vec<usize>;

pub enum Misfit<'a> {
    Nowhere,
    NoAnchor(&'a str),
    /// It fits only above its anchor, or not at the end.
    Elsewhere(usize),
    Several(Places),
    /// It has only added lines, and no number that says where.
    NoContext,
    /// It changes lines that the hunk with this index changes too.
    Overlaps(usize),
}

pub type Fit<'a> = std::result::Result<usize, Misfit<'a>>;

pub struct Budget(usize);

struct Search<'a> {
    lines: &'a Lines<'a>,
    dialect: Dialect,
    budget: &'a mut Budget,
    /// The line after the last change, at the earliest.
    cursor: usize,
    /// How far the last hunk was from its line number.
    drift: isize,
    /// Whether the last hunk changed nothing.
    is_after_context: bool,
}

impl Default for Budget {
    fn default() -> Self {
        Self(BUDGET)
    }
}

impl Budget {
    fn spend(&mut self, lines: usize) {
        self.0 = self.0.saturating_sub(lines.max(1));
    }

    pub fn is_spent(&self) -> bool {
        self.0 == 0
    }
}

/// One fit for each hunk.
pub fn fit<'h>(
    lines: &Lines<'_>,
    hunks: &[Hunk<'h>],
    dialect: Dialect,
    budget: &mut Budget,
) -> Result<Vec<Fit<'h>>> {
    // A patch may come back to one file any number of times.
    budget.spend(lines.count());
    let mut search = Search { lines, dialect, budget, cursor: 0, drift: 0, is_after_context: false };
    let mut fits: Vec<_> = hunks.iter().map(|hunk| search.next(hunk)).collect();
    if budget.is_spent() {
        let cause = "finding the hunks takes too long. Name each file once, and give exact line numbers.";
        return Err(Error::new(Code::LIMIT, cause));
    }
    narrow_from_the_end(hunks, &mut fits);
    refuse_overlaps(hunks, &mut fits);
    Ok(fits)
}

impl<'a> Search<'a> {
    fn next<'h>(&mut self, hunk: &Hunk<'h>) -> Fit<'h> {
        let old: Vec<_> = hunk.old_lines().collect();
        let places = if old.is_empty() { self.for_insertion(hunk)? } else { self.for_context(hunk, &old)? };
        self.cursor = places[0] + hunk.reach();
        self.is_after_context = hunk.lead() == hunk.lines.len();
        let [place] = places[..] else { return Err(Misfit::Several(places)) };
        if let Some(stated) = stated_start(hunk) {
            self.drift = place.cast_signed() - stated.cast_signed();
        }
        Ok(place)
    }

    fn for_insertion<'h>(&mut self, hunk: &Hunk<'h>) -> std::result::Result<Places, Misfit<'h>> {
        let end = self.lines.count();
        if hunk.is_at_end || end == 0 {
            return Ok(vec![end]);
        }
        if !hunk.anchors.is_empty() {
            return Ok(self
                .anchored(&hunk.anchors)?
                .iter()
                .take(MAX_PLACES + 1)
                .map(|line| line + 1)
                .collect());
        }
        match stated_start(hunk).filter(|_| hunk.numbers.is_some_and(|numbers| numbers.old_count == 0)) {
            Some(stated) => {
                let place = stated.checked_add_signed(self.drift).filter(|place| *place <= end);
                place.map(|place| vec![place]).ok_or(Misfit::Nowhere)
            }
            // To the envelope that is the end, unless something hints at another place.
            None if self.dialect == Dialect::Envelope && hunk.numbers.is_none() && !self.is_after_context => {
                Ok(vec![end])
            }
            None => Err(Misfit::NoContext),
        }
    }

    fn for_context<'h>(&mut self, hunk: &Hunk<'h>, old: &[&str]) -> std::result::Result<Places, Misfit<'h>> {
        let earliest = self.cursor.saturating_sub(hunk.lead());
        let stated = stated_start(hunk).filter(|_| hunk.anchors.is_empty());
        let drifted = stated.and_then(|stated| stated.checked_add_signed(self.drift));
        for place in [drifted, stated].into_iter().flatten() {
            if self.likeness(hunk, old, place) >= Some(Likeness::ButForLineEnd) {
                return Ok(vec![place]);
            }
        }
        let mut places = Vec::new();
        if !hunk.anchors.is_empty() {
            let anchors = self.anchored(&hunk.anchors)?;
            places = self.first_below_each(&anchors, hunk, old, earliest);
        }
        // A hunk that is out of order is looked for from the top.
        for from in [earliest, 0] {
            if places.is_empty() && hunk.anchors.is_empty() {
                places = self.best_from(from, hunk, old, MAX_PLACES + 1);
            }
        }
        if let Some(heading) = hunk.heading.filter(|_| places.len() > 1)
            && let Ok(headings) = self.anchored(&[heading])
            && let below @ [_, ..] = &self.first_below_each(&headings, hunk, old, earliest)[..]
        {
            places = below.to_vec();
        }
        if places.is_empty() {
            let anywhere = Hunk { lines: hunk.lines.clone(), ..Hunk::default() };
            let elsewhere = self.best_from(0, &anywhere, old, 1).pop();
            return Err(elsewhere.map_or(Misfit::Nowhere, Misfit::Elsewhere));
        }
        Ok(places)
    }

    /// For each of the `anchors`, the first place below it, and the next if that is as good.
    fn first_below_each(
        &mut self,
        anchors: &[usize],
        hunk: &Hunk<'_>,
        old: &[&str],
        earliest: usize,
    ) -> Places {
        let mut places = Vec::new();
        // Models repeat an anchor as the first line of context. Only at last is it a line to remove.
        let gap = usize::from(hunk.lead() == 0);
        for (lowest, gap) in [(earliest, gap), (0, gap), (0, 0)] {
            for anchor in anchors {
                let from = lowest.max(anchor + gap);
                if places.last().is_none_or(|last| *last < from) && places.len() <= MAX_PLACES {
                    let Some(place) = self.best_from(from, hunk, old, 1).pop() else { break };
                    places.push(place);
                    // The anchor tells no two places in its own block apart, unless one is right below it.
                    if place > anchor + 1
                        && let Some(rival) = self.best_from(place + 1, hunk, old, 1).pop()
                    {
                        self.budget.spend(rival - anchor);
                        places.extend(self.lines.is_in_block(*anchor, rival).then_some(rival));
                    }
                }
            }
            if !places.is_empty() {
                break;
            }
        }
        places
    }

    /// The first `most` places from the line `from` on, of those where `old` fits best.
    fn best_from(&mut self, from: usize, hunk: &Hunk<'_>, old: &[&str], most: usize) -> Places {
        let lines = self.lines;
        let by_line = old.iter().map(|line| lines.occurrences(line)).enumerate();
        let Some((distance, rarest)) = by_line.min_by_key(|(_, found)| found.len()) else {
            return Vec::new();
        };
        self.budget.spend(old.len());
        let first = rarest.partition_point(|line| (*line as usize) < from + distance);
        // A patch that spells no CR out says nothing about line ends.
        let perfect = if old.iter().any(|line| line.ends_with('\r')) {
            Likeness::Exact
        } else {
            Likeness::ButForLineEnd
        };
        let mut best = None;
        let mut places = Vec::new();
        for place in rarest[first..].iter().map(|line| *line as usize - distance) {
            let likeness = self.likeness(hunk, old, place).map(|likeness| likeness.min(perfect));
            if likeness > best {
                best = likeness;
                places.clear();
            }
            if likeness.is_some() && likeness == best && places.len() < most {
                places.push(place);
            }
            if self.budget.is_spent() || (places.len() == most && best == Some(perfect)) {
                break;
            }
        }
        places
    }

    fn likeness(&mut self, hunk: &Hunk<'_>, old: &[&str], place: usize) -> Option<Likeness> {
        let (likeness, compared) = self.lines.likeness(place, old);
        self.budget.spend(compared);
        let mut rest = place + old.len()..self.lines.count();
        let is_blank = |line| self.lines.whole(line).trim().is_empty();
        likeness.filter(|_| !hunk.is_at_end || (rest.len() <= hunk.last_blanks && rest.all(is_blank)))
    }

    /// The lines that the last of `anchors` can mean: for each line with the first, the next with the
    /// second, and so on.
    fn anchored<'h>(&mut self, anchors: &[&'h str]) -> std::result::Result<Vec<usize>, Misfit<'h>> {
        let mut found: Option<Vec<usize>> = None;
        for anchor in anchors {
            let all = self.lines_with(anchor);
            let next_after = |line: &usize| all.get(all.partition_point(|other| *other as usize <= *line));
            let mut next: Vec<_> = match found {
                Some(above) => above.iter().filter_map(next_after).map(|line| *line as usize).collect(),
                None => all.iter().map(|line| *line as usize).collect(),
            };
            self.budget.spend(all.len());
            next.dedup();
            if next.is_empty() || self.budget.is_spent() {
                return Err(Misfit::NoAnchor(anchor));
            }
            found = Some(next);
        }
        Ok(found.unwrap_or_default())
    }

    /// Models and git both give just the start of a long line.
    fn lines_with(&mut self, anchor: &str) -> Cow<'a, [u32]> {
        let whole = self.lines.occurrences(anchor);
        if !whole.is_empty() || self.budget.is_spent() {
            return whole.into();
        }
        let started = self.lines.starting_with(anchor);
        if !started.is_empty() {
            return started.into();
        }
        self.budget.spend(self.lines.count());
        (0..self.lines.count() as u32)
            .filter(|line| self.lines.whole(*line as usize).contains(anchor))
            .collect()
    }
}

/// The line that the hunk's number means, counted from 0. Without old lines, that is the one above.
fn stated_start(hunk: &Hunk<'_>) -> Option<usize> {
    hunk.numbers.map(|numbers| numbers.start.saturating_sub(usize::from(numbers.old_count > 0)))
}

/// A hunk cannot lie below the last place of the next one.
fn narrow_from_the_end(hunks: &[Hunk<'_>], fits: &mut [Fit<'_>]) {
    let mut bound = usize::MAX;
    for (hunk, fit) in hunks.iter().zip(fits).rev() {
        if let Err(Misfit::Several(places)) = fit {
            let above = places.partition_point(|place| place + hunk.reach() <= bound);
            // Of a list that was cut, the rest may lie above too.
            if above == places.len() && above > MAX_PLACES {
                bound = usize::MAX;
                continue;
            }
            if above > 0 {
                places.truncate(above);
            }
            if let [place] = places[..] {
                *fit = Ok(place);
            }
        }
        bound = match fit {
            Ok(place) => *place + hunk.lead(),
            Err(Misfit::Several(places)) => places[places.len() - 1] + hunk.lead(),
            Err(_) => bound,
        };
    }
}

/// Hunks may share context, but not a line that one of them changes.
fn refuse_overlaps(hunks: &[Hunk<'_>], fits: &mut [Fit<'_>]) {
    let changed = |(index, (hunk, fit)): (usize, (&Hunk<'_>, &Fit<'_>))| {
        let place = fit.as_ref().ok().filter(|_| hunk.lead() < hunk.lines.len())?;
        Some((place + hunk.lead(), place + hunk.reach(), index))
    };
    let mut spans: Vec<_> = hunks.iter().zip(&*fits).enumerate().filter_map(changed).collect();
    spans.sort_unstable();
    for pair in spans.windows(2) {
        let [(_, end, earlier), (start, _, later)] = pair[..] else { continue };
        if start < end {
            fits[later] = Err(Misfit::Overlaps(earlier));
        }
    }
}
