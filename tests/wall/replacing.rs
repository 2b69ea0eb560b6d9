//! What a replaced file keeps, and what becomes of temporary files.

use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use rootbound::Code;
use serde_json::json;

use crate::support::probe::Probe;
use crate::support::{Agent, Scratch, state};

#[test]
fn mode_and_extended_attributes_are_kept() {
    let scratch = Scratch::new();
    let sandbox = scratch.sandbox();
    for mode in [0o755, 0o600, 0o664] {
        let path = scratch.put("file", "old").chmod("file", mode).path("file");
        rustix::fs::setxattr(&path, "user.origin", b"kept", rustix::fs::XattrFlags::empty()).unwrap();
        sandbox.write("file", "new").unwrap();
        sandbox.edit("file", "new", "newer").unwrap();
        let mut value = [0; 4];
        rustix::fs::getxattr(&path, "user.origin", &mut value).unwrap();
        assert_eq!((scratch.text("file"), scratch.mode("file"), &value), ("newer".into(), mode, b"kept"));
    }
}

#[test]
#[ignore = "needs root, to give a file away"]
fn the_owner_is_kept() {
    let scratch = Scratch::new();
    std::os::unix::fs::chown(scratch.put("file", "old").path("file"), Some(1234), Some(5678)).unwrap();
    scratch.sandbox().write("file", "new").unwrap();
    let metadata = scratch.path("file").metadata().unwrap();
    assert_eq!((metadata.uid(), metadata.gid()), (1234, 5678));
}

#[test]
fn a_new_file_gets_the_usual_mode() {
    let scratch = Scratch::new();
    scratch.put("usual", "").sandbox().write("new", "").unwrap();
    assert_eq!(scratch.mode("new"), scratch.mode("usual"));
}

#[test]
fn a_write_protected_or_setuid_file_is_refused() {
    for mode in [0o444, 0o4755] {
        let scratch = Scratch::new();
        let before = scratch.put("file", "kept").chmod("file", mode).put("other", "").state();
        let sandbox = scratch.sandbox();
        for result in [
            sandbox.write("file", "").map(drop),
            sandbox.append("file", "x").map(drop),
            sandbox.edit("file", "kept", "").map(drop),
        ] {
            assert_eq!(result.unwrap_err().code(), Code::ReadOnly);
        }
        let calls = json!([["open-at", 0, "file", "truncate"], ["rename-at", 0, "other", 0, "file"]]);
        assert_eq!(Probe::new(scratch.grant()).run(calls), json!(["!read-only", "!read-only"]));
        assert_eq!(scratch.state(), before);
    }
}

#[tokio::test]
async fn a_live_temporary_file_is_private_hidden_and_left_alone() {
    let scratch = Scratch::new();
    let probe = Probe::new(scratch.grant());
    let calls = json!({"calls": [["open-at", 0, "sub/new", "create write"], ["write", 1, "x", 0], ["sleep", u64::MAX]]});
    let find = || scratch.folder("sub").read_dir().unwrap().next().map(|entry| entry.unwrap().path());
    assert_eq!(find(), None);
    let meanwhile = async {
        while find().is_none_or(|temp| temp.metadata().unwrap().len() != 1) {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        let temp = find().unwrap();
        assert_eq!(temp.metadata().unwrap().mode() & 0o777, 0o600);
        let name = temp.file_name().unwrap().to_str();
        let looks =
            json!([["open-at", 0, "sub"], ["read-directory", 1], ["list", 1, ""], ["open-at", 1, name]]);
        assert_eq!(probe.attempt("look", looks).unwrap(), json!([1, [], [], "!no-entry"]));
        // Another grant on the inner folder has to wait.
        let inner = rootbound::Grant::new().root(scratch.path("sub"));
        let mut limits = inner.limits_in_force();
        limits.timeout = Duration::from_millis(200);
        assert_eq!(
            crate::support::open(inner.limits(limits)).write("file", "").unwrap_err().code(),
            Code::Limit
        );
        assert!(temp.exists());
    };
    tokio::select! {
        result = probe.0.call_async("change", calls.to_string()) => panic!("{result:?}"),
        () = meanwhile => {}
    }
}

#[test]
fn a_trap_leaves_the_old_file_and_no_temporary_one() {
    let scratch = Scratch::new();
    let before = scratch.put("file", "old").state();
    let calls = json!([
        ["open-at", 0, ".rootbound-tmp-0", "create exclusive write"],
        ["write", 1, "half", 0],
        ["open-at", 0, "file", "write truncate"],
        ["write", 2, "half", 0],
        ["trap"],
    ]);
    Probe::new(scratch.grant()).attempt("change", calls).unwrap_err();
    assert_eq!(scratch.state(), before);
}

#[test]
fn leftovers_never_show_and_get_cleaned_up() {
    let scratch = Scratch::new();
    scratch
        .put(".rootbound-tmp-7", "left")
        .put(".rootbound-tmp-copy-0/inner", "left")
        .put("sub/.rootbound-tmp-0", "left");
    let sandbox = scratch.sandbox();
    assert_eq!(sandbox.ok("list_dir", json!({"depth": 3})), "dir\tsub\n");
    assert_eq!(sandbox.ok("grep", json!({"pattern": "left"})), "[No matches.]");
    sandbox.fails(Code::Denied, "read_file", json!({"path": ".rootbound-tmp-7"}));

    sandbox.write("file", "").unwrap();
    sandbox.remove_dir("sub").unwrap();
    // A killed call of the first release left these, in any folder.
    scratch
        .put(".rootbound-tmp-batch-0", "")
        .put("far/.rootbound-tmp-old-3", "")
        .put("far/.rootbound-tmp-gone-0/a", "");
    sandbox.write("file", "").unwrap();
    assert_eq!(state(&scratch.root).into_keys().collect::<Vec<_>>(), ["far", "file"]);
}

#[test]
fn a_real_file_cannot_be_passed_off_as_a_leftover() {
    let scratch = Scratch::new();
    let probe = Probe::new(scratch.put("file", "").grant());
    assert_eq!(probe.one(json!(["rename-at", 0, "file", 0, ".rootbound-tmp-0"])), "!access");
}

#[test]
fn no_guest_makes_a_folder_under_a_reserved_name() {
    let scratch = Scratch::new();
    let before = scratch.put("project/file", "kept").state();
    for name in [".rootbound-tmp-0", ".Rootbound-TMP-x", ".\u{200B}rootbound-tmp-copy-0"] {
        let results = Probe::new(scratch.grant()).run(json!([
            ["create-directory-at", 0, name],
            ["commit", ["rename", 0, "project", 0, format!("{name}/project")]],
        ]));
        assert_eq!(results, json!(["!access", "!access at 0"]));
        assert_eq!(scratch.state(), before);
    }
}

#[test]
fn the_times_of_a_write_protected_file_cannot_be_set() {
    let scratch = Scratch::new();
    let probe = Probe::new(scratch.put("file", "").chmod("file", 0o444).put("open", "").grant());
    let calls = json!([
        ["set-times-at", 0, "file"],
        ["open-at", 0, "file"],
        ["set-times", 1],
        ["set-times-at", 0, "open"]
    ]);
    assert_eq!(probe.run(calls), json!(["!read-only", 1, "!read-only", "ok"]));
    let seconds = |path| scratch.path(path).metadata().unwrap().mtime();
    assert!(seconds("file") > 1 && seconds("open") == 1);
}
