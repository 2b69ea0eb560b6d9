//! Other users' files, and filesystems that are not a plain local disk.

use std::os::unix::fs::{MetadataExt, chown};
use std::process::Command;

use serde_json::{Value, json};

use crate::support::binary::NOBODY;
use crate::support::mounts::{Mounted, succeed};
use crate::support::{Scratch, contents, holds, state};

const IN_PLACE: &str = "rewritten in place, which is not atomic";

fn over(source: &str, destination: &str) -> Value {
    json!({"source": source, "destination": destination, "overwrite": true})
}

#[test]
#[ignore = "needs root, to become another user"]
fn a_colleagues_file_is_rewritten_in_place() {
    let scratch = Scratch::new();
    scratch
        .put("shared", "a long first draft")
        .chmod("shared", 0o664)
        .put("theirs/open", "old")
        .chmod("theirs/open", 0o666);
    scratch.put("public", "copied").put("private", "secret").chmod("private", 0o600);
    chown(scratch.path("shared"), Some(1234), Some(NOBODY)).unwrap();
    chown(scratch.path("private"), Some(NOBODY), None).unwrap();
    let agent = scratch.binary(&[]).by_nobody();
    for (tool, arguments, expected) in [
        ("edit_file", json!({"path": "shared", "old_text": "long ", "new_text": ""}), "a first draft"),
        (
            "write_file",
            json!({"path": "shared", "content": "a much longer second draft"}),
            "a much longer second draft",
        ),
        ("copy_file", over("public", "shared"), "copied"),
    ] {
        holds(&agent.ok(tool, arguments), IN_PLACE);
        let metadata = scratch.path("shared").metadata().unwrap();
        assert_eq!(
            (scratch.text("shared"), metadata.uid(), scratch.mode("shared")),
            (expected.into(), 1234, 0o664)
        );
    }
    holds(&agent.ok("write_file", json!({"path": "theirs/open", "content": "new"})), IN_PLACE);

    std::fs::hard_link(scratch.path("theirs/open"), scratch.outside.join("twin")).unwrap();
    let before = state(&scratch.root);
    holds(&agent.fails("read-only", "copy_file", over("private", "shared")), "more people could read it");
    holds(&agent.fails("denied", "write_file", json!({"path": "theirs/open", "content": ""})), "hard links");
    assert_eq!(state(&scratch.root), before);
}

#[test]
#[ignore = "needs root, to mount a file"]
fn a_file_that_is_mounted_by_itself_is_rewritten_in_place_or_left_whole() {
    let scratch = Scratch::new();
    let disk = Mounted::small_disk(&scratch.folder("../disk"));
    scratch.put("../disk/settings.json", "{\"a\": 1}").put("settings.json", "").put("other", "");
    let _file = Mounted::by(
        &["mount", "--bind", disk.0.join("settings.json").to_str().unwrap()],
        &scratch.path("settings.json"),
    );
    let agent = scratch.binary(&[]);
    holds(
        &agent.ok("edit_file", json!({"path": "settings.json", "old_text": "1", "new_text": "22"})),
        IN_PLACE,
    );
    holds(
        &agent.fails("io", "write_file", json!({"path": "settings.json", "content": "x".repeat(200_000)})),
        "the disk is full",
    );
    holds(&agent.fails("io", "delete_file", json!({"path": "settings.json"})), "is a mount point");
    holds(&agent.fails("io", "move_file", over("other", "settings.json")), "Use copy_file");
    assert_eq!(scratch.text("../disk/settings.json"), "{\"a\": 22}");
    assert_eq!(state(&scratch.root).len(), 2);
}

#[test]
#[ignore = "needs root and bindfs"]
fn everything_works_where_a_removed_file_has_no_stat() {
    let scratch = Scratch::new();
    let _fuse = Mounted::by(
        &["bindfs", "-o", "hard_remove", scratch.folder("../real").to_str().unwrap()],
        &scratch.root,
    );
    let agent = scratch.binary(&["--quota", "1MB"]);
    agent.ok("write_file", json!({"path": "sub/a", "content": "one"}));
    agent.ok("edit_file", json!({"path": "sub/a", "old_text": "one", "new_text": "two"}));
    agent.ok("copy_file", over("sub", "copy"));
    agent.ok("copy_file", over("sub/a", "copy/a"));
    agent.ok("move_file", over("copy/a", "sub/a"));
    agent.ok("remove_dir", json!({"path": "copy"}));
    agent.ok("write_file", json!({"path": "b", "content": ""}));
    agent.ok("delete_file", json!({"path": "b"}));
    assert_eq!(
        contents(&scratch.path("../real")),
        [("sub".into(), "<dir>".into()), ("sub/a".into(), "two".into())].into()
    );
}

