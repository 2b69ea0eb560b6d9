//! Changes to many files in one call: patches, replacements, deleted trees and copied folders.

mod copies;
mod envelopes;
mod failures;
mod git;
mod patches;
mod raw;
mod replacing;
mod trees;

use rootbound::Code;
use serde_json::json;

use crate::support::{Agent, Scratch};

/// What `patch` makes of the file `f`.
#[track_caller]
fn patched(old: impl AsRef<[u8]>, patch: &str) -> Vec<u8> {
    let scratch = Scratch::new();
    scratch.put("f", old).sandbox().ok("apply_patch", json!({"patch": patch}));
    scratch.bytes("f")
}

/// Asserts that `patch` fails with `code` and changes nothing, and returns the message.
#[track_caller]
fn refused(scratch: &Scratch, code: Code, patch: &str) -> String {
    let before = scratch.state();
    let message = scratch.sandbox().fails(code, "apply_patch", json!({"patch": patch}));
    assert_eq!(scratch.state(), before, "{patch}");
    message
}
