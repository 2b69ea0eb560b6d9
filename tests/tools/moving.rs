//! `move_file` and `copy_file`.

use rootbound::Code;
use serde_json::{Value, json};

use crate::support::{Agent, Scratch, contents, holds, open, state};

fn between(source: &str, destination: &str, overwrite: bool) -> Value {
    json!({"source": source, "destination": destination, "overwrite": overwrite})
}

#[test]
fn nothing_is_replaced_unless_told_and_nothing_is_lost() {
    let scratch = Scratch::new();
    scratch
        .put("a", "a")
        .put("b", "b")
        .put("full/c", "c")
        .put("other/d", "d")
        .link("to-a", "a")
        .link("to-full", "full");
    let (sandbox, before) = (scratch.sandbox(), scratch.state());
    for tool in ["move_file", "copy_file"] {
        for (code, source, destination, overwrite) in [
            (Code::AlreadyExists, "a", "b", false),
            (Code::AlreadyExists, "full", "other", false),
            (Code::IsDirectory, "a", "full", true),
            (Code::IsDirectory, "a", "new/", false),
            (Code::NotDirectory, "full", "a", true),
            (Code::NotEmpty, "full", "other", true),
            (Code::NotFound, "missing", "new/a", false),
            (Code::InvalidArgument, "a", "./a", true),
            (Code::InvalidArgument, "to-a", "a", true),
            (Code::InvalidArgument, "full", "full/new/inner", false),
            (Code::InvalidArgument, "full", "to-full/inner", false),
            (Code::InvalidArgument, ".", "new", false),
        ] {
            sandbox.fails(code, tool, between(source, destination, overwrite));
        }
    }
    assert_eq!(scratch.state(), before);
    sandbox.ok("copy_file", between("b", "full/c", true));
    sandbox.ok("move_file", between("a", "b", true));
    assert!(scratch.text("full/c") == "b" && scratch.text("b") == "a" && !scratch.has("a"));
}

#[test]
fn a_link_moves_and_its_target_stays() {
    let scratch = Scratch::new();
    scratch
        .put("file", "kept")
        .link("link", "file")
        .sandbox()
        .ok("move_file", between("link", "renamed", false));
    assert_eq!(
        contents(&scratch.root),
        [("file".into(), "kept".into()), ("renamed".into(), "-> file".into())].into()
    );
}

#[test]
fn folders_go_between_mounts_with_their_modes() {
    let scratch = Scratch::new();
    scratch
        .put("../data/tree/.git/config", "git")
        .put("../data/tree/.gitignore", "*")
        .put("../data/tree/run.sh", [7; 600_000]);
    scratch
        .chmod("../data/tree/run.sh", 0o750)
        .chmod("../data/tree/.git", 0o700)
        .chmod("../data/tree", 0o710);
    scratch.put("../data/key", "key").chmod("../data/key", 0o600).folder("../data/tree/empty");
    let grant = scratch
        .grant()
        .allow(".git")
        .mount_read_only("data", scratch.path("../data"))
        .mount("out", scratch.folder("../out"));
    let sandbox = open(grant);
    holds(&sandbox.fails(Code::ReadOnly, "move_file", between("data/tree", "new/tree", false)), "data/tree");
    holds(&sandbox.fails(Code::ReadOnly, "copy_file", between("data/key", "data/copy", false)), "data/copy");
    assert!(!scratch.has("new"));

    sandbox.ok("copy_file", between("data/key", "new/key", false));
    sandbox.ok("copy_file", between("data/tree", "new/tree", false));
    sandbox.ok("move_file", between("new", "out/deep/new", false));
    assert_eq!(state(&scratch.path("../out/deep/new")), state(&scratch.path("../data")));
    let modes = ["key", "tree", "tree/.git", "tree/run.sh"]
        .map(|path| scratch.mode(&format!("../out/deep/new/{path}")));
    assert_eq!((modes, scratch.has("new")), ([0o600, 0o710, 0o700, 0o750], false));
}

#[test]
fn a_copy_says_what_it_left_out() {
    let scratch = Scratch::new();
    let sandbox = scratch.put("tree/file", "").link("tree/out", "../../outside").pipe("tree/pipe").sandbox();
    let report = sandbox.ok("copy_file", between("tree", "copy", false));
    assert_eq!(
        report,
        "Copied tree to copy\n[Skipped: 1 symlinked (tree/out); 1 not a regular file (tree/pipe).]"
    );
}

#[test]
fn a_copy_that_fails_half_way_leaves_nothing() {
    let scratch = Scratch::new();
    let before = scratch.put("tree/a", [1; 40_000]).put("tree/b", [2; 40_000]).state();
    open(scratch.grant().quota(150_000)).fails(Code::Quota, "copy_file", between("tree", "new/copy", false));
    assert_eq!(scratch.state(), before);
}
