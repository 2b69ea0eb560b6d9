//! A search on several cores gives the very pages that it gives on one.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use rootbound::{AuditLog, Code, Grant, Runtime, internal};
use serde_json::{Value, json};

use crate::support::{Agent, Scratch, cache, holds, runtime};

/// Each test has its own, since another test's calls would take the cores from its helpers.
fn runtimes() -> [Runtime; 3] {
    // Loading it here first keeps parallel tests from each compiling the component.
    runtime();
    let on = |cores| internal::with_cores(Runtime::builder().cache(Some(cache())), cores);
    // The last has too few permits for all of its helpers.
    [on(1), on(4), internal::with_permits(on(8), 4, 1)].map(|builder| builder.build().unwrap())
}

/// Enough for a dozen parts, with every reason to skip something, and names that sort around a slash.
fn tree() -> Scratch {
    let scratch = Scratch::new();
    let mut random = fastrand::Rng::with_seed(16);
    scratch.put(".gitignore", "*.log\nbuild/\n").put("a/.ignore", "7*\n").put(".git/HEAD", "needle");
    for number in 0..3000 {
        let names = ["a", "a-b", "a.b", "b", "build", "secret", "z"];
        let folder: String =
            (0..random.usize(..4)).map(|_| format!("{}/", random.choice(names).unwrap())).collect();
        let path = format!("{folder}{number}.{}", random.choice(["rs", "rs", "txt", "log"]).unwrap());
        let line = |_| if random.u8(..40) == 0 { "a needle here\n" } else { "only hay\n" };
        let text: String = (0..8).map(line).collect();
        match number % 200 {
            0 => scratch.put(&path, b"\0\x01needle"),
            1 => scratch.put(&path, "%PDF-1.7 needle"),
            2 => scratch.put(&path, b"M\xFCller's needle\n"),
            3 => scratch.link(&path, "elsewhere"),
            4 => scratch.put(&path, format!("{}rare\n", "hay\n".repeat(200_000))),
            _ => scratch.put(&path, text),
        };
    }
    if cfg!(target_os = "linux") {
        for folder in [".", "a", "b/z"] {
            std::fs::write(scratch.path(folder).join(OsStr::from_bytes(b"bad\xFF")), "needle").unwrap();
        }
    }
    scratch.put("../manuals/guide", "a needle too");
    scratch
}

#[track_caller]
fn pages_agree(runtimes: &[Runtime; 3], grant: &Grant, arguments: &Value) -> Vec<String> {
    let [alone, others @ ..] = runtimes.each_ref().map(|runtime| {
        let pages = runtime.sandbox(grant.clone()).unwrap().pages("grep", arguments.clone());
        pages.into_iter().map(|page| page.text).collect::<Vec<_>>()
    });
    for other in others {
        assert_eq!(other, alone, "{arguments}");
    }
    alone
}

#[track_caller]
fn assert_helpers_ran(runtimes: &[Runtime; 3]) {
    assert_eq!(
        runtimes.each_ref().map(|runtime| internal::tasks_of_helpers(runtime) > 0),
        [false, true, true]
    );
}

#[test]
fn results_notes_and_cursors_are_the_same() {
    let (scratch, runtimes) = (tree(), runtimes());
    let grant = scratch.grant().deny("secret").mount_read_only("m", scratch.path("../manuals"));
    let searches = [
        json!({"pattern": "needle"}),
        json!({"pattern": "needle", "max_results": 5000}),
        json!({"pattern": "NEEDLE", "ignore_case": true, "include_ignored": true, "context": 1, "max_results": 700}),
        json!({"pattern": r"ne+dle \w+", "output": "count", "glob": "*.rs,*.log", "max_results": 90}),
        json!({"pattern": "needle", "output": "files", "path": "a", "max_results": 20}),
        json!({"pattern": "rare", "max_results": 2}),
        json!({"pattern": "Müller"}),
        json!({"pattern": "absent"}),
        json!({"pattern": "needle", "glob": "*.py"}),
        json!({"pattern": "needle", "documents": true, "max_results": 5000}),
    ];
    let counts = searches.each_ref().map(|arguments| pages_agree(&runtimes, &grant, arguments).len());
    assert!(counts[0] > 1 && counts[1] == 1 && counts[5] > 1, "{counts:?}");
    for capped in [grant.clone().max_chars(3000), grant.clone().max_bytes(2000).json(true)] {
        assert!(pages_agree(&runtimes, &capped, &searches[1]).len() > 3);
    }
    // Here a line is longer than a page.
    assert!(
        pages_agree(&runtimes, &grant.max_bytes(10), &json!({"pattern": "Müller", "path": "b"})).len() > 3
    );
    assert_helpers_ran(&runtimes);
}

#[test]
fn a_page_ends_at_the_same_byte_of_its_budget() {
    let scratch = Scratch::new();
    scratch.put("0", format!("{}needle\n", "only some hay\n".repeat(220_000)));
    for number in 1..100 {
        std::fs::hard_link(scratch.path("0"), scratch.path(&number.to_string())).unwrap();
    }
    let runtimes = runtimes();
    assert_eq!(pages_agree(&runtimes, &scratch.grant(), &json!({"pattern": "needle"})).len(), 2);
    assert_helpers_ran(&runtimes);
}

#[test]
fn a_limit_counts_only_if_the_page_comes_to_it() {
    let scratch = Scratch::new();
    for number in 0..40 {
        scratch.put(&format!("{number:02}/file"), format!("{}needle\n", "only hay\n".repeat(250_000)));
    }
    for number in 0..100 {
        scratch.put(&format!("07/wide/{number}"), "");
    }
    let mut limits = scratch.grant().limits_in_force();
    limits.directory_entries = 50;
    for runtime in runtimes() {
        let sandbox = runtime.sandbox(scratch.grant().limits(limits.clone())).unwrap();
        for most in (3..=7).cycle().take(20) {
            let page = sandbox.ok("grep", json!({"pattern": "needle", "max_results": most}));
            assert_eq!(page.matches(":needle").count(), most);
        }
        holds(&sandbox.fails(Code::Limit, "grep", json!({"pattern": "needle"})), "07/wide");
    }
}

#[test]
fn the_audit_log_has_what_helpers_read_and_nothing_is_read_twice() {
    let scratch = Scratch::new();
    for number in 0..60 {
        scratch.put(&format!("{number}/file"), "only hay\n".repeat(100_000));
    }
    let grant = scratch.grant().audit(AuditLog::new(scratch.path("../audit")));
    let runtimes = runtimes();
    pages_agree(&runtimes, &grant, &json!({"pattern": "needle"}));
    assert!(internal::tasks_of_helpers(&runtimes[1]) > 0);
    let log = scratch.text("../audit");
    let bytes_read: Vec<_> =
        log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["bytesRead"].take()).collect();
    assert!(bytes_read[0].as_u64().unwrap() >= 54_000_000);
    assert_eq!(bytes_read, vec![bytes_read[0].clone(); 3]);
}
