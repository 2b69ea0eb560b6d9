//! What the engine tells a history.

use std::fs::File;

use serde::{Deserialize, Serialize};

use super::folders::Folders;
use super::place::Place;
use super::swap::Swap;
use crate::stop::{Limit, Stop};

/// A history, as the engine knows it.
pub trait Recorder: Send + Sync {
    /// Keeps what it takes to undo a call, as far as it must. An error takes the call back.
    fn record(&self, call: Record<'_>) -> Result<Receipt, Limit>;

    /// For a dry run: fails as [`Self::record`] would for a call that first changes `root`, and has so much to keep.
    fn foresee(&self, root: usize, label: &Label, displaced: u64) -> Result<(), Limit>;

    /// Removes the entries of the call that has `label`, which first changed `root`.
    fn forget(&self, root: usize, label: &Label);

    /// Whether that call has an entry.
    fn has(&self, root: usize, label: &Label) -> bool;
}

#[derive(Default)]
pub struct Receipt {
    /// The call's id in the history.
    pub entry: Option<String>,
    /// What its result must say, if it cannot be undone.
    pub note: Option<&'static str>,
}

/// Serde's form of this is a part of the history's format.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Caller {
    pub tool: String,
    pub tenant: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    /// The name that the MCP client gave.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub client: Option<String>,
    /// The host says so, since any component can call a tool `undo`.
    pub is_undo: bool,
    /// The id under which the call waited for a person's approval, which its entry keeps.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approved_as: Option<String>,
}

impl Caller {
    /// Tenants can share a mount, and with it a history. A call without a tenant is anyone's.
    pub fn may_be_of(&self, tenant: Option<&str>) -> bool {
        self.tenant.as_deref().zip(tenant).is_none_or(|(own, other)| own == other)
    }
}

/// A step of an entry in the history. Serde's form of this is a part of the format too.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct StepId {
    pub entry: String,
    pub position: u32,
}

/// What a transaction is known by.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Label {
    pub caller: Caller,
    /// When it began, in microseconds since 1970.
    pub time: i64,
    /// In an undo, the steps that need no change to be taken back.
    pub settles: Vec<StepId>,
}

/// How a call ended whose changes stand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Done,
    Failed,
    CutShort,
}

pub struct Record<'a> {
    /// The root that the call changed first.
    pub root: usize,
    pub label: &'a Label,
    pub ending: Ending,
    /// The entry of a killed call, if these changes took that back.
    pub takes_back: Option<&'a str>,
    /// Whether the call must be taken back unless all of it can be kept.
    pub is_required: bool,
    pub changes: Vec<Made<'a>>,
    pub folders: &'a mut Folders,
    /// It has the bytes of the changes in place.
    pub journal: Option<&'a File>,
    pub stop: &'a Stop,
}

/// A swap that has been made, and where the two things are by now.
#[derive(Clone)]
pub struct Made<'a> {
    pub swap: &'a Swap,
    pub old_at: Option<Place>,
    pub new_at: Option<Place>,
}
