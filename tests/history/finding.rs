//! A history belongs to its folder, and the commands find it without flags.

use serde_json::{Value, json};

use crate::support::{Finished, Scratch, finish, holds};

fn run_in(scratch: &Scratch, folder: &str, arguments: &[&str]) -> Finished {
    finish(scratch.command(arguments).current_dir(scratch.path(folder)), "")
}

fn with_a_deletion() -> Scratch {
    let scratch = Scratch::new();
    scratch.put("notes", "mine").put("sub/deep/other", "");
    scratch.binary(&[]).ok("delete_file", json!({"path": "notes"}));
    scratch
}

#[test]
fn it_is_found_from_a_subfolder_by_a_folders_name_and_after_a_rename() {
    let scratch = with_a_deletion();
    holds(&run_in(&scratch, "sub/deep", &["log"]).stdout, "removed  notes");
    holds(&scratch.run(&["log", "root/sub"]).stdout, "removed  notes");
    holds(&scratch.run(&["log", "--root", "root/sub"]).stderr, "root has the history");
    holds(&scratch.run(&["log"]).stderr, "no folder from here up has a history");

    std::fs::rename(&scratch.root, scratch.path("../renamed")).unwrap();
    assert_eq!(run_in(&scratch, "../renamed/sub", &["undo"]).code, 0);
    assert_eq!(scratch.text("../renamed/notes"), "mine");
}

#[test]
fn the_default_root_is_meant_if_it_was_changed_last() {
    let scratch = with_a_deletion();
    run_in(&scratch, "sub", &["call", "make_dir", r#"{"path": "new"}"#]);
    holds(&run_in(&scratch, "sub", &["undo"]).stdout, "removed  new/");
}

#[test]
fn a_later_change_through_an_inner_root_is_pointed_to() {
    let scratch = with_a_deletion();
    scratch.binary(&["--root", "root/sub"]).ok("write_file", json!({"path": "inner", "content": ""}));
    let refused = run_in(&scratch, ".", &["undo"]);
    holds(&refused.stderr, &format!("through the root {}", scratch.path("sub").display()));
    assert_eq!((refused.code, scratch.has("notes")), (1, false));
    holds(&run_in(&scratch, ".", &["log"]).stderr, "through the root");
    assert_eq!(
        [["undo", "sub"], ["undo", "."]].map(|arguments| run_in(&scratch, ".", &arguments).code),
        [0, 0]
    );
    assert_eq!((scratch.has("sub/inner"), scratch.has("notes")), (false, true));
}

#[test]
fn a_new_folder_at_an_old_path_gets_nothing_unless_it_is_forced() {
    let scratch = with_a_deletion();
    std::fs::rename(&scratch.root, scratch.path("../old")).unwrap();
    scratch.folder("../root");
    for command in ["log", "diff", "undo"] {
        let refused = run_in(&scratch, ".", &[command]);
        holds(&refused.stderr, "as after a restore from a backup, add --force");
        assert_eq!((refused.code, &*refused.stdout, scratch.has("notes")), (1, "", false));
    }
    holds(&scratch.run(&["log", "old"]).stdout, "removed  notes");
    assert_eq!((run_in(&scratch, ".", &["undo", "--force"]).code, scratch.text("notes")), (0, "mine".into()));

    scratch.binary(&[]).ok("make_dir", json!({"path": "fresh"}));
    assert_eq!(scratch.run(&["log", "root", "--json"]).stdout.lines().count(), 1);
}

#[test]
fn a_plain_path_starts_in_the_working_folder() {
    let scratch = Scratch::new();
    let patch = ["README.md", "sub/README.md", "sub/[id].tsx", "sub/keep.c"]
        .map(|path| format!("*** Add File: {path}\n+new\n"));
    scratch.folder("sub");
    scratch.binary(&[]).ok("apply_patch", json!({"patch": patch.concat()}));
    let absolute = scratch.path("README.md");
    for (folder, paths, expected) in [
        (".", &["README.md"][..], "README.md"),
        (".", &["./sub/", "!sub/keep.c"], "sub/README.md sub/[id].tsx"),
        (".", &["*", "!sub"], "README.md"),
        (".", &["!README.md"], "sub/[id].tsx sub/keep.c"),
        (".", &["*.md"], "README.md sub/README.md"),
        ("sub", &["README.md", "[id].tsx"], "sub/README.md sub/[id].tsx"),
        ("sub", &["../README.md"], "README.md"),
        ("sub", &[absolute.to_str().unwrap()], "README.md"),
    ] {
        let flags = paths.iter().flat_map(|path| ["--path", path]);
        let arguments: Vec<_> = ["undo", "--dry-run", "--json"].into_iter().chain(flags).collect();
        let undone: Value = serde_json::from_str(&run_in(&scratch, folder, &arguments).stdout).unwrap();
        let mut found: Vec<_> =
            undone["changes"].as_array().unwrap().iter().map(|it| it["path"].as_str().unwrap()).collect();
        found.sort();
        assert_eq!(found.join(" "), expected, "{paths:?} in {folder}");
    }
}

#[test]
fn every_history_is_listed_and_can_be_forgotten() {
    let scratch = with_a_deletion();
    scratch.binary(&["--root", "gone"]).ok("make_dir", json!({"path": "new"}));
    std::fs::remove_dir_all(scratch.path("../gone")).unwrap();
    let listed = scratch.run(&["history"]).stdout;
    holds(&listed, &format!("KiB  {0}/gone  [moved or gone]\n", scratch.top.display()));
    assert!(listed.ends_with(&format!("KiB  {}\n", scratch.root.display())), "{listed}");

    let running = crate::support::open(scratch.grant().history(crate::support::world::history(&scratch)));
    running.write("notes", "private words").unwrap();
    assert_eq!(["gone", "root", "root"].map(|dir| scratch.run(&["history", "forget", dir]).code), [0, 0, 1]);
    assert_eq!(scratch.run(&["history", "--json"]).stdout, "");
    assert_eq!(crate::support::state(scratch.state_home.path()).len(), 2);
    running.write("notes", "later").unwrap();
    assert_eq!((scratch.run(&["undo", "root"]).code, scratch.text("notes")), (0, "private words".into()));
}
