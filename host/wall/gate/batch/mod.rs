//! Many changes as one: all of them are made, or none.
//!
//! The guest lists them in a temporary file. They are made within one WASI call, so a guest can neither
//! come between them nor leave them half done by a trap.

mod finder;
mod records;
mod round;
mod steps;

use std::collections::HashMap;
use std::fs::File;
use std::sync::Arc;
use std::time::Duration;

use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use self::finder::Finder;
use self::records::{Action, GuestPath, Record};
use self::steps::Step;
use super::Gate;
use super::leftovers::{self, Sweep};
use crate::wall::bounds::Shape;
use crate::wall::change::Change;
use crate::wall::fault::{Fault, PartlyMade, Result};
use crate::wall::reads;
use crate::wall::resolve::{Entry, Place, Resolver};
use crate::wall::rules::{ENTRY_COST, Source, cost};
use crate::wall::stop::{Cancel, Stop};
use crate::wall::sys::{self, Kind};

struct Batch<'a> {
    gate: &'a mut Gate,
    resolver: &'a mut Resolver,
    file: &'a File,
    finder: Finder,
    /// For each record that names one, the file whose mode it gets, as that was before any change.
    sources: HashMap<usize, Source>,
    /// What has been begun, oldest first.
    steps: Vec<Step>,
    /// The number of the record that is being worked on.
    current: usize,
}

impl Gate {
    /// Returns the places that were changed. The guest learns more from the length that the batch is cut
    /// to: the number of the record that failed, or else how many files were rewritten in place.
    pub fn apply_batch(&mut self, resolver: &mut Resolver, entry: &Entry) -> Result<Vec<Place>> {
        let file = self.temps.batch(entry).ok_or(ErrorCode::Invalid)?;
        let own_cost = cost(entry.existing()?);
        let mark = self.recorder.mark(resolver.view())?;
        let accounts = (self.ledger.usage(), self.summary.clone(), self.changes.clone());

        let mut batch = Batch {
            gate: self,
            resolver,
            file: &file,
            finder: Finder::default(),
            sources: HashMap::new(),
            steps: Vec::new(),
            current: 0,
        };
        let made = batch.make_all(own_cost);
        batch.gate.ledger.is_in_batch = false;
        let ended = batch.end(made.is_ok());
        let Batch { steps, current, .. } = batch;

        if made.is_err() {
            // The failure may have come between a round's records and their sync.
            self.recorder.sync(resolver.view())?;
            ended?;
            self.recorder.strike_out_from(resolver.view(), mark)?;
            let (usage, summary, changes) = accounts;
            self.ledger.reset(usage);
            self.summary = summary;
            self.changes = changes;
        }
        let answer =
            if made.is_ok() { steps.iter().filter(|step| step.is_in_place()).count() } else { current };
        sys::change::set_size(&file, answer as u64).map_err(PartlyMade)?;
        self.ledger.give_back(own_cost.saturating_sub(ENTRY_COST.max(answer as u64)));
        made.map(|()| steps.into_iter().map(|step| step.place).collect())
    }
}

