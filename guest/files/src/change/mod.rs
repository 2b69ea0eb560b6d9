//! Changing files. Each change looks at its paths before it touches anything, and leaves things as
//! they were if it fails.

mod diff;
mod edit;
mod folders;
mod nearest;
mod replace;
mod staged;
mod transfer;
mod write;

pub use edit::edit_file;
pub use folders::{make_dir, remove_dir};
pub use replace::Edit;
pub use transfer::{copy_file, move_file};
pub use write::{Content, Mode, delete_file, write_file};
