//! Changing files. Each tool works out its steps, and hands them to the host as one transaction.

mod content;
mod destination;
mod diff;
mod edit;
mod editable;
mod folders;
mod lookalike;
mod nearest;
mod new_files;
mod replace;
mod replaced;
mod slips;
mod substitute;
mod transaction;
mod transfer;
mod tree;
mod write;

pub use content::Content;
pub use destination::is_respelling;
pub use edit::{Edited, edit_file};
pub use editable::{Editable, Snapshot, Splicer, read_to_carry, read_to_edit, shared_ends};
pub use folders::{make_dir, remove_dir, remove_emptied_folders};
pub use nearest::advise;
pub use new_files::{NewFile, write_files};
pub use replace::Edit;
pub use slips::Slips;
pub use substitute::{Replaced, Substitution, replace_text};
pub use transaction::{Expected, Load, Refused, Removal, Transaction};
pub use transfer::{copy_file, move_file};
pub use tree::{Deleted, delete_tree};
pub use write::{Mode, Written, delete_file, write_file};
