//! `rootbound:files/changes`, the door for transactions. It turns a guest's calls into steps, and decides nothing.

use std::sync::Arc;

use wasmtime::component::Resource;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use super::State;
use super::bindings::changes::{self, Host, HostTransaction, Refusal, Report};
use super::convert::expected;
use super::descriptors::Fd;
use crate::commit::{Content, Piece};
use crate::stop::Limit;
use crate::sys::Permissions;
use crate::wall::fault::{self, Fault};
use crate::wall::resolve::{Links, Location};
use crate::wall::step::{Action, Expected, Removal, Step};

const MAX_STEPS: usize = 100_000;
/// What a step takes of the host's memory, besides its paths and its content.
const STEP_SIZE: usize = 1024;

#[derive(Default)]
pub struct Steps {
    steps: Vec<(Step, Arc<Vec<u8>>)>,
    /// How much of the host's memory they hold.
    held: usize,
}

type This = Resource<Steps>;
type Answer = wasmtime::Result<Result<Report, Refusal>>;

impl Host for State {}

impl HostTransaction for State {
    fn new(&mut self) -> wasmtime::Result<This> {
        Ok(self.table.push(Steps::default())?)
    }

    fn put(&mut self, this: This, root: Fd, path: String, old: changes::Expected) -> wasmtime::Result<()> {
        let action = Action::Put { like: None, widest: Permissions::OPEN, modified: None };
        self.add(&this, &root, &path, expected(old), action)
    }

    fn append(&mut self, this: This, root: Fd, path: String, old: changes::Expected) -> wasmtime::Result<()> {
        self.add(&this, &root, &path, expected(old), Action::Append)
    }

    fn write(&mut self, this: This, bytes: Vec<u8>) -> wasmtime::Result<()> {
        match self.hold(&this, bytes.len())?.steps.last_mut() {
            Some((_, content)) if content.is_empty() => *content = bytes.into(),
            Some((_, content)) => Arc::make_mut(content).extend(bytes),
            None => {}
        }
        Ok(())
    }

    fn take_permissions(&mut self, this: This, root: Fd, path: String) -> wasmtime::Result<()> {
        let source = self.step_location(&this, &root, &path)?;
        if let Some((Step { action: Action::Put { like, .. }, .. }, _)) =
            self.table.get_mut(&this)?.steps.last_mut()
        {
            *like = Some(source);
        }
        Ok(())
    }

    fn make_folder(&mut self, this: This, root: Fd, path: String) -> wasmtime::Result<()> {
        self.add(&this, &root, &path, Expected::Anything, Action::MakeFolder { widest: Permissions::OPEN })
    }

    fn remove(
        &mut self,
        this: This,
        root: Fd,
        path: String,
        old: changes::Expected,
        what: changes::Removal,
    ) -> wasmtime::Result<()> {
        let what = match what {
            changes::Removal::File => Removal::File,
            changes::Removal::EmptyFolder => Removal::EmptyFolder,
            changes::Removal::Tree => Removal::Tree,
        };
        self.add(&this, &root, &path, expected(old), Action::Remove(what))
    }

    fn rename(
        &mut self,
        this: This,
        root: Fd,
        path: String,
        new_root: Fd,
        new_path: String,
        old: changes::Expected,
    ) -> wasmtime::Result<()> {
        let from = self.step_location(&this, &root, &path)?;
        self.add(&this, &new_root, &new_path, expected(old), Action::Rename { from })
    }

    fn copy(
        &mut self,
        this: This,
        root: Fd,
        path: String,
        new_root: Fd,
        new_path: String,
        old: changes::Expected,
        is_move: bool,
    ) -> wasmtime::Result<()> {
        let from = self.step_location(&this, &root, &path)?;
        self.add(&this, &new_root, &new_path, expected(old), Action::Copy { from, is_move })
    }

    fn check(&mut self, this: This) -> Answer {
        self.answer(self.table.get(&this)?, true)
    }

    fn commit(&mut self, this: This) -> Answer {
        let steps = std::mem::take(self.table.get_mut(&this)?);
        self.memory.release(steps.held);
        self.answer(&steps, false)
    }

    fn drop(&mut self, this: This) -> wasmtime::Result<()> {
        self.memory.release(self.table.delete(this)?.held);
        Ok(())
    }
}

impl State {
    fn add(
        &mut self,
        this: &This,
        root: &Fd,
        path: &str,
        old: Expected,
        action: Action,
    ) -> wasmtime::Result<()> {
        let at = self.step_location(this, root, path)?;
        let steps = &mut self.table.get_mut(this)?.steps;
        if steps.len() == MAX_STEPS {
            return Err(Limit::new(format!("the call had over {MAX_STEPS} changes.")).into());
        }
        steps.push((Step::new(at, old, action), Arc::default()));
        Ok(())
    }

    fn step_location(&mut self, this: &This, root: &Fd, path: &str) -> wasmtime::Result<Location> {
        self.hold(this, STEP_SIZE + path.len())?;
        let base = self.folder(root).map_err(|_| wasmtime::format_err!("a step must name a folder"))?;
        Ok(Location::new(base, path, Links::Keep))
    }

    fn hold(&mut self, this: &This, bytes: usize) -> wasmtime::Result<&mut Steps> {
        self.memory.hold(bytes)?;
        let steps = self.table.get_mut(this)?;
        steps.held += bytes;
        Ok(steps)
    }

    fn answer(&self, steps: &Steps, is_dry_run: bool) -> Answer {
        let filled: Vec<_> = steps
            .steps
            .iter()
            .map(|(step, bytes)| (step, Content(vec![Piece::Bytes(bytes.clone())])))
            .collect();
        let mut call = self.call.lock();
        let (step, fault) = match call.pass(&filled, is_dry_run, true) {
            Ok(note) => return Ok(Ok(Report { note })),
            Err(refused) => refused,
        };
        let (code, reason): (ErrorCode, _) = match fault {
            Fault::Failed(code) => (code, None),
            Fault::Refused(reason) => (reason.for_guest(), Some(reason)),
            Fault::Ended(error) => return Err(error),
        };
        let is_guard = matches!(reason, Some(fault::Refusal::Guarded { guard, .. }) if !guard.hides());
        call.activity.fail(code, reason);
        Ok(Err(Refusal { step: step as u32, code, is_guard, is_partly_made: false }))
    }
}
