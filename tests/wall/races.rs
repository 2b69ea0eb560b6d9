//! Other programs and other calls at the same moment.

use std::fs::File;
use std::sync::atomic::{AtomicBool, Ordering};

use rootbound::{Code, Sandbox};
use rustix::fs::{CWD, Mode, OFlags, RenameFlags, openat, renameat_with};
use serde_json::json;

use crate::support::probe::Probe;
use crate::support::{CANARY, Scratch, open, state};

/// Runs `work` while another thread keeps exchanging two entries of the root.
fn while_swapping(scratch: &Scratch, (one, other): (&str, &str), work: impl FnOnce() + Send) {
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Ordering::Relaxed) {
                renameat_with(CWD, scratch.path(one), CWD, scratch.path(other), RenameFlags::EXCHANGE)
                    .unwrap();
                std::thread::sleep(std::time::Duration::from_micros(20));
            }
        });
        let result = scope.spawn(work).join();
        is_done.store(true, Ordering::Relaxed);
        result.unwrap();
    });
}

/// `inside` is the real folder, whichever name it has. Asserts that the race was real, too: some calls
/// got through, and some were refused with `refusal`.
fn read_and_write(sandbox: &Sandbox, inside: &File, rounds: usize, refusal: Code) {
    let on_disk = || {
        let file = openat(inside, "notes.txt", OFlags::RDONLY, Mode::empty()).unwrap();
        std::io::read_to_string(File::from(file)).unwrap()
    };
    let mut acknowledged = on_disk();
    let (mut read, mut written, mut refused) = (0, 0, 0);
    for round in 0..rounds {
        match sandbox.read("folder/notes.txt") {
            Ok(bytes) => {
                assert_eq!(bytes, acknowledged.as_bytes());
                read += 1;
            }
            Err(error) => refused += usize::from(error.code() == refusal),
        }
        let content = format!("round {round}");
        match sandbox.write("folder/notes.txt", &content) {
            Ok(_) => {
                acknowledged = content;
                written += 1;
            }
            Err(error) => assert!(
                [refusal, Code::Changed, Code::Io, Code::NotFound, Code::NotDirectory, Code::Denied]
                    .contains(&error.code()),
                "{error}"
            ),
        }
        assert_eq!(on_disk(), acknowledged, "a write's answer was not what happened");
    }
    assert!(read > 0 && written > 0 && refused > 0, "{read} read, {written} written, {refused} refused");
}

#[test]
fn ten_thousand_calls_race_a_folder_that_becomes_a_link_out() {
    let scratch = Scratch::new();
    scratch.put("folder/notes.txt", "inside").put("../outside/notes.txt", CANARY).link("link", "../outside");
    let (sandbox, before) = (scratch.sandbox(), state(&scratch.outside));
    let inside = File::open(scratch.path("folder")).unwrap();
    while_swapping(&scratch, ("folder", "link"), || {
        read_and_write(&sandbox, &inside, 5000, Code::OutsideRoot)
    });
    assert_eq!(state(&scratch.outside), before);
}

#[test]
fn a_folder_that_becomes_a_link_to_a_protected_one_lets_no_write_in() {
    let scratch = Scratch::new();
    scratch.put("folder/hook", "old").put("hooks/hook", "kept").link("link", "hooks");
    let (probe, before) = (Probe::new(scratch.grant().deny_write("/hooks")), state(&scratch.path("hooks")));
    while_swapping(&scratch, ("folder", "link"), || {
        let plain = json!([["open-at", 0, "folder/hook", "write"], ["write", 1, "x", 0]]);
        let calls = [plain, json!([["commit", ["put", 0, "folder/hook", "x"]]])];
        let results: String = (0..1000)
            .map(|round| format!("{:?}", probe.attempt("change", calls[round % 2].clone())))
            .collect();
        assert!(results.contains("\"ok\"") && results.contains("!read-only"));
    });
    assert_eq!(state(&scratch.path("hooks")), before);
}

#[test]
fn a_folder_that_becomes_a_link_to_a_denied_one_uncovers_nothing() {
    let scratch = Scratch::new();
    scratch.put("folder/notes.txt", "inside").put("private/notes.txt", CANARY).link("link", "private");
    let probe = Probe::new(scratch.grant().deny("/private"));

    while_swapping(&scratch, ("folder", "link"), || {
        let opens = vec![json!(["open-at", 0, "folder/notes.txt"]); 100].into_iter();
        let calls: Vec<_> = opens.chain((1..=100).map(|opened| json!(["read", opened]))).collect();
        // `attempt` fails the test on a canary.
        let results: String =
            (0..200).map(|_| probe.attempt("look", calls.clone().into()).unwrap().to_string()).collect();
        assert!(results.contains("inside") && results.contains("!access"));
    });
}

#[test]
fn a_file_that_becomes_a_pipe_does_not_block() {
    let scratch = Scratch::new();
    let probe = Probe::new(scratch.put("file", "text").pipe("pipe").grant());
    let opens = vec![json!(["open-at", 0, "file"]); 100].into_iter();
    let calls: Vec<_> = opens.chain((1..=100).map(|opened| json!(["read", opened]))).collect();
    while_swapping(&scratch, ("file", "pipe"), || {
        let results: String =
            (0..200).map(|_| probe.attempt("look", calls.clone().into()).unwrap().to_string()).collect();
        assert!(
            results.contains("text") && results.contains("!no-device") && !results.contains("!invalid-seek")
        );
    });
}

#[test]
fn parallel_edits_from_threads_and_processes_all_land() {
    let scratch = Scratch::new();
    let lines = |state: &str| (0..24).map(|number| format!("<{number}>{state}\n")).collect::<String>();
    scratch.put("file", lines("todo"));
    std::thread::scope(|scope| {
        for number in 0..24 {
            let (scratch, old, new) = (&scratch, format!("<{number}>todo"), format!("<{number}>done"));
            scope.spawn(move || {
                if number % 2 == 0 {
                    return drop(open(scratch.grant()).edit("file", &old, &new).unwrap());
                }
                let arguments =
                    json!({"path": "file", "edits": [{"old_text": old, "new_text": new}]}).to_string();
                assert_eq!(scratch.run(&["call", "edit_file", &arguments, "--root", "root"]).code, 0);
            });
        }
    });
    assert_eq!(scratch.text("file"), lines("done"));
}

#[test]
fn more_calls_than_the_pool_holds_wait_their_turn() {
    let scratch = Scratch::new();
    let probe = Probe::new(scratch.grant());
    std::thread::scope(|scope| {
        for _ in 0..300 {
            scope.spawn(|| probe.attempt("look", json!([["sleep", 1_000_000_000]])).unwrap());
        }
    });
}
