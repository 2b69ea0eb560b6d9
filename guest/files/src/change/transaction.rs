//! A tool's changes, which the host makes all or none. `wit/changes.wit` has the rules.

use rootbound_kit::{Code, Error, Result};

use crate::fs::{ErrorCode, Place};
use crate::wit::rootbound::files::changes::{self, Refusal};
pub use crate::wit::rootbound::files::changes::{Expected, Removal};

const MAX_FILES: usize = 20_000;
const MAX_BYTES: usize = 128 << 20;
/// Hosts bound what one call may pass.
const BLOCK: usize = 1 << 20;
/// How often a change is worked out again that another program's save has come before.
const ATTEMPTS: usize = 4;

pub struct Transaction<'a> {
    host: changes::Transaction,
    /// What each step is about, for the wording of a refusal.
    steps: Vec<Subject<'a>>,
}

enum Subject<'a> {
    Write(Place<'a>),
    Tree(Place<'a>),
    Move { source: Place<'a>, destination: Place<'a> },
}

/// A refusal in words, with the code that it came as.
pub struct Refused {
    pub code: ErrorCode,
    pub is_guard: bool,
    is_partly_made: bool,
    error: Error,
}

/// How much new content a tool has for its transaction.
#[derive(Default)]
pub struct Load(usize);

impl<'a> Transaction<'a> {
    pub fn new() -> Self {
        Self { host: changes::Transaction::new(), steps: Vec::new() }
    }

    pub fn put(&mut self, place: &Place<'a>, old: Expected, bytes: &[u8]) -> &mut Self {
        self.host.put(&place.root.preopen, &place.path, old);
        self.write(place, bytes)
    }

    pub fn append(&mut self, place: &Place<'a>, old: Expected, bytes: &[u8]) -> &mut Self {
        self.host.append(&place.root.preopen, &place.path, old);
        self.write(place, bytes)
    }

    /// Says that the last file that was put is moved or copied from `source`.
    pub fn take_permissions(&mut self, source: &Place<'_>) {
        self.host.take_permissions(&source.root.preopen, &source.path);
    }

    pub fn make_folder(&mut self, place: &Place<'a>) -> &mut Self {
        self.host.make_folder(&place.root.preopen, &place.path);
        self.add(Subject::Write(place.clone()))
    }

    pub fn remove(&mut self, place: &Place<'a>, old: Expected, what: Removal) -> &mut Self {
        self.host.remove(&place.root.preopen, &place.path, old, what);
        self.add(if what == Removal::Tree {
            Subject::Tree(place.clone())
        } else {
            Subject::Write(place.clone())
        })
    }

    pub fn rename(&mut self, source: &Place<'a>, destination: &Place<'a>, old: Expected) -> &mut Self {
        self.host.rename(
            &source.root.preopen,
            &source.path,
            &destination.root.preopen,
            &destination.path,
            old,
        );
        self.add(Subject::Move { source: source.clone(), destination: destination.clone() })
    }

    pub fn copy(
        &mut self,
        source: &Place<'a>,
        target: &Place<'a>,
        old: Expected,
        is_move: bool,
    ) -> &mut Self {
        self.host.copy(&source.root.preopen, &source.path, &target.root.preopen, &target.path, old, is_move);
        self.add(match is_move {
            true => Subject::Move { source: source.clone(), destination: target.clone() },
            false => Subject::Write(target.clone()),
        })
    }

    /// Makes the steps, or with `dry_run` only asks. Returns the host's note.
    pub fn finish(&self, dry_run: bool) -> std::result::Result<Option<String>, Refused> {
        if self.steps.is_empty() {
            return Ok(None);
        }
        let answer = if dry_run { self.host.check() } else { self.host.commit() };
        answer.map(|report| report.note).map_err(|refusal| self.word(&refusal))
    }

    pub fn commit(&self) -> Result<Option<String>> {
        Ok(self.finish(false)?)
    }

    fn write(&mut self, place: &Place<'a>, bytes: &[u8]) -> &mut Self {
        bytes.chunks(BLOCK).for_each(|block| self.host.write(block));
        self.add(Subject::Write(place.clone()))
    }

    fn add(&mut self, subject: Subject<'a>) -> &mut Self {
        self.steps.push(subject);
        self
    }

    fn word(&self, &Refusal { step, code, is_guard, is_partly_made }: &Refusal) -> Refused {
        let mut error = match self.steps.get(step as usize).unwrap_or(&self.steps[0]) {
            Subject::Write(place) => place.change_failure(code),
            Subject::Tree(place) => place.removal_failure(code),
            Subject::Move { source, destination } => source.move_failure(destination, code),
        };
        if is_partly_made {
            error.message += " Not all that had been changed by then could be put back.";
        }
        Refused { code, is_guard, is_partly_made, error }
    }
}

impl Refused {
    /// The error of a call about many files.
    pub fn of_many(self) -> Error {
        if self.is_partly_made { self.error } else { unchanged(self.error) }
    }
}

impl From<Refused> for Error {
    fn from(refused: Refused) -> Self {
        refused.error
    }
}

impl Load {
    pub fn check_files(count: usize) -> Result<()> {
        if count > MAX_FILES { Err(too_much(&format!("{MAX_FILES} files"))) } else { Ok(()) }
    }

    pub fn add_bytes(&mut self, count: usize) -> Result<()> {
        self.0 += count;
        if self.0 > MAX_BYTES { Err(too_much("128 MiB of files")) } else { Ok(()) }
    }

    pub fn drop_bytes(&mut self, count: usize) {
        self.0 -= count;
    }
}

fn too_much(most: &str) -> Error {
    Error::new(
        Code::LIMIT,
        format!("one call changes at most {most}, so nothing was changed. Do it in parts."),
    )
}

pub fn unchanged(mut error: Error) -> Error {
    error.message.insert_str(0, "Nothing was changed, because ");
    error
}

/// Runs `attempt` again while it fails with `changed`. It must read the file afresh each time.
pub fn retrying<T>(attempt: impl Fn() -> Result<T>) -> Result<T> {
    let is_final = |result: &Result<T>| !result.as_ref().is_err_and(|error| error.code == Code::CHANGED);
    (1..ATTEMPTS).map(|_| attempt()).find(is_final).unwrap_or_else(attempt)
}
