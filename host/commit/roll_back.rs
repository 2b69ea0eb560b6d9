//! The one rollback, for a failure, a cancellation and a kill alike. It takes back only what is still as the
//! transaction left it, and deletes nothing that someone else has written.

use super::journal::Line;
use super::names;
use super::plan::Failure;
use super::swap::{self, How};
use super::tracker::Handle;
use super::transaction::{Done, Transaction};
use super::version::Version;

impl Transaction {
    /// Takes back the swaps from `mark` on, newest first. Returns the swaps that did so.
    pub(super) fn roll_back(&mut self, mark: usize) -> Vec<Done> {
        let made = self.made.split_off(mark);
        if made.is_empty() {
            return made;
        }
        // Without this line, a kill from here on could have a call stand that is half taken back.
        let _ = self.journal().write(&Line::RollBack);
        for done in made.into_iter().rev().filter(|done| !done.is_deferred) {
            let count = self.made.len();
            if self.take_back(&done).is_ok() {
                continue;
            }
            if let Some(inverse) = self.made.split_off(count).pop() {
                self.put_back_again(&inverse);
            }
            // A person's save stands for the file that it replaced, but nothing stands for a removed one.
            let now = Version::at(&mut self.folders, &done.swap.place);
            let is_saved_over =
                |new: Version| now.is_ok_and(|now| !now.is_some_and(|now| now.has_content_of(&new)));
            let is_superseded = done.swap.new.is_some_and(is_saved_over);
            if let (How::Exchange(_), Some(old)) = (&done.swap.how, done.old)
                && !(is_superseded && self.is_displaced_unchanged(&done))
            {
                self.keep(old, done.swap.place.name());
            }
            self.standing.push(done);
        }
        // The call fails in any case, and a journal that outlives this finds nothing left to do.
        let _ = self.unsynced.sync_all();
        self.made.split_off(mark)
    }

    fn take_back(&mut self, done: &Done) -> Result<(), Failure> {
        let inverse = done.swap.inverse();
        let changed = Failure::Changed(inverse.place.clone());
        if let (How::Exchange(_), None) = (&inverse.how, inverse.new) {
            match Version::at(&mut self.folders, &inverse.place)? {
                None => return Ok(()),
                found if found != inverse.old => return Err(changed),
                Some(_) => {}
            }
        }
        self.perform(inverse, true)?;
        let inverse = self.made.pop().expect("the swap has been made");
        let is_unchanged = self.is_displaced_unchanged(&inverse);
        self.made.push(inverse);
        if is_unchanged { Ok(()) } else { Err(changed) }
    }

    /// `inverse` has displaced something that a person saved in that very moment.
    fn put_back_again(&mut self, inverse: &Done) {
        let (How::Exchange(temp), Some(saved)) = (&inverse.swap.how, inverse.old) else { return };
        let mut again = inverse.swap.inverse();
        again.new = Version::at(&mut self.folders, temp).ok().flatten().or(again.new);
        let count = self.made.len();
        let _ = self.perform(again, true);
        if self.made.split_off(count).is_empty() {
            self.keep(saved, inverse.swap.place.name());
        }
    }

    /// Gives something that has a temporary name a lasting one.
    pub(super) fn keep(&mut self, thing: Handle, name: &str) {
        let temp = self.tracker.place(thing).clone();
        if names::as_temporary(temp.name()).is_none() {
            return;
        }
        self.names_given += 1;
        let kept = temp.parent().join(&names::kept(self.token, self.names_given, name));
        let renamed = swap::rename(&mut self.folders, &temp, &kept);
        // Even if that failed, the temporary name is no longer among those to remove.
        self.tracker.exchange(&temp, &kept);
        let place = if renamed.is_ok() { kept } else { temp };
        tracing::warn!("{name:?} could not be put back, and is kept as {:?}", place.path);
        self.kept.push(place);
    }
}