impl Batch<'_> {
    /// `own_cost` is what the batch's file counts against the quota until it is cut.
    fn make_all(&mut self, own_cost: u64) -> Result<()> {
        let records = records::read(self.resolver.view(), self.file)?;
        self.foresee(&records, own_cost)?;
        self.gate.ledger.is_in_batch = true;
        // Within a round, no change can alter what another is about.
        let share_a_round = |one: &Record, next: &Record| {
            one.action == next.action && matches!(one.action, Action::Put | Action::Remove)
        };
        for round in records.chunk_by(share_a_round) {
            self.make_round(round)?;
        }
        let count = || leftovers::clear_and_count(self.resolver.view(), Sweep::Routine);
        self.gate.ledger.require_balance(0, own_cost, count)?;
        // If this fails, everything can still be taken back.
        Ok(self.resolver.view().stop.pause_during(|| self.gate.unsynced.sync_all())?)
    }

    /// Refuses before any change what can be judged already. Each change is judged again in its turn.
    fn foresee(&mut self, records: &[Record], own_cost: u64) -> Result<()> {
        let mut added = 0;
        let mut freed = own_cost;
        let mut last_to_grow = 0;
        for record in records {
            self.current = record.number;
            if let Some(like) = &record.like {
                let source = self.source(like)?;
                self.sources.insert(record.number, source);
            }
            let new_cost = match record.action {
                Action::Put | Action::MakeFolder => record.size.max(ENTRY_COST),
                Action::Remove | Action::RemoveTree => 0,
            };
            let old_cost = self.permit_ahead(record)?;
            added += new_cost;
            freed += old_cost;
            if new_cost > old_cost {
                last_to_grow = record.number;
            }
        }
        self.current = last_to_grow;
        let count = || leftovers::clear_and_count(self.resolver.view(), Sweep::Routine);
        self.gate.ledger.count_before_batch(added, count)?;
        self.gate.ledger.require_balance(added, freed, count)
    }

    /// Returns the cost of what the record would replace or remove.
    fn permit_ahead(&mut self, record: &Record) -> Result<u64> {
        let entry = match self.entry(record) {
            // An earlier record may make its folder.
            Err(Fault::Failed(ErrorCode::NoEntry | ErrorCode::NotDirectory)) => return Ok(0),
            entry => entry?,
        };
        let change = match (record.action, entry.stat().map(|stat| stat.kind)) {
            (Action::Remove | Action::RemoveTree, _) => Change::SetAside { entry: &entry, kept: "" },
            (Action::MakeFolder, None) => Change::Make { entry: &entry, kind: Kind::Folder },
            (Action::Put, None | Some(Kind::File)) => Change::Put { entry: &entry, staged: "", size: 0 },
            // An earlier record may remove what is in the way.
            _ => return Ok(0),
        };
        self.gate.rules.permit(self.resolver.view(), change)?;
        Ok(entry.stat().map_or(0, cost))
    }

    fn source(&mut self, like: &GuestPath) -> Result<Source> {
        let entry = self.finder.entry(self.resolver, like, Shape::Either)?;
        // Merely opening a device can act on it.
        if entry.existing()?.kind != Kind::File {
            return Err(ErrorCode::NoDevice.into());
        }
        Ok(Source::new(&Arc::new(reads::open_file(&entry)?))?)
    }

    fn entry(&mut self, record: &Record) -> Result<Entry> {
        let kind = if record.action == Action::MakeFolder { Kind::Folder } else { Kind::File };
        self.finder.entry(self.resolver, &record.at, kind.into())
    }

    /// Lets go of what was kept, or else takes every step back. Neither may stop half way for the deadline.
    fn end(&mut self, is_made: bool) -> Result<()> {
        let stop = self.resolver.view().stop.clone();
        self.resolver.restart(Stop::new(Duration::MAX, Cancel::default()));
        let ended = stop.pause_during(|| {
            if !is_made {
                return self.take_back();
            }
            self.settle();
            Ok(())
        });
        self.resolver.restart(stop);
        ended
    }

    fn settle(&mut self) {
        self.finder = Finder::default();
        for step in &self.steps {
            // Its folder may have gone with a later step.
            if let Ok(entry) = self.finder.entry_of(self.resolver, step) {
                step.settle(&entry);
            }
        }
    }

    fn take_back(&mut self) -> Result<()> {
        let mut has_failed = false;
        for step in self.steps.iter().rev() {
            let taken_back = Finder::default().entry_of(self.resolver, step).and_then(|entry| {
                step.take_back(&entry, self.file)?;
                Ok(self.gate.unsynced.insert(self.resolver.view(), entry.folder())?)
            });
            has_failed |= taken_back.is_err() && step.is_made;
        }
        // The history may forget the steps only once this is on disk. The call fails in any case.
        let _ = self.gate.sync_all();
        if has_failed {
            return Err(PartlyMade(std::io::Error::other("not all of it could be taken back")).into());
        }
        Ok(())
    }
}
