//! The cache of compiled code only ever costs time. The probe stands in, because it compiles quickly.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use rootbound::internal::Part;

use crate::support::{PROBE, Scratch, finish, holds};

/// Starts the binary with this cache, and returns its log.
fn start(scratch: &Scratch, cache: &str) -> String {
    let mut command =
        scratch.command(&["call", "look", r#"{"calls": []}"#, "--root", "root", "--component", PROBE]);
    let finished = finish(command.env("ROOTBOUND_CACHE_DIR", scratch.path(cache)), "");
    assert_eq!(finished.stdout, "[]", "{finished:?}");
    finished.stderr
}

fn cached(scratch: &Scratch) -> PathBuf {
    let mut files: Vec<_> = scratch.path("../cache").read_dir().unwrap().collect();
    assert_eq!(files.len(), 1);
    files.remove(0).unwrap().path()
}

#[test]
fn only_the_first_start_compiles() {
    let scratch = Scratch::new();
    let inode_after_start = || {
        assert_eq!(start(&scratch, "../cache"), "");
        cached(&scratch).metadata().unwrap().ino()
    };
    assert_eq!(inode_after_start(), inode_after_start());
    assert_eq!(scratch.mode("../cache"), 0o700);
}

#[test]
fn a_damaged_file_is_replaced() {
    let scratch = Scratch::new();
    start(&scratch, "../cache");
    let good = std::fs::read(cached(&scratch)).unwrap();
    let mut flipped = good.clone();
    flipped[good.len() / 2] ^= 1;
    for damaged in [&flipped[..], &good[..good.len() / 2], b""] {
        std::fs::write(cached(&scratch), damaged).unwrap();
        start(&scratch, "../cache");
        assert!(std::fs::read(cached(&scratch)).unwrap() == good);
    }
}

#[test]
fn a_cache_that_cannot_be_written_or_trusted_is_not_used() {
    let scratch = Scratch::new();
    holds(&start(&scratch, "../outside/secret.txt/cache"), "cannot be cached");
    start(&scratch, "../cache");
    holds(&start(scratch.chmod("../cache", 0o777), "../cache"), "others can write");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux, to cap address space")]
fn it_runs_where_address_space_is_capped() {
    let scratch = Scratch::new();
    let mut capped = std::process::Command::new("sh");
    capped.args(["-c", r#"ulimit -v 2000000; exec "$0" call look '{"calls": [["allocate", 50000000]]}' --root root --component "$1""#]);
    capped
        .args([env!("CARGO_BIN_EXE_rootbound"), PROBE])
        .current_dir(&scratch.top)
        .env("ROOTBOUND_CACHE_DIR", scratch.path("../cache"));
    assert_eq!(finish(&mut capped, "").stdout, "[50000000]");
}

#[test]
fn a_layer_is_compiled_by_the_first_call_that_needs_it_and_cached_past_the_second_wall() {
    let scratch = Scratch::new();
    scratch.put("a.ipynb", r#"{"cells": [{"cell_type": "markdown", "source": "words"}], "nbformat": 4}"#);
    let cached_after = |tool: &str| {
        let mut command = scratch.command(&["call", tool, r#"{"path": "a.ipynb"}"#, "--root", "root"]);
        let finished = finish(command.env("ROOTBOUND_CACHE_DIR", scratch.path("../cache")), "");
        assert!(finished.stdout.contains("words") && finished.stderr.is_empty(), "{finished:?}");
        let files: Vec<_> = scratch.path("../cache").read_dir().unwrap().map(Result::unwrap).collect();
        let inode = |part: Part| {
            let file =
                files.iter().find(|file| file.file_name().to_str().unwrap().starts_with(part.digest()))?;
            Some((part, file.metadata().unwrap().ino()))
        };
        Part::ALL.into_iter().filter_map(inode).collect::<Vec<_>>()
    };
    let parts = |cached: &[(Part, u64)]| cached.iter().map(|(part, _)| *part).collect::<Vec<_>>();
    assert_eq!(parts(&cached_after("read_file")), [Part::Files]);
    let cached = cached_after("read_document");
    assert_eq!(parts(&cached), [Part::Files, Part::Documents]);
    assert_eq!(cached_after("read_document"), cached);
}
