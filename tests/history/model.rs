//! Random calls with a person's edits in between. Undoing to any point gives that point, or a conflict.

use std::fs::File;
use std::time::{Duration, UNIX_EPOCH};

use fastrand::Rng;
use rootbound::{HistoryError, Selection, UndoOptions};

use super::random;
use crate::support::world::{Seen, Snapshot, World, assert_same};

/// The moment before an entry.
struct Point {
    id: String,
    snapshot: Snapshot,
    /// How many edits the person had made by then.
    edits: usize,
}

/// What a person's edit found and left.
struct Edit {
    old: Option<Seen>,
    new: Option<Seen>,
}

#[derive(Debug, Default)]
struct Counts {
    entries: usize,
    exact: usize,
    around_edits: usize,
    conflicts: usize,
    forced: usize,
}

struct Run<'a> {
    world: World,
    random: Rng,
    points: Vec<Point>,
    edits: Vec<Edit>,
    counts: &'a mut Counts,
    /// The latest steps, for a failure's message.
    story: Vec<String>,
}

impl Run<'_> {
    fn context(&self) -> String {
        self.story[self.story.len().saturating_sub(1200)..].join("\n") + "\n"
    }

    /// Notes the entry that has been made since `before`. Without one, nothing may have changed.
    fn note_point(&mut self, before: Snapshot) {
        match self.world.newest().filter(|id| self.points.last().is_none_or(|last| last.id != *id)) {
            Some(id) => {
                self.counts.entries += 1;
                self.points.push(Point { id, snapshot: before, edits: self.edits.len() });
            }
            None => assert_same(&self.world.snapshot(), &before, &self.context()),
        }
    }

    fn edit_as_person(&mut self, before: &Snapshot) {
        let path = random::path(&mut self.random, before);
        let (scratch, old) = (&self.world.scratch, before.get(&path).cloned());
        if old.is_some() && !scratch.path(&path).symlink_metadata().unwrap().is_file() {
            return;
        }
        let text = format!("by a person, {}\n", self.edits.len());
        match self.random.u8(..4) {
            0 if old.is_some() => std::fs::remove_file(scratch.path(&path)).unwrap(),
            1 if old.is_some() => _ = scratch.chmod(&path, scratch.mode(&path) ^ 0o010),
            _ => {
                // A time of its own tells it from the agent's copies of it.
                let time = UNIX_EPOCH + Duration::from_secs(1000 + self.edits.len() as u64);
                File::open(scratch.put(&path, text).path(&path)).unwrap().set_modified(time).unwrap();
            }
        }
        self.story.push(format!("a person edits {path}"));
        self.edits.push(Edit { old, new: self.world.snapshot().remove(&path) });
    }

    fn undo_to_a_point(&mut self, before: Snapshot) {
        let reach = self.random.choice([2, 5, 20, 1000]).unwrap();
        let index = self.random.usize(self.points.len().saturating_sub(reach)..self.points.len());
        let selection = Selection::since_entry(&self.points[index].id);
        let result = self.world.files.undo(&selection, UndoOptions::new());
        self.story.push(format!("undo {} entries: {result:?}", self.points.len() - index));
        let has_edits = self.points[index].edits < self.edits.len();
        let undone = match result {
            Ok(undone) => {
                self.check_reached(&self.points[index], &before);
                *if has_edits { &mut self.counts.around_edits } else { &mut self.counts.exact } += 1;
                Some(undone).filter(|_| self.random.u8(..4) > 0)
            }
            Err(HistoryError::NothingSelected(_)) => {
                self.check_reached(&self.points[index], &before);
                None
            }
            Err(HistoryError::Conflict(_) | HistoryError::Unavailable(_)) if has_edits => {
                assert_same(&self.world.snapshot(), &before, &self.context());
                self.counts.conflicts += 1;
                let forced = self.world.files.undo(&selection, UndoOptions::new().force(true));
                self.story.push(format!("forced: {forced:?}"));
                self.counts.forced += usize::from(forced.is_ok());
                forced.ok()
            }
            Err(_) => panic!("{}", self.context()),
        };
        self.note_point(before.clone());
        let Some(undone) = undone else { return };
        let between = self.world.snapshot();
        let redone = self.world.files.undo(&Selection::entry(undone.id.unwrap()), UndoOptions::new());
        self.story.push(format!("redo: {redone:?}"));
        assert_same(&self.world.snapshot(), &before, &self.context());
        self.note_point(between);
    }

    /// The root is as it was at `point`, apart from what the person has done since. None of that is lost.
    fn check_reached(&self, point: &Point, before_undo: &Snapshot) {
        let edits = &self.edits[point.edits..];
        let is_persons = |seen: &Seen| edits.iter().any(|edit| edit.new.as_ref() == Some(seen));
        // A call that only set its time leaves nothing to take back from what a person has saved over it.
        let was_replaced =
            |seen: &Seen| edits.iter().flat_map(|edit| &edit.old).any(|old| old.content == seen.content);
        let (mut found, mut expected) = (self.world.snapshot(), point.snapshot.clone());
        for seen in
            before_undo.values().filter(|seen| is_persons(seen) && seen.modified.unwrap().0 < 1_000_000)
        {
            assert!(found.values().any(|other| other == seen), "{}{seen:?} was lost", self.context());
        }
        // A person's change of the mode stays with a file whose content goes back.
        if !edits.is_empty() {
            let same_content = |(path, seen): (&String, &mut Seen)| {
                expected
                    .get(path)
                    .filter(|old| **old == Seen { mode: seen.mode ^ 0o010, ..seen.clone() })
                    .inspect(|old| seen.mode = old.mode);
            };
            found.iter_mut().for_each(same_content);
        }
        found.retain(|path, seen| !is_persons(seen) || expected.get(path) == Some(seen));
        expected.retain(|path, seen| !was_replaced(seen) || found.get(path) == Some(seen));
        assert_same(&found, &expected, &self.context());
    }
}

fn run(seed: u64, edits_in_100: u8, counts: &mut Counts) {
    let world = World::new();
    random::seed_root(&world.scratch);
    let probe = world.probe();
    let outside = crate::support::world::snapshot(&world.scratch.outside);
    let mut run = Run {
        world,
        random: Rng::with_seed(seed),
        points: Vec::new(),
        edits: Vec::new(),
        counts,
        story: Vec::new(),
    };
    for step in 0..300 {
        run.story.push(format!("seed {seed}, step {step}"));
        let before = run.world.snapshot();
        match run.random.u8(..100) {
            chance if chance < edits_in_100 => run.edit_as_person(&before),
            85.. if !run.points.is_empty() => run.undo_to_a_point(before),
            _ => {
                let call = random::call(&run.world, &probe, &mut run.random, &before);
                run.story.push(call);
                run.note_point(before);
            }
        }
    }
    assert_eq!(crate::support::world::snapshot(&run.world.scratch.outside), outside);
}

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("ROOTBOUND_SEEDS").map_or(4, |count| count.parse().unwrap())
}

#[test]
fn without_a_person_every_point_is_reached_exactly() {
    let mut counts = Counts::default();
    seeds().for_each(|seed| run(seed, 0, &mut counts));
    assert!(counts.entries > 400 && counts.exact > 100, "{counts:?}");
}

#[test]
fn a_persons_edits_are_kept_or_are_conflicts() {
    let mut counts = Counts::default();
    seeds().for_each(|seed| run(1000 + seed, 12, &mut counts));
    assert!(
        counts.exact > 20 && counts.around_edits > 10 && counts.conflicts > 10 && counts.forced > 10,
        "{counts:?}"
    );
}
