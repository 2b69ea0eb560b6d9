//! What is refused before any call: imports, and grants that could be widened from inside.

use rootbound::{Grant, Runtime};
use serde_json::json;

use crate::support::probe::Probe;
use crate::support::{PROBE, Scratch, finish, holds, runtime};

#[track_caller]
fn refusal(grant: Grant) -> String {
    runtime().sandbox(grant).unwrap_err().to_string()
}

/// A component that does nothing but import an empty instance called `name`.
fn importing(name: &str) -> Vec<u8> {
    let (header, empty_instance_type) = (b"\0asm\x0d\0\x01\0", [7, 3, 1, 0x42, 0]);
    let import = [&[1, 0, name.len() as u8], name.as_bytes(), &[5, 0]].concat();
    [&header[..], &empty_instance_type, &[10, import.len() as u8], &import].concat()
}

#[test]
fn a_way_out_is_refused_at_load_by_name() {
    let scratch = Scratch::new();
    for name in ["wasi:sockets/tcp@0.2.3", "wasi:http/outgoing-handler@0.2.3", "acme:mail/send"] {
        let builder = Runtime::builder()
            .cache(None)
            .component(scratch.put("other.wasm", importing(name)).path("other.wasm"));
        holds(&builder.build().unwrap_err().to_string(), name);
    }
}

#[test]
fn a_guest_gets_no_environment_and_no_stdio() {
    let scratch = Scratch::new();
    let calls =
        json!({"calls": [["environment"], ["stdin"], ["stdout", "forged"], ["random", 16]]}).to_string();
    let finished = finish(
        &mut scratch.command(&["call", "look", &calls, "--root", "root", "--component", PROBE]),
        "typed",
    );
    assert_eq!(finished.stdout, r#"[0,"!pipe","ok",16]"#);
}

#[test]
fn system_folders_are_refused() {
    let scratch = Scratch::new();
    scratch.link("devices", "/dev");
    for root in ["/".into(), "/dev".into(), scratch.path("devices")] {
        holds(&refusal(Grant::new().root(root).read_only(true)), "exposes");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux, for /proc and /sys")]
fn the_kernels_folders_are_refused() {
    let scratch = Scratch::new();
    for root in ["/proc/self", "/sys/kernel"] {
        holds(&refusal(scratch.grant().mount_read_only("system", root)), "exposes");
    }
}

#[test]
#[ignore = "needs root, to mount proc"]
fn proc_mounted_inside_a_root_is_refused() {
    let scratch = Scratch::new();
    let (inside, run) = (scratch.folder("a jail/proc"), |command: &mut std::process::Command| {
        command.status().unwrap().success()
    });
    assert!(run(std::process::Command::new("mount").args(["-t", "proc", "proc"]).arg(&inside)));
    let result = runtime().sandbox(scratch.grant());
    assert!(run(std::process::Command::new("umount").arg(&inside)));
    holds(&result.unwrap_err().to_string(), "a jail/proc");
}

#[test]
fn one_root_inside_another_is_refused() {
    let scratch = Scratch::new();
    scratch.link("../alias", "root/inner");
    for inner in [scratch.folder("inner"), scratch.path("../alias"), scratch.root.clone()] {
        holds(&refusal(scratch.grant().mount_read_only("inner", inner)), "one inside the other");
    }
}

#[test]
fn the_hosts_own_files_must_be_out_of_a_guests_reach() {
    let scratch = Scratch::new();
    scratch.put("conf/grant.yaml", "json: false").put("conf/probe.wasm", std::fs::read(PROBE).unwrap());
    for (flag, file) in
        [("--config", "grant.yaml"), ("--audit", "audit.jsonl"), ("--component", "probe.wasm")]
    {
        let path = format!("root/conf/{file}");
        let run = |more: &[&str]| scratch.run(&[&["tools", "--root", "root", flag, &path], more].concat());
        let refused = run(&[]);
        assert_eq!(refused.code, 2);
        holds(&refused.stderr, &format!("deny /conf/{file}"));
        for safe in [&["--deny", file][..], &["--deny", "conf/"], &["--read-only"]] {
            assert_eq!(run(safe).code, 0, "{flag} {safe:?}");
        }
    }
}

#[test]
fn so_must_the_links_on_the_way_to_them() {
    let scratch = Scratch::new();
    scratch.link("way", "../outside").link("../into", "root/real.yaml").put("real.yaml", "");
    holds(&refusal(scratch.grant().protect(scratch.path("way/secret.txt"))), "deny /way");
    holds(&refusal(scratch.grant().protect(scratch.path("../into"))), "deny /real.yaml");
}

#[test]
fn no_grant_reaches_the_cache_of_compiled_code() {
    let scratch = Scratch::new();
    scratch.put("evil/cache/code.cwasm", "").put("file", "");
    let inside = scratch.path("home/cache");
    let runtime = Runtime::builder().component(PROBE).cache(Some(inside.clone())).build().unwrap();
    let (probe, before) = (Probe(runtime.sandbox(scratch.grant().deny("!*")).unwrap()), scratch.state());
    let results = probe.run(json!([
        ["open-at", 0, "home/cache/code.cwasm", "create write"],
        ["rename-at", 0, "file", 0, "home/CACHE/code.cwasm"],
        ["rename-at", 0, "home/cache", 0, "old"],
        ["rename-at", 0, "home", 0, "old"],
        ["rename-at", 0, "evil", 0, "home"],
    ]));
    assert_eq!(results, json!(["!access", "!access", "!access", "!access", "!access"]));
    assert!(scratch.state() == before);
    holds(&runtime.sandbox(Grant::new().root(inside)).unwrap_err().to_string(), "cache of compiled code");

    // Nor the cache that this user's other processes would use.
    let mut call = scratch.command(&[
        "call",
        "write_file",
        r#"{"path": "rootbound/x", "content": ""}"#,
        "--root",
        "root",
    ]);
    holds(&finish(call.env("XDG_CACHE_HOME", &scratch.root), "").stderr, "denied:");
}

#[test]
fn nor_can_a_link_be_moved_to_where_a_cache_is_yet_to_be() {
    let scratch = Scratch::new();
    scratch.put("mine/rootbound/code.cwasm", "").link("link", "mine");
    let mut call = scratch.command(&[
        "call",
        "move_file",
        r#"{"source": "link", "destination": "caches"}"#,
        "--root",
        "root",
    ]);
    holds(&finish(call.env("XDG_CACHE_HOME", scratch.path("caches")), "").stderr, "denied:");
}

#[test]
fn a_mount_behind_a_link_that_a_guest_could_change_is_refused() {
    let scratch = Scratch::new();
    let grant = scratch.link("data", "../outside").grant().mount_read_only("files", scratch.path("data"));
    holds(&refusal(grant.clone()), "deny /data");
    runtime().sandbox(grant.deny("/data")).unwrap();
}

#[test]
fn a_root_can_be_given_from_a_folder_inside_it() {
    let scratch = Scratch::new();
    let finished =
        finish(scratch.command(&["call", "list_dir", "--root", ".."]).current_dir(scratch.folder("sub")), "");
    assert_eq!(finished.stdout, "dir\tsub\n", "{}", finished.stderr);
}
