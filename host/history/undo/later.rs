//! What the calls that an undo leaves alone have done since: where they have moved things, and what they have changed.
//!
//! It is told of steps newest first.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::commit::{Place, StepId};
use crate::history::entries::Recorded;
use crate::history::model::{Step, StepKind};

#[derive(Default)]
pub struct Later {
    /// Where what was at a place is now, if it has been moved. What a folder holds goes with it.
    moved: BTreeMap<Place, Place>,
    /// The steps that stand, by the present place of what they changed.
    steps: HashMap<Place, Vec<StepId>>,
    /// The steps of undos with their places, by the earlier step that each took back.
    undos: HashMap<StepId, (Place, StepId)>,
    /// The present places of what was made after the step at hand.
    made: HashSet<Place>,
}

impl Later {
    /// Where what was at `place` at the time of the step at hand is now.
    pub fn present(&self, place: &Place) -> Place {
        let mut above = place.clone();
        while !self.moved.is_empty() && !above.path.is_empty() {
            if let Some(present) = self.moved.get(&above) {
                return present.join(place.below(&above).unwrap_or("."));
            }
            above.pop();
        }
        place.clone()
    }

    /// Notes that nothing was at `place`, so that what has been moved from there since was something else.
    pub fn was_free(&mut self, place: &Place) {
        self.moved.remove(place);
        self.moved.extract_if(place.inside(), |_, _| true).for_each(drop);
    }

    /// Notes a step that is not taken back.
    pub fn pass(&mut self, entry: &Recorded, step: &Step, stands: bool) {
        let Some(places) = step.locations().into_iter().map(|at| entry.place(at)).collect::<Option<Vec<_>>>()
        else {
            return;
        };
        if matches!(&step.kind, StepKind::Put(put) if put.after.is_none()) {
            self.was_free(&places[0]);
        }
        if let Some(place) = places.last().filter(|_| stands) {
            self.steps.entry(self.present(place)).or_default().push(entry.step_id(step));
        }
        match &step.kind {
            StepKind::Put(put) if put.before.is_none() => {
                self.made.insert(self.present(&places[0]));
                self.was_free(&places[0]);
            }
            StepKind::Move { .. } => self.was_moved(&places[0], &places[1]),
            _ => {}
        }
    }

    /// Notes a step that has been undone, or that did that.
    pub fn pass_cancelled(&mut self, entry: &Recorded, step: &Step) {
        if self.undos.remove(&entry.step_id(step)).is_none()
            && let (StepKind::Put(put), Some(oldest)) = (&step.kind, step.reverts.last())
            && let Some(place) = entry.place(&put.at)
        {
            self.undos.insert(oldest.clone(), (self.present(&place), entry.step_id(step)));
        }
    }

    /// Whether a later call has made what is at `place`.
    pub fn is_replaced(&self, place: &Place) -> bool {
        self.made.contains(place)
    }

    fn was_moved(&mut self, from: &Place, to: &Place) {
        let present = self.present(to);
        let inner: Vec<_> = self.moved.extract_if(to.inside(), |_, _| true).collect();
        self.moved.remove(to);
        self.was_free(from);
        let inner =
            inner.into_iter().map(|(place, present)| (from.join(place.below(to).unwrap_or(".")), present));
        self.moved.extend(inner.chain([(from.clone(), present)]));
    }

    /// The steps that are lost if what is at `place` is overridden.
    pub fn take_steps(&mut self, place: &Place) -> Vec<StepId> {
        let undos = self.undos.extract_if(|_, (own, _)| own == place).map(|(_, (_, undo))| undo);
        self.steps.remove(place).into_iter().flatten().chain(undos).collect()
    }
}
