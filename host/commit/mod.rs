//! The engine that changes a root: it stages, journals, swaps and rolls back. It decides nothing, and takes only
//! changes that the wall has permitted.
//!
//! A call has one [`Transaction`]. Each change is a [`Swap`] of two names, so what it displaces stays whole under a
//! temporary name, and a rollback is the same swap the other way. `docs/architecture.md` has the order of a commit.

// The calls that change a root are private to this module, so nothing else can make them.
#[path = "../sys/changing.rs"]
mod changing;

mod folders;
mod in_place;
mod journal;
mod leftovers;
mod lock;
pub mod names;
mod place;
mod plan;
mod record;
mod recover;
mod roll_back;
mod root;
mod sharing;
mod stage;
mod swap;
mod tracker;
mod transaction;
mod unsynced;
mod version;

use self::changing::{attributes, change, lock_file, locked};
pub use self::in_place::Tail;
pub use self::journal::Blob;
pub use self::lock::{Locks, Tallies, Tally, WriteLock};
pub use self::place::Place;
pub use self::plan::{Access, Change, Content, Failure, New, Piece, Rewrite, Work};
pub use self::record::{Caller, Ending, Label, Made, Receipt, Record, Recorder, StepId};
pub use self::recover::{RECOVERY, has_journal, recover};
pub use self::root::RootFolder;
pub use self::swap::{How, Swap};
pub use self::transaction::{Outcome, Scratch, Transaction};
pub use self::version::Version;
