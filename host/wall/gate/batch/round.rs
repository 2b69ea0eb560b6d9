//! One round of a batch. Its changes take the gate's usual steps side by side: each is admitted, staged
//! and recorded, then all of that is synced at once, and then each is made.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::sync::Arc;

use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use super::Batch;
use super::finder::Finder;
use super::records::{Action, Record};
use super::steps::{Step, Work};
use crate::wall::bounds::Shape;
use crate::wall::change::{Change, Write};
use crate::wall::fault::{Fault, Refusal, Result};
use crate::wall::gate::{attributes, audited, leftovers, perform};
use crate::wall::names;
use crate::wall::reads;
use crate::wall::resolve::{Access, Entry};
use crate::wall::rules::{ENTRY_COST, check_reach};
use crate::wall::sys::{self, Kind};

impl Batch<'_> {
    pub(super) fn make_round(&mut self, records: &[Record]) -> Result<()> {
        // The last round may have changed where a path leads.
        self.finder = Finder::default();
        let first = self.steps.len();
        let mut irreplaceable = Vec::new();
        for record in records {
            self.current = record.number;
            let entry = self.entry(record)?;
            match record.action {
                Action::MakeFolder => return self.make_folder(record, &entry),
                Action::Remove | Action::RemoveTree => self.prepare_removal(record, &entry)?,
                Action::Put => match self.prepare_put(record, &entry) {
                    Err(Fault::Refused(Refusal::Attributes)) => irreplaceable.push(record),
                    prepared => prepared?,
                },
            }
        }
        let view = self.resolver.view();
        view.stop.pause_during(|| self.gate.unsynced.sync_all())?;
        self.gate.recorder.sync(view)?;
        (first..self.steps.len()).try_for_each(|index| self.perform(index))?;
        irreplaceable.into_iter().try_for_each(|record| self.rewrite(record))
    }

    fn make_folder(&mut self, record: &Record, entry: &Entry) -> Result<()> {
        self.gate.apply(self.resolver, Change::Make { entry, kind: Kind::Folder })?;
        self.steps.push(Step { is_made: true, ..Step::new(record, entry, Work::MakeFolder) });
        Ok(())
    }

    fn prepare_removal(&mut self, record: &Record, entry: &Entry) -> Result<()> {
        if record.action == Action::Remove && entry.existing()?.kind == Kind::Folder {
            return Err(ErrorCode::IsDirectory.into());
        }
        let change = Change::SetAside { entry, kept: &names::kept(record.number) };
        self.gate.admit(self.resolver.view(), change)?;
        self.gate.recorder.ahead(self.resolver.view(), change)?;
        self.steps.push(Step::new(record, entry, Work::Remove));
        Ok(())
    }

    /// Fails with [`Refusal::Attributes`] if the file can only be rewritten in place.
    fn prepare_put(&mut self, record: &Record, entry: &Entry) -> Result<()> {
        let original = self.original(record);
        let view = self.resolver.view();
        let staged = names::staged(record.number);
        let change = Change::Put { entry, staged: &staged, size: record.size };
        check_reach(view, entry.place(), Kind::File)?;
        self.gate.admit(view, change)?;
        let file = self.stage(record, entry, original, &staged).inspect_err(|_| {
            leftovers::discard(entry.folder(), &staged);
            self.gate.ledger.give_back(record.size.max(ENTRY_COST));
        })?;
        self.steps.push(Step::new(record, entry, Work::Put { size: record.size }));
        self.gate.unsynced.insert(view, &Arc::new(file))?;
        self.gate.recorder.ahead(view, change)
    }

    /// The file that a record is `like`, if that is still there and the guest could replace it. Then the new
    /// one may have its owner and attributes, as after a rename.
    fn original(&mut self, record: &Record) -> Option<Entry> {
        let entry = self.finder.entry(self.resolver, record.like.as_ref()?, Shape::Either).ok()?;
        let replacement = Change::Put { entry: &entry, staged: "", size: 0 };
        self.gate.rules.permit(self.resolver.view(), replacement).ok()?;
        entry.stat().is_some().then_some(entry)
    }

    /// Makes the new file under the name `staged`, with the attributes that it will have.
    fn stage(&self, record: &Record, entry: &Entry, original: Option<Entry>, staged: &str) -> Result<File> {
        let source = self.sources.get(&record.number);
        if let Some(old) = entry.stat()
            && !sys::may_remove(entry.folder(), entry.name(), old)?
        {
            let widens = source.is_some_and(|source| source.is_more_private_than(old));
            return Err(if widens { Refusal::WiderThanSource } else { Refusal::Attributes }.into());
        }
        let mode = if source.is_none() && entry.stat().is_none() { perform::NEW_FILE_MODE } else { 0o600 };
        leftovers::free_name(entry.folder(), staged)?;
        let file = sys::change::create_file(entry.folder(), staged, mode)?;
        sys::change::copy_to(&file, 0, sys::section(self.file, record.offset, record.size)?)?;
        match (source, entry.stat()) {
            (Some(source), _) => {
                if original.is_none_or(|original| attributes::carry_over(&original, &file, 0o777).is_err()) {
                    attributes::set_mode(&file, source.mode_for(&sys::stat(&file)?))?;
                }
            }
            (None, Some(old)) => attributes::carry_over(entry, &file, old.mode)?,
            (None, None) => {}
        }
        Ok(file)
    }

    fn perform(&mut self, index: usize) -> Result<()> {
        let step = &mut self.steps[index];
        self.current = step.number;
        let entry = self.finder.entry_of(self.resolver, step)?;
        // What was judged and recorded must be what is changed.
        if !step.is_about(&entry) {
            return Err(ErrorCode::Interrupted.into());
        }
        let staged = names::staged(step.number);
        let kept = names::kept(step.number);
        leftovers::free_name(entry.folder(), &kept)?;
        let change = match step.work {
            Work::Put { size } => Change::Put { entry: &entry, staged: &staged, size },
            _ => Change::SetAside { entry: &entry, kept: &kept },
        };
        if matches!(change, Change::Put { .. }) && entry.stat().is_some() {
            step.keep_old_file(&entry)?;
        }
        let audited = audited::describe(self.resolver.view(), change)?;
        perform::change(self.resolver, change, &mut self.gate.temps, &self.gate.sources)?;
        step.is_made = true;
        self.gate.account(self.resolver.view(), change, audited, None)
    }

    /// The old content goes to the end of the batch, since the file's own folder may be write-protected.
    fn rewrite(&mut self, record: &Record) -> Result<()> {
        self.current = record.number;
        let entry = self.entry(record)?;
        let opened = self.gate.apply(self.resolver, Change::OpenForWriting(&entry))?;
        let file = self.resolver.adopt(&entry, opened.ok_or(ErrorCode::Invalid)?, Access::Write);
        let kept_at = sys::stat(self.file)?.size;
        sys::change::copy_to(self.file, kept_at, sys::section(file.file(), 0, entry.existing()?.size)?)?;
        self.steps.push(Step { is_made: true, ..Step::new(record, &entry, Work::Rewrite { kept_at }) });

        let content = sys::section(self.file, record.offset, record.size)?;
        let mut reader = BufReader::with_capacity(reads::MAX_TRANSFER, content);
        let mut offset = 0;
        while let bytes @ [_, ..] = reader.fill_buf()? {
            let length = bytes.len();
            let write = Write::At { offset, bytes };
            self.gate.apply(self.resolver, Change::WriteInPlace { file: &file, write })?;
            reader.consume(length);
            offset += length as u64;
        }
        let write = Write::SetSize(record.size);
        self.gate.apply(self.resolver, Change::WriteInPlace { file: &file, write }).map(drop)
    }
}