#[test]
#[ignore = "needs root, to mount an overlay"]
fn a_folder_of_a_containers_image_is_moved_or_the_real_cause_is_named() {
    let scratch = Scratch::new();
    let layers = Mounted::small_disk(&scratch.folder("../layers"));
    scratch
        .put("../layers/lower/plain/a", "a")
        .put("../layers/lower/linked/a", "a")
        .link("../layers/lower/linked/link", "a");
    let [upper, work] = ["upper", "work"].map(|name| scratch.folder(&format!("../layers/{name}")));
    let options = format!(
        "lowerdir={}/lower,upperdir={},workdir={},redirect_dir=off",
        layers.0.display(),
        upper.display(),
        work.display()
    );
    let _overlay = Mounted::by(&["mount", "-t", "overlay", "-o", &options, "overlay"], &scratch.root);
    let agent = scratch.binary(&[]);
    agent.ok("move_file", over("plain", "moved"));
    let before = state(&scratch.root);
    let error = agent.fails("not-regular-file", "move_file", over("linked", "other"));
    assert!(
        error.contains("overlayfs") && error.contains("linked/link") && !error.contains("another disk"),
        "{error}"
    );
    assert!(state(&scratch.root) == before && scratch.has("moved/a") && !scratch.has("plain"));
}

fn mount_exfat(scratch: &Scratch) -> Mounted {
    let image = scratch.put("../disk.img", vec![0; 16 << 20]).path("../disk.img");
    succeed(Command::new("mkfs.exfat").arg(&image));
    Mounted::by(&["mount", "-t", "exfat-fuse", "-o", "loop", image.to_str().unwrap()], &scratch.root)
}

#[test]
#[ignore = "needs root and exfat-fuse"]
fn the_start_knows_a_root_under_any_spelling() {
    let scratch = Scratch::new();
    let _disk = mount_exfat(&scratch);
    scratch.put("Project/rb.yaml", "quota: 1MiB").put("Project/sub/a", "").put("Project/Key.pem", "");
    scratch.put("Project/.git/HEAD", "").put("Project/sub/.git/HEAD", "").put("Project/sub/.gitignore", "A");
    let start =
        |flags: &[&str]| scratch.run(&[&["call", "list_dir", "--root", "root/Project"], flags].concat());
    for (flags, why) in [
        (["--config", "root/project/rb.yaml"], "where an agent could change it"),
        (["--audit", "root/PROJECT/audit.log"], "where an agent could change it"),
        (["--mount", "inner=root/project/sub:ro"], "one inside the other"),
    ] {
        let finished = start(&flags);
        assert!(finished.code == 2 && finished.stderr.contains(why), "{flags:?}: {finished:?}");
    }
    assert_eq!(start(&["--config", "root/project/rb.yaml", "--deny-write", "rb.yaml"]).code, 0);

    let agent = scratch.binary(&["--root", "root/Project"]);
    agent.fails("denied", "read_file", json!({"path": "KEY.PEM"}));
    holds(&agent.ok("glob", json!({"pattern": "a"})), "1 ignored (sub/a)");
}

#[test]
#[ignore = "needs root, to mount a folder"]
fn the_start_knows_a_root_under_a_bind_mount() {
    let scratch = Scratch::new();
    scratch.put("rb.yaml", "quota: 1MiB").put("../Root/rb.yaml", "quota: 1MiB");
    let _bound =
        Mounted::by(&["mount", "--bind", scratch.root.to_str().unwrap()], &scratch.folder("../twin"));
    let start = |config: &str| scratch.run(&["call", "list_dir", "--root", "root", "--config", config]).code;
    assert_eq!([start("twin/rb.yaml"), start("Root/rb.yaml")], [2, 0]);
}

#[test]
#[ignore = "needs root and exfat-fuse"]
fn on_a_disk_that_ignores_case_a_name_can_be_respelt() {
    let scratch = Scratch::new();
    let _disk = mount_exfat(&scratch);
    let agent = scratch
        .put("readme", "text")
        .put("docs/a", "a")
        .put("locked", "")
        .binary(&["--deny-write", "locked"]);
    agent.ok("move_file", json!({"source": "readme", "destination": "README"}));
    agent.ok("move_file", over("docs", "Docs"));
    agent.ok("write_file", json!({"path": "DOCS/b", "content": "b"}));
    agent.fails("read-only", "move_file", over("locked", "LOCKED"));
    agent.fails("already-exists", "move_file", json!({"source": "Docs/a", "destination": "Docs/B"}));
    assert_eq!(
        state(&scratch.root).into_keys().collect::<Vec<_>>(),
        ["Docs", "Docs/a", "Docs/b", "README", "locked"]
    );
    assert_eq!(scratch.text("README"), "text");

    let undone = agent.run(&["undo", "--since", "1h"]);
    assert_eq!(
        state(&scratch.root).into_keys().collect::<Vec<_>>(),
        ["docs", "docs/a", "locked", "readme"],
        "{undone:?}"
    );
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "needs a disk that tells letter cases apart")]
fn where_case_matters_two_spellings_stay_two_files() {
    let scratch = Scratch::new();
    let agent = scratch.put("readme", "one").put("README", "two").binary(&[]);
    agent.fails("already-exists", "move_file", json!({"source": "readme", "destination": "README"}));
    assert_eq!(state(&scratch.root).len(), 2);
}
