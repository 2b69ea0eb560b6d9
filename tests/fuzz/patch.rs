//! A patch, and after a NUL the file that it is applied to.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut parts = bytes.splitn(2, |byte| *byte == 0);
    let patch = String::from_utf8_lossy(parts.next().unwrap_or_default());
    let file = parts.next().unwrap_or_default();
    // With a header in front, random lines get as far as the hunks.
    for header in ["", "--- a/f\n+++ b/f\n", "*** Update File: f\n"] {
        rootbound_files::parsers::try_on_text(&format!("{header}{patch}"), file);
    }
});
