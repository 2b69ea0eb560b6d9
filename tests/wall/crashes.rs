//! `kill -9` and a full disk leave each file wholly old or wholly new.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::Duration;

use rootbound::{Code, Grant};
use serde_json::json;

use crate::support::mounts::Mounted;
use crate::support::{BINARY, Scratch, finish, holds, open, state};

const SIZE: usize = 60_000;

fn request(id: u8) -> String {
    let arguments = json!({"path": "file", "content": char::from(b'a' + id).to_string().repeat(SIZE)});
    let params = json!({"name": "write_file", "arguments": arguments});
    format!("{}\n", json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}))
}

#[test]
fn two_hundred_kills_during_writes_tear_nothing() {
    let scratch = Scratch::new();
    scratch.put("file", "a".repeat(SIZE)).chmod("file", 0o640);
    let params = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    let hello = json!({"jsonrpc": "2.0", "id": 99, "method": "initialize", "params": params});
    let requests = format!("{hello}\n{}", (0..26).map(request).collect::<String>());
    let (mut random, mut kills_mid_write) = (fastrand::Rng::with_seed(3), 0);

    for _ in 0..200 {
        let mut command = scratch.command(&["serve", "--root", "root"]);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut stdin, requests) = (server.stdin.take().unwrap(), &requests);
        std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(requests.as_bytes()));
            let mut answers = BufReader::new(server.stdout.take().unwrap()).lines();
            holds(&answers.nth(1).unwrap().unwrap(), "Wrote");
            std::thread::sleep(Duration::from_micros(random.u64(..5000)));
            // Every other kill is aimed, so that some land mid-write however fast the disk is.
            let is_writing = || scratch.root.read_dir().unwrap().count() > 1;
            (0..if random.bool() { 2000 } else { 0 }).any(|_| is_writing());
            server.kill().unwrap();
            server.wait().unwrap();
            kills_mid_write += usize::from(is_writing());
        });
        let bytes = scratch.bytes("file");
        assert!(bytes.len() == SIZE && bytes.iter().all(|byte| *byte == bytes[0]), "the file is torn");
        assert_eq!(scratch.mode("file"), 0o640);
    }
    assert!(kills_mid_write > 0, "no kill came during a write");
    scratch.sandbox().write("file", "").unwrap();
    assert_eq!(state(&scratch.root).len(), 1, "a leftover stayed");
}

#[test]
fn a_write_that_the_system_cuts_short_leaves_the_old_content() {
    let scratch = Scratch::new();
    let before = scratch.put("file", "old").state();
    for mode in ["overwrite", "append"] {
        let mut limited = scratch.program("sh");
        limited
            .args(["-c", r#"trap "" XFSZ; ulimit -f 8; exec "$0" call write_file - --root root"#])
            .arg(BINARY);
        let arguments = json!({"path": "file", "content": "x".repeat(SIZE), "mode": mode}).to_string();
        let finished = finish(&mut limited, &arguments);
        holds(&finished.stderr, "io: file was not written");
        assert_eq!(scratch.state(), before);
    }
}

#[test]
#[ignore = "needs root, to mount a small disk"]
fn a_full_disk_leaves_the_old_content() {
    let scratch = Scratch::new();
    let disk = Mounted::small_disk(&scratch.folder("../disk"));
    scratch.put("../disk/file", "old").put("tree/a", [b'a'; 100_000]).put("tree/b", [b'b'; 100_000]);
    let (sandbox, before) = (open(scratch.grant().mount("disk", &disk.0)), scratch.state());
    let large = "x".repeat(200_000);
    for result in [
        sandbox.write("disk/file", &large).map(drop),
        sandbox.append("disk/file", &large).map(drop),
        sandbox.edit("disk/file", "old", &large).map(drop),
        sandbox.write("disk/new/file", &large).map(drop),
        sandbox.move_file("tree", "disk/new/tree").map(drop),
    ] {
        holds(result.unwrap_err().message(), "the disk is full");
        assert_eq!(scratch.state(), before);
    }
}

#[test]
#[ignore = "needs root, to mount a second disk"]
fn a_move_to_another_disk_takes_everything_or_nothing() {
    let scratch = Scratch::new();
    let disk = Mounted::small_disk(&scratch.folder("../disk"));
    scratch
        .put("tree/sub/run.sh", "run")
        .chmod("tree/sub/run.sh", 0o750)
        .put("single", "one")
        .link("linked/link", "x");
    let modified = scratch.path("single").metadata().unwrap().modified().unwrap();
    let sandbox = open(Grant::new().root(&scratch.root).mount("disk", &disk.0));
    sandbox.move_file("tree", "disk/tree").unwrap();
    sandbox.move_file("single", "disk/single").unwrap();
    assert_eq!(
        (scratch.text("../disk/tree/sub/run.sh"), scratch.mode("../disk/tree/sub/run.sh")),
        ("run".into(), 0o750)
    );
    assert_eq!(disk.0.join("single").metadata().unwrap().modified().unwrap(), modified);
    assert!(!scratch.has("tree") && !scratch.has("single"));

    let before = scratch.state();
    assert_eq!(sandbox.move_file("linked", "disk/linked").unwrap_err().code(), Code::NotRegularFile);
    assert_eq!(scratch.state(), before);
}

#[test]
#[ignore = "needs strace"]
fn a_change_is_synced_before_it_is_reported() {
    let scratch = Scratch::new();
    scratch.put("file", "old");
    let system_calls = |arguments: &[&str]| {
        let mut traced = scratch.program("strace");
        traced
            .args(["-o", "trace", "-e", "trace=fsync,/^rename,write"])
            .arg(BINARY)
            .arg("call")
            .args(arguments);
        finish(traced.args(["--root", "root", "--no-history"]), "");
        let trace = scratch.text("../trace");
        let known =
            |line: &str| ["fsync", "rename", "write(1"].into_iter().find(|name| line.starts_with(name));
        // An answer of two lines takes two writes.
        trace.lines().filter_map(known).collect::<Vec<_>>().join(" ").replace("write(1 write(1", "write(1")
    };
    assert_eq!(
        system_calls(&["write_file", r#"{"path": "file", "content": "new"}"#]),
        "fsync rename fsync write(1"
    );
    // The probe syncs nothing itself.
    let calls = r#"{"calls": [["open-at", 0, "new", "create write"], ["write", 1, "x", 0]]}"#;
    assert_eq!(
        system_calls(&["change", calls, "--component", crate::support::PROBE]),
        "fsync rename fsync write(1"
    );
}
