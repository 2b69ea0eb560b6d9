//! The wall: everything that decides what a guest may do, whoever wrote it.
//!
//! wasmtime-wasi confines: it alone turns a guest's path into an open folder. The wall then acts on one plain name in
//! that folder, and adds what a preopen does not give. It changes nothing itself: `crate::commit` does.
//!
//! ```text
//! run offer           a guest's only way in: the tools on offer; lock, permit, fresh store, finish
//! wasi                what a guest can import. `wasi/changes.rs` is the door for transactions
//! layers              what the embedded layers can import: the other parts, and no WASI
//! call plain          one call's authority; the door for plain WASI writes
//! gate                takes the steps of both doors and of an undo to the engine
//! plan rules session  whether each step may be made, which is also the dry run
//! proposal            a call that waits for a person, as it is stored and made again
//! reads sorted        open, list and stat
//! resolve             a guest's path -> Entry, by way of the runtime; deny and the guards
//! bounds              the open roots, the patterns and the guards' lists
//! ```
//!
//! `instances`, `parts`, `permits`, `cores` and `ticker` make room for calls. `fault`, `explain` and `activity` word and
//! record what happened.

mod activity;
mod bounds;
mod call;
mod cores;
mod explain;
mod fault;
mod gate;
mod instances;
mod layers;
mod offer;
mod parts;
mod permits;
mod plain;
mod plan;
mod proposal;
mod reads;
mod resolve;
mod rules;
mod run;
mod session;
mod sorted;
mod step;
mod ticker;
mod wasi;

pub(crate) use self::activity::{Activity, Changes};
pub use self::bounds::Shape;
#[cfg(feature = "cli")]
pub use self::bounds::lists;
pub(crate) use self::bounds::{Bounds, Patterns, Root, real_as_far_as_it_exists, shown};
#[cfg(feature = "cli")]
pub(crate) use self::bounds::{Guards, list_items};
pub(crate) use self::layers::Layers;
pub(crate) use self::offer::{Offer, plain_name};
pub(crate) use self::parts::{Helpers, Part};
pub(crate) use self::permits::Permits;
pub(crate) use self::proposal::{Holder, Proposal, Proposed, Verb};
pub(crate) use self::run::{Answer, Outcome, Request, Wall, recover_unless_locked};
pub(crate) use self::session::Session;
pub(crate) use self::wasi::{State, is_allowed, linker};

/// What an undo and an approval need, which take the same way to the engine as a guest's steps do.
pub(crate) mod for_undo {
    pub use super::fault::{Fault, Result};
    pub use super::gate::Gate;
    pub use super::reads::open_file;
    pub use super::resolve::Resolver;
    pub use super::rules::{check_guarded_move, check_move};
    pub use super::step::{Action, Author, Expected, Removal, Restored, Step};
}
