//! Changes that wait for a person. The wall has checked each, and checks it again when it is approved.

mod approve;
mod files;
mod store;

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

pub(super) use self::files::{HeldFiles, HeldSide};
pub(crate) use self::store::HeldStore;
use super::api::{HistoryEntry, HistoryError, Status};
use super::model::{microseconds, random_id, system_time};
use super::store::Trouble;
use super::stores::Stores;
use crate::commit::{Caller, Place};
use crate::path_change::{Action, PathChange};
use crate::wall::{Bounds, Holder, Proposal, Proposed, Verb, shown};
use crate::{Code, Error, Grant};

/// These bound what waits in one root's history.
const MAX_WAITING: usize = 50;
const MAX_BYTES: u64 = 256 << 20;
const MAX_AGE: Duration = Duration::from_hours(7 * 24);

/// Serde's form of this is a part of the history's format.
#[derive(Clone, Serialize, Deserialize)]
pub struct Held {
    pub id: String,
    /// In microseconds since 1970.
    pub time: i64,
    expires: i64,
    pub caller: Caller,
    rules: Rules,
    state: State,
    proposal: Proposal,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Waiting,
    Approved,
    Rejected,
    Expired,
}

/// What an approval needs of the grant under which the call was made.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Rules {
    roots: Vec<NamedRoot>,
    deny: Vec<String>,
    deny_write: Vec<String>,
    allow: Vec<String>,
    quota: Option<u64>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct NamedRoot {
    name: String,
    /// What other roots' histories know it by.
    key: String,
    writable: bool,
}

/// What each step of a held change writes.
type Contents = Vec<Arc<Vec<u8>>>;

/// Holds the calls of one grant.
pub struct GrantHolder {
    stores: Arc<Stores>,
    rules: Rules,
}

/// A held change, with the index of the root in whose history it is.
pub struct Found {
    pub held: Held,
    root: usize,
}

impl GrantHolder {
    pub fn new(stores: &Arc<Stores>, grant: &Grant, bounds: &Bounds) -> Self {
        let roots = bounds.roots.iter().enumerate().map(|(index, root)| NamedRoot {
            name: root.name.clone(),
            key: stores.key(index).into(),
            writable: root.writable,
        });
        let Grant { deny, deny_write, allow, quota, .. } = grant.clone();
        Self {
            stores: stores.clone(),
            rules: Rules { roots: roots.collect(), deny, deny_write, allow, quota },
        }
    }
}

impl Holder for GrantHolder {
    fn hold(&self, caller: &Caller, proposal: Proposal, contents: &[&[u8]]) -> Result<String, Error> {
        let (root, settings) = (proposal.steps[0].at.root, &self.stores.settings);
        let now = SystemTime::now();
        let held = Held {
            id: random_id(),
            time: microseconds(now),
            expires: microseconds(now + MAX_AGE.min(settings.keep)),
            caller: caller.clone(),
            rules: self.rules.clone(),
            state: State::Waiting,
            proposal,
        };
        let most_bytes = MAX_BYTES.min(settings.max_size.unwrap_or(u64::MAX));
        // The history must exist and name its root, or no command would find the change.
        let signed = self.stores.with_store(root, |store| self.stores.sign(root, store, false));
        let added =
            signed.and_then(|()| HeldStore::make(self.stores.path(root))?.add(held, contents, most_bytes));
        added.map_err(|trouble| {
            let cause = match trouble {
                Trouble::Full => format!(
                    "at most {MAX_WAITING} changes of {most_bytes} bytes in all can wait. Ask the person to run \
                     `rootbound review`"
                ),
                _ => {
                    tracing::warn!("a change cannot be held, because {}", trouble.about(self.stores.path(root)));
                    "the history cannot be written. The person can see why with `rootbound check`".into()
                }
            };
            Error::new(Code::Limit, format!("the change needs a person's approval and was refused, since {cause}."))
        })
    }
}

/// The held changes of a grant's roots that `tenant` may see, oldest first, whatever became of them.
pub fn list(stores: &Stores, bounds: &Bounds, tenant: Option<&str>) -> Result<Vec<Found>, HistoryError> {
    let mut all = Vec::new();
    for root in 0..bounds.roots.len() {
        let listed =
            HeldStore::open(stores.path(root)).and_then(|store| store.map_or(Ok(Vec::new()), |it| it.list()));
        let listed = listed.map_err(|trouble| HistoryError::Unavailable(trouble.about(stores.path(root))))?;
        all.extend(
            listed.into_iter().filter(|held| held.caller.may_be_of(tenant)).map(|held| Found { held, root }),
        );
    }
    all.sort_by_key(|found| found.held.time);
    Ok(all)
}

impl Held {
    pub fn state(&self) -> State {
        let is_late = self.state == State::Waiting && system_time(self.expires) < SystemTime::now();
        if is_late { State::Expired } else { self.state }
    }

    pub fn is_waiting(&self) -> bool {
        self.state() == State::Waiting
    }

    pub fn changes(&self) -> Vec<PathChange> {
        let path = |place: &Place| {
            shown(self.rules.roots.get(place.root).map_or(".", |root| &root.name), &place.path)
        };
        let describe = |Proposed { at, verb, source, has_old, is_folder, .. }: &Proposed| {
            let action = match (verb, source, has_old) {
                (Verb::Rename | Verb::MoveByCopy, Some(from), _) => {
                    return PathChange::moved(path(from), path(at), *is_folder);
                }
                (Verb::Remove(_), ..) => Action::Removed,
                (.., false) => Action::Created,
                (Verb::Append, ..) => Action::Appended,
                _ => Action::Modified,
            };
            PathChange::new(action, path(at), *is_folder)
        };
        self.proposal.steps.iter().map(describe).collect()
    }

    pub fn to_entry(&self) -> HistoryEntry {
        let Caller { tool, tenant, session, client, .. } = self.caller.clone();
        HistoryEntry {
            id: self.id.clone(),
            time: system_time(self.time),
            tool,
            tenant,
            session,
            client,
            status: Status::Held,
            changes: self.changes(),
            is_undone: false,
            is_restorable: true,
            is_approved: false,
            undoes: Vec::new(),
        }
    }
}

impl Found {
    /// The index among the reader's roots of one of the caller's. The history's own root may have been renamed since.
    fn index_of(&self, stores: &Stores, root: usize) -> Option<usize> {
        let is_home = self.held.proposal.steps.first().is_some_and(|first| first.at.root == root);
        if is_home { Some(self.root) } else { stores.root_with_key(&self.held.rules.roots.get(root)?.key) }
    }

    /// The proposal and what its steps write, for the reader's roots.
    fn load(&self, stores: &Stores) -> Result<(Proposal, Contents), HistoryError> {
        let (id, path) = (&self.held.id, stores.path(self.root));
        let proposal =
            self.held.proposal.clone().in_roots(|root| self.index_of(stores, root)).ok_or_else(|| {
                HistoryError::Unavailable(format!(
                    "{id} is also about another folder. Give the server's --root and --mount, or its --config"
                ))
            })?;
        let contents = HeldStore::make(path).and_then(|store| store.contents(id));
        Ok((proposal, contents.map_err(|trouble| HistoryError::Unavailable(trouble.about(path)))?))
    }
}

impl State {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Approved => "approved",
            Self::Rejected => "rejected",
            Self::Expired => "expired",
        }
    }
}
