//! The wall: everything that decides what a guest may do, whoever wrote it.
//!
//! wasmtime-wasi confines: it alone turns a guest's path into an open folder. The wall then acts on
//! one plain name in that folder, and adds what a preopen does not give. Each layer imports only
//! from those below it, which `tests/wall/layers.rs` checks against this list.
//!
//! ```text
//! run                              a guest's only way in: lock, permit, fresh store, finish
//! undo                             the operator's way in: plan, check, and put back through the gate
//! parts                            a reading call's helpers, on idle cores
//! instances explain ticker         what those need
//! wasi                             an adapter for each WASI call, which decides nothing
//! call                             resolves a call's paths, and hands them to one of:
//! gate                             apply(Change) and batches of them, which alone change a root
//! reads                            open, list and stat
//! rules history                    whether a change may happen; what is needed to take it back
//! change activity                  what can happen to a root; what the audit log is told
//! resolve node                     a guest's path -> Entry, by way of the runtime; what is at a path
//! lock                             one writer at a time, and the quota's tally that goes with the lock
//! bounds permits cores             the open roots, the patterns and the guards; room for calls
//! names stop                       reserved names; deadline and cancellation
//! fault                            the ways to say no
//! sys                              every system call and every Unix type
//! ```

mod activity;
mod bounds;
mod call;
mod change;
mod cores;
mod explain;
mod fault;
mod gate;
mod history;
mod instances;
mod lock;
mod names;
mod node;
mod parts;
mod permits;
mod reads;
mod resolve;
mod rules;
mod run;
mod stop;
mod sys;
mod ticker;
mod undo;
mod wasi;

pub(crate) use self::activity::{Activity, Changes};
pub(crate) use self::bounds::Bounds;
#[cfg(feature = "cli")]
pub(crate) use self::bounds::{Guards, Patterns, list_items, real_as_far_as_it_exists};
#[cfg(feature = "cli")]
pub use self::bounds::{Shape, lists};
pub(crate) use self::fault::Limit;
#[cfg(feature = "cli")]
pub(crate) use self::history::is_id;
pub(crate) use self::history::{Caller, Put, Recorded, Step, StepKind, Stores};
#[cfg(feature = "cli")]
pub(crate) use self::lock::WriteLock;
pub(crate) use self::node::{MAX_TEXT, Node};
pub(crate) use self::parts::{Helpers, Part};
pub(crate) use self::permits::Permits;
pub(crate) use self::run::{Answer, Outcome, Request, Wall};
pub(crate) use self::stop::Cancel;
#[cfg(feature = "cli")]
pub(crate) use self::stop::Stop;
pub(crate) use self::sys::start;
#[cfg(feature = "cli")]
pub(crate) use self::sys::{Disk, OwnFolder};
pub(crate) use self::undo::{Comparison, Difference, Selected, Undo, Version};
pub(crate) use self::wasi::{State, is_allowed, linker};
