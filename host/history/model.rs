//! The history's data: one entry for each call, made of steps. Serde's form of these is the format.

use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::node::Node;
use crate::commit::{Caller, StepId};
use crate::sys::Time;

const ID_LENGTH: usize = 8;

/// An entry without its steps.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    pub id: String,
    /// It orders the entries, and never goes back. It jumps ahead to the time, which orders those of several roots.
    pub sequence: i64,
    /// In microseconds since 1970.
    pub time: i64,
    pub caller: Caller,
    pub state: State,
    /// The steps are all in the history of the root that was changed first. In the history of any
    /// other root that the call changed, this is that first root's real path.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub home: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    /// The first release was killed during the call, or could not record the rest of it.
    Open,
    Done,
    /// It reported an error, after changes that stand.
    Failed,
    /// It never finished, and these of its changes stand.
    CutShort,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Step {
    pub position: u32,
    #[serde(flatten)]
    pub kind: StepKind,
    /// In an undo, the steps that this one takes back.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reverts: Vec<StepId>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "step", rename_all = "kebab-case")]
pub enum StepKind {
    Put(Put),
    /// A rename to a name that was free. What it replaced is a `Put` before it.
    Move {
        from: Location,
        to: Location,
        node: Node,
    },
    /// An undo found nothing left to do for the steps that this one reverts.
    Nothing,
}

/// One path went from `before` to `after`. A folder is empty when it is made or removed.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Put {
    pub at: Location,
    pub before: Option<Node>,
    pub after: Option<Node>,
    /// Whether it is still the same file or folder.
    #[serde(default)]
    pub is_in_place: bool,
    /// In an open entry: whether `after` is only what the first write was going to make, with no mode or time.
    #[serde(default)]
    pub is_pending: bool,
    /// While it is pending, the file's size and time of change after the latest write.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stamp: Option<Stamp>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    pub changed: Time,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Location {
    /// The root's real path, unless it is the root whose history this is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub root: Option<String>,
    pub path: String,
}

impl Header {
    pub fn system_time(&self) -> SystemTime {
        system_time(self.time)
    }
}

impl Step {
    pub fn locations(&self) -> Vec<&Location> {
        match &self.kind {
            StepKind::Put(put) => vec![&put.at],
            StepKind::Move { from, to, .. } => vec![from, to],
            StepKind::Nothing => Vec::new(),
        }
    }
}

impl Put {
    pub fn new(at: Location, before: Option<Node>, after: Option<Node>) -> Self {
        Self { at, before, after, is_in_place: false, is_pending: false, stamp: None }
    }
}

pub fn system_time(microseconds: i64) -> SystemTime {
    UNIX_EPOCH + Duration::from_micros(microseconds.try_into().unwrap_or(0))
}

pub fn microseconds(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_micros().try_into().unwrap_or(i64::MAX))
}

/// An id has the letters k to z, so that none can be taken for a number, a duration or a time.
pub fn random_id() -> String {
    let bytes = RandomState::new().hash_one(SystemTime::now()).to_le_bytes();
    bytes[..ID_LENGTH].iter().map(|byte| char::from(b'k' + byte % 16)).collect()
}

pub fn is_id(text: &str) -> bool {
    text.len() == ID_LENGTH && text.bytes().all(|letter| (b'k'..=b'z').contains(&letter))
}
