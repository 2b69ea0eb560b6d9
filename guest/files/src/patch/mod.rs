//! Patches: git's and diff's, and the `*** Begin Patch` envelope.
//!
//! `parse` reads the text, `fit` finds where each hunk belongs, `splice` makes a file's new content,
//! and `draft` holds the files as the patch leaves them, until they become one batch.

mod apply;
mod draft;
mod failures;
mod fit;
mod hunk;
mod lines;
mod parse;
mod remarks;
mod report;
mod section;
mod splice;
mod targets;

pub use apply::{Patched, apply_patch};
pub use report::PatchedFile;

/// Parses `patch`, and applies each of its sections to `text`. This is for `tests/fuzz`.
#[cfg(fuzzing)]
pub fn try_on_text(patch: &str, text: &[u8]) {
    let Ok(parsed) = parse::parse(patch) else { return };
    let Ok(file) = crate::change::Editable::of_bytes(text.into(), None) else { return };
    for section in &parsed.sections {
        targets::operation(section, targets::Folders::of(&parsed.sections, |_| true).as_ref(), |path| {
            path.len() % 2 == 0
        });
        let _ = splice::patched(&file, section, &mut fit::Budget::default(), |_, _, _| {});
    }
}
