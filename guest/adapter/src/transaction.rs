//! The steps of a transaction, and what can be known of them before any is made.

use std::cell::RefCell;
use std::rc::Rc;

use crate::commit::{self, Step, Work};
use crate::exports::rootbound::files::changes::{Expected, GuestTransaction, Refusal, Removal, Report};
use crate::path::{self, Path};
use crate::wasi::filesystem::preopens::get_directories;
use crate::wasi::filesystem::types::{Descriptor, DescriptorFlags, ErrorCode, OpenFlags};

pub struct Transaction {
    /// A step cannot keep the handle that it borrows, so it takes the same preopen from here.
    preopens: Vec<Rc<Descriptor>>,
    steps: RefCell<Vec<Step>>,
}

impl GuestTransaction for Transaction {
    fn new() -> Self {
        let preopens = get_directories().into_iter().map(|(preopen, _)| preopen.into()).collect();
        Self { preopens, steps: RefCell::default() }
    }

    fn put(&self, root: &Descriptor, path: String, old: Expected) {
        self.add(root, path, old, Work::Put(Vec::new()));
    }

    fn append(&self, root: &Descriptor, path: String, old: Expected) {
        self.add(root, path, old, Work::Append(Vec::new()));
    }

    fn write(&self, bytes: Vec<u8>) {
        if let Some(Step { work: Work::Put(content) | Work::Append(content), .. }) =
            self.steps.borrow_mut().last_mut()
        {
            content.extend(bytes);
        }
    }

    /// WASI can neither read nor set permissions.
    fn take_permissions(&self, _: &Descriptor, _: String) {}

    fn make_folder(&self, root: &Descriptor, path: String) {
        self.add(root, path, Expected::Anything, Work::MakeFolder);
    }

    fn remove(&self, root: &Descriptor, path: String, old: Expected, what: Removal) {
        self.add(root, path, old, Work::Remove(what));
    }

    fn rename(
        &self,
        root: &Descriptor,
        path: String,
        new_root: &Descriptor,
        new_path: String,
        old: Expected,
    ) {
        self.add(new_root, new_path, old, Work::Rename(self.path(root, path)));
    }

    fn copy(
        &self,
        root: &Descriptor,
        path: String,
        new_root: &Descriptor,
        new_path: String,
        old: Expected,
        is_move: bool,
    ) {
        self.add(new_root, new_path, old, Work::Copy { from: self.path(root, path), is_move });
    }

    fn check(&self) -> Result<Report, Refusal> {
        for (index, step) in self.steps.borrow().iter().enumerate() {
            check(step).map_err(|code| commit::refusal(index, code, false))?;
        }
        Ok(Report { note: None })
    }

    fn commit(&self) -> Result<Report, Refusal> {
        let checked = self.check();
        let steps = self.steps.take();
        checked.and_then(|_| commit::make_all(&steps))
    }
}

impl Transaction {
    fn add(&self, root: &Descriptor, path: String, old: Expected, work: Work) {
        self.steps.borrow_mut().push(Step { at: self.path(root, path), old, work });
    }

    fn path(&self, root: &Descriptor, path: String) -> Path {
        let is_root = |preopen: &&Rc<Descriptor>| self.preopens.len() == 1 || preopen.is_same_object(root);
        Path { root: self.preopens.iter().find(is_root).expect("a step names a preopen").clone(), path }
    }
}

fn check(step: &Step) -> path::Result<()> {
    let source = match &step.work {
        Work::Rename(from) | Work::Copy { from, is_move: true } => Some(from),
        _ => None,
    };
    if !step.at.is_writable() || source.is_some_and(|from| !from.is_writable()) {
        return Err(ErrorCode::NotPermitted);
    }
    // An earlier step may free the name, or remove what is in the way.
    if matches!(step.old, Expected::Absent) {
        return Ok(());
    }
    match (step.compare()?, &step.work) {
        (Some(stat), Work::Put(_) | Work::Append(_)) if stat.link_count <= 1 => {
            step.at.open(OpenFlags::empty(), DescriptorFlags::WRITE).map(drop)
        }
        _ => Ok(()),
    }
}
