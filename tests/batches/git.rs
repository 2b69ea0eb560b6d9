//! What git and diff print for random changes to a tree gives that tree again.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use fastrand::Rng;

use crate::support::mounts::succeed;
use crate::support::{Scratch, contents};

type Tree = BTreeMap<String, String>;

const NAMES: [&str; 9] = ["a", "b", "src", "c d", "Zoë", "q\"t", "tab\t", "back\\slash", "-x"];
/// Few, so that hunks have equal places, and most of them look like a part of a patch.
const LINES: [&str; 14] = [
    "",
    "",
    " ",
    "}",
    "\tgo();",
    "    go();",
    "-- a/x",
    "++ b/x",
    "@@ -1 +1 @@",
    "- ",
    "```",
    "\\ x",
    "*** End Patch",
    "é€",
];

fn line(random: &mut Rng, line_ends: &[&str]) -> String {
    let text =
        if random.bool() { random.choice(LINES).unwrap().into() } else { format!("line {}", random.u8(..)) };
    text + random.choice(line_ends).unwrap()
}

/// With some lines of `old`, which may be empty, removed and others added.
fn edited(random: &mut Rng, old: &str, mixes_line_ends: bool) -> String {
    let own: &[&str] =
        if old.contains("\r\n") || (old.is_empty() && random.u8(..4) == 0) { &["\r\n"] } else { &["\n"] };
    let line_ends = if mixes_line_ends && random.u8(..5) == 0 { &["\n", "\r\n"] } else { own };
    let mut lines: Vec<_> = old.split_inclusive('\n').map(String::from).collect();
    for _ in 0..random.usize(..5) {
        let start = random.usize(..=lines.len());
        let end = lines.len().min(start + random.usize(..3));
        let most = if old.is_empty() { 15 } else { 4 };
        let added: Vec<_> = (0..random.usize(..most)).map(|_| line(random, line_ends)).collect();
        lines.splice(start..end, added);
    }
    let text = lines.concat();
    match random.u8(..12) {
        0 | 1 => text.trim_end_matches(['\r', '\n']).into(),
        2 if mixes_line_ends => format!("\u{FEFF}{}", text.replace('\u{FEFF}', "")),
        _ => text,
    }
}

/// Whatever is in the way goes, so files and folders take each other's places.
fn put(tree: &mut Tree, random: &mut Rng, text: String, changes_kinds: bool) {
    let mut names: Vec<_> = (0..random.usize(1..4)).map(|_| random.choice(NAMES).unwrap()).collect();
    if !changes_kinds {
        names.push(random.choice(["1.txt", "2 Zoë.txt"]).unwrap());
    }
    let path = names.join("/");
    tree.retain(|other, _| {
        !other.starts_with(&format!("{path}/")) && !path.starts_with(&format!("{other}/"))
    });
    tree.insert(path, text);
}

fn changed(old: &Tree, random: &mut Rng, is_for_git: bool, mixes_line_ends: bool) -> Tree {
    let mut tree = old.clone();
    for (path, text) in old {
        let new_text = if random.bool() { edited(random, text, mixes_line_ends) } else { text.clone() };
        match random.u8(..8) {
            0 => drop(tree.remove(path)),
            1 => put(&mut tree, random, new_text, is_for_git),
            2 => {
                tree.remove(path);
                put(&mut tree, random, new_text, is_for_git);
            }
            _ if tree.contains_key(path) => drop(tree.insert(path.clone(), new_text)),
            _ => {}
        }
    }
    for _ in 0..random.usize(1..6) {
        let text = edited(random, "", mixes_line_ends);
        put(&mut tree, random, text, is_for_git);
    }
    // To diff, an empty file is the same as none.
    tree.retain(|_, text| is_for_git || !text.is_empty());
    tree
}

fn write(tree: &Tree, folder: &Path) {
    let _ = std::fs::remove_dir_all(folder);
    std::fs::create_dir(folder).unwrap();
    for (path, text) in tree {
        std::fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
        std::fs::write(folder.join(path), text).unwrap();
    }
}

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("ROOTBOUND_SEEDS").map_or(60, |count| count.parse().unwrap())
}

#[test]
#[ignore = "needs git"]
fn git_diff_of_random_changes_gives_the_same_tree() {
    let mut all_patches = String::new();
    for seed in seeds() {
        let (scratch, mut random) = (Scratch::new(), Rng::with_seed(seed));
        let work = scratch.folder("../work");
        let git = |arguments: &[&str]| {
            let mut command = Command::new("git");
            command
                .env("GIT_DIR", scratch.path("../git"))
                .env("GIT_WORK_TREE", &work)
                .env("GIT_CONFIG_GLOBAL", "/dev/null");
            succeed(command.current_dir(&work).args(arguments))
        };
        git(&["init"]);
        let flags: &[&str] = random
            .choice([
                &["-M"][..],
                &["--no-renames"],
                &["-C", "--find-copies-harder"],
                &["-U0"],
                &["-U1", "--no-prefix"],
            ])
            .unwrap();
        let mut tree = Tree::new();
        for round in 0..4 {
            let old = git(&["write-tree"]);
            // Without context, a patch cannot tell a line end that differs on purpose.
            tree = changed(&tree, &mut random, true, flags != ["-U0"]);
            write(&tree, &work);
            git(&["add", "--all"]);
            let patch = git(&[&["diff", "--cached"], flags, &[old.trim()]].concat());
            let context = format!("seed {seed}, round {round}:\n{patch}");
            scratch.sandbox().apply_patch(&patch).unwrap_or_else(|error| panic!("{error}\n{context}"));
            assert_eq!(contents(&scratch.root), contents(&work), "{context}");
            all_patches += &patch;
        }
    }
    for kind in
        ["rename from", "copy from", "deleted file", "new file", "\\ No newline", "\r\n", "\"a/", "\u{FEFF}"]
    {
        assert!(all_patches.contains(kind), "no patch had {kind:?}");
    }
}

#[test]
#[ignore = "needs diff"]
fn so_does_diff_of_two_folders() {
    for seed in seeds() {
        let (scratch, mut random) = (Scratch::new(), Rng::with_seed(seed));
        let old = changed(&Tree::new(), &mut random, false, true);
        let mut new = changed(&old, &mut random, false, true);
        new.insert("always".into(), "new\n".into());
        write(&old, &scratch.root);
        write(&new, &scratch.path("../new"));
        let output =
            Command::new("diff").args(["-ruN", "root", "new"]).current_dir(&scratch.top).output().unwrap();
        let patch = String::from_utf8(output.stdout).unwrap();
        scratch
            .sandbox()
            .apply_patch(&patch)
            .unwrap_or_else(|error| panic!("{error}\nseed {seed}:\n{patch}"));
        assert_eq!(contents(&scratch.root), contents(&scratch.path("../new")), "seed {seed}:\n{patch}");
    }
}
