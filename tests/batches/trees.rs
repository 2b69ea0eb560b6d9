//! `delete_tree`.

use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::chown;

use rootbound::Code;
use serde_json::json;

use crate::support::binary::NOBODY;
use crate::support::mounts::Mounted;
use crate::support::world::{World, assert_same};
use crate::support::{Agent, CANARY, Scratch, holds, open, state};

fn plant(scratch: &Scratch) {
    scratch
        .put("tree/a", "123")
        .put("tree/.git/object", "45")
        .chmod("tree/.git/object", 0o444)
        .put("kept/file", "kept");
    scratch.link("tree/out", "../../outside").link("tree/sub/in", "../../kept").folder("tree/sub/empty");
}

#[test]
fn it_says_how_much_went_follows_no_link_and_can_be_undone() {
    let world = World::new();
    plant(&world.scratch);
    let before = world.snapshot();
    let rehearsed = world.files.ok("delete_tree", json!({"path": "tree", "dry_run": true}));
    assert_eq!(rehearsed, "Would delete tree: 4 files in 4 folders, 5 bytes");
    assert!(world.log().is_empty());
    assert_eq!(
        world.files.ok("delete_tree", json!({"path": "tree/"})),
        rehearsed.replace("Would delete", "Deleted")
    );
    assert_eq!(world.snapshot().into_keys().collect::<Vec<_>>(), ["kept", "kept/file"]);
    assert_eq!(world.scratch.text("../outside/secret.txt"), CANARY);

    world.undo_last();
    assert_same(&world.snapshot(), &before, "after the undo");
    assert_eq!(world.files.delete_tree("tree/sub").map(|went| (went.files, went.folders)).unwrap(), (1, 2));
}

#[test]
fn it_takes_only_a_folder_and_never_a_root() {
    let scratch = Scratch::new();
    plant(&scratch);
    scratch.link("self", ".").put("../data/file", "");
    let (agent, before) = (open(scratch.grant().mount("data", scratch.path("../data"))), scratch.state());
    for (path, code) in [
        (".", Code::InvalidArgument),
        ("data", Code::InvalidArgument),
        ("tree/..", Code::InvalidArgument),
        (scratch.root.to_str().unwrap(), Code::InvalidArgument),
        ("..", Code::OutsideRoot),
        ("tree/out/", Code::OutsideRoot),
        ("self", Code::NotDirectory),
        ("self/", Code::NotDirectory),
        ("tree/a", Code::NotDirectory),
        ("missing", Code::NotFound),
    ] {
        agent.fails(code, "delete_tree", json!({"path": path}));
    }
    holds(&agent.fails(Code::IsDirectory, "delete_file", json!({"path": "tree"})), "Use delete_tree");
    assert_eq!(scratch.state(), before);
}

#[test]
fn nothing_goes_if_anything_in_it_must_stay() {
    let scratch = Scratch::new();
    plant(&scratch);
    scratch.put("tree/sub/.env", "secret").link("alias", "tree");
    let before = scratch.state();
    for (grant, path, code, cause) in [
        (scratch.unguarded().deny(".env"), "tree", Code::Denied, "holds something that is off limits"),
        (scratch.unguarded().deny("alias/sub/.env"), "alias/sub", Code::Denied, "off limits"),
        (scratch.unguarded().deny_write(".git"), "tree", Code::ReadOnly, "\"tree/.git\" be read"),
        (scratch.unguarded().deny_write("tree"), "tree/sub", Code::ReadOnly, "\"tree/sub\" be read"),
    ] {
        for dry_run in [true, false] {
            let message =
                open(grant.clone()).fails(code, "delete_tree", json!({"path": path, "dry_run": dry_run}));
            holds(&message, cause);
            assert!(!message.contains(".env"), "{message}");
        }
    }
    assert_eq!(scratch.state(), before);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs a disk that takes any bytes as a name")]
fn a_tree_with_a_name_that_is_not_utf8_is_not_deleted() {
    let scratch = Scratch::new();
    std::fs::write(scratch.put("tree/a", "").path("tree").join(std::ffi::OsStr::from_bytes(b"caf\xE9")), "")
        .unwrap();
    holds(&scratch.sandbox().fails(Code::Io, "delete_tree", json!({"path": "tree"})), "non-UTF-8 name");
    assert!(scratch.has("tree/a"));
}

#[test]
#[ignore = "needs root, to mount and to become another user"]
fn nor_if_the_system_would_keep_a_part() {
    let scratch = Scratch::new();
    scratch.put("tree/a", "a").put("tree/theirs/b", "b").put("mounted/a", "a");
    chown(scratch.path("tree"), Some(NOBODY), None).unwrap();
    let _bound =
        Mounted::by(&["mount", "--bind", scratch.outside.to_str().unwrap()], &scratch.folder("mounted/in"));
    let before = state(&scratch.root);
    let refusal = scratch.binary(&[]).fails("read-only", "delete_tree", json!({"path": "mounted"}));
    holds(&refusal, "\"mounted/in\" cannot be removed");
    let refusal = scratch.binary(&["--no-history"]).by_nobody().fails(
        "read-only",
        "delete_tree",
        json!({"path": "tree"}),
    );
    holds(&refusal, "\"tree/theirs/b\" cannot be removed");
    assert_eq!(state(&scratch.root), before);
}

#[test]
#[ignore = "needs root, to mount"]
fn it_works_on_a_full_disk_over_the_quota_and_in_a_lower_layer() {
    let scratch = Scratch::new();
    let disk = Mounted::small_disk(&scratch.root);
    scratch.put("tree/sub/a", "a");
    assert!(std::fs::write(scratch.path("filler"), vec![0; 200_000]).is_err());
    open(scratch.grant().quota(1)).delete_tree("tree").unwrap();
    assert_eq!(state(&scratch.root).len(), 1);
    drop(disk);

    let layers = ["lower", "upper", "work"]
        .map(|name| format!("{name}dir={}", scratch.folder(&format!("../{name}")).display()));
    scratch.put("../lower/tree/sub/a", "a");
    let options = format!("{},redirect_dir=off", layers.join(","));
    let _overlay = Mounted::by(&["mount", "-t", "overlay", "overlay", "-o", &options], &scratch.root);
    scratch.sandbox().delete_tree("tree").unwrap();
    assert!(state(&scratch.root).is_empty());
}
