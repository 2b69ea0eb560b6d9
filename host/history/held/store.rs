//! The folder `held` of a history. A file is named by its id, and has a line of JSON and then the steps' contents.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::{Contents, Held, MAX_WAITING, State};
use crate::history::model::{is_id, system_time};
use crate::history::store::{Result, Trouble};
use crate::sys::OwnFolder;

const FOLDER: &str = "held";
/// What became of a change is kept for its agent: for so many changes, and with so many of its steps.
const MAX_ENDED: usize = 100;
const STEPS_KEPT: usize = 10;

/// Only the holder of the root's write lock may add to it, or end what still waits.
pub struct HeldStore(OwnFolder);

impl HeldStore {
    /// Returns `None` if nothing was ever held in the history at `path`.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        match OwnFolder::open(&path.join(FOLDER)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            opened => Ok(Some(Self(opened?))),
        }
    }

    pub(super) fn make(path: &Path) -> Result<Self> {
        Ok(Self(OwnFolder::make(&path.join(FOLDER))?))
    }

    /// Oldest first. A damaged file is left out, so that it blocks neither the log nor other changes.
    pub fn list(&self) -> Result<Vec<Held>> {
        let names = self.0.names()?.into_iter().filter(|name| is_id(name));
        let mut all: Vec<_> = names.filter_map(|id| Some(self.read(&id).ok()?.0)).collect();
        all.sort_by_key(|held| held.time);
        Ok(all)
    }

    /// The bytes that a change takes.
    pub fn size_of(&self, held: &Held) -> u64 {
        self.0.stat(&held.id).ok().flatten().map_or(0, |stat| stat.size)
    }

    pub fn state_of(&self, id: &str) -> Result<State> {
        Ok(self.read(id)?.0.state())
    }

    pub(super) fn contents(&self, id: &str) -> Result<Contents> {
        let (held, mut rest) = self.read(id)?;
        let mut contents = Vec::new();
        for step in &held.proposal.steps {
            let mut bytes = Vec::new();
            if (&mut rest).take(step.length).read_to_end(&mut bytes)? as u64 != step.length {
                return Err(Trouble::Damaged(format!("the held change {id} is cut short")));
            }
            contents.push(bytes.into());
        }
        Ok(contents)
    }

    /// Returns its id, or that of the very same call if its session has made it before.
    pub(super) fn add(&self, held: Held, contents: &[&[u8]], most_bytes: u64) -> Result<String> {
        let waiting = self.tidy()?;
        let has_contents =
            |id| self.contents(id).is_ok_and(|own| own.iter().map(|it| &it[..]).eq(contents.iter().copied()));
        let is_same = |other: &Held| {
            (&other.caller, &other.rules, &other.proposal) == (&held.caller, &held.rules, &held.proposal)
        };
        if let Some(same) = waiting.iter().find(|other| is_same(other) && has_contents(&other.id)) {
            return Ok(same.id.clone());
        }
        let file = [&[&line(&held)[..]], contents].concat().concat();
        let size = waiting.iter().map(|other| self.size_of(other)).sum::<u64>() + file.len() as u64;
        if waiting.len() >= MAX_WAITING || size > most_bytes {
            return Err(Trouble::Full);
        }
        self.0.put_copy(&held.id, &file[..], || true)?;
        Ok(held.id)
    }

    /// Drops the contents, and keeps what became of the change.
    pub(super) fn end(&self, mut held: Held, state: State) -> Result<()> {
        held.state = state;
        held.proposal.steps.truncate(STEPS_KEPT);
        held.proposal.steps.iter_mut().for_each(|step| step.files.clear());
        // On a full disk, it is more important that the change no longer waits.
        Ok(self.0.put_copy(&held.id, &line(&held)[..], || true).or_else(|_| self.0.remove(&held.id))?)
    }

    /// Removes what expired a day ago, and returns what still waits. It needs no lock.
    pub fn tidy(&self) -> Result<Vec<Held>> {
        let (waiting, ended): (Vec<_>, Vec<_>) = self.list()?.into_iter().partition(Held::is_waiting);
        for (newer, held) in ended.iter().rev().enumerate() {
            if newer >= MAX_ENDED || system_time(held.expires) + Duration::from_hours(24) < SystemTime::now()
            {
                self.0.remove(&held.id)?;
            }
        }
        Ok(waiting)
    }

    fn read(&self, id: &str) -> Result<(Held, impl Read + use<>)> {
        let (mut file, mut line) = (BufReader::new(self.0.open_file(id)?), String::new());
        file.read_line(&mut line)?;
        Ok((serde_json::from_str(&line).map_err(|error| Trouble::Damaged(error.to_string()))?, file))
    }
}

fn line(held: &Held) -> Vec<u8> {
    (serde_json::to_string(held).expect("a held change has only text keys") + "\n").into_bytes()
}
