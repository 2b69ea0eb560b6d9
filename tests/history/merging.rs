//! An undo keeps later changes to the same text.

use std::process::Command;

use fastrand::Rng;
use rootbound::{HistoryError, Selection, UndoOptions};

use crate::support::holds;
use crate::support::world::World;

fn numbered(lines: usize) -> String {
    (1..=lines).map(|number| format!("line {number} é\n")).collect()
}

/// What an undo makes of `now`, after a call has made `after` of `before`.
fn take_back(world: &World, before: &[u8], after: &[u8], now: &[u8]) -> Result<Vec<u8>, HistoryError> {
    world.scratch.put("file", before);
    world.files.write("file", after).unwrap();
    world.scratch.put("file", now);
    let undone = world.files.undo(&Selection::new(), UndoOptions::new());
    assert!(undone.is_ok() || world.scratch.bytes("file") == now);
    undone.map(|_| world.scratch.bytes("file"))
}

#[test]
fn one_edit_goes_and_the_agents_and_a_persons_later_ones_stay() {
    let world = World::new();
    world.scratch.put("file", numbered(100));
    world.files.edit("file", "line 10 ", "LINE 10 ").unwrap();
    let first = world.newest().unwrap();
    world.files.edit("file", "line 90 ", "LINE 90 ").unwrap();
    world.scratch.put("file", world.scratch.text("file") + "mine\n").chmod("file", 0o750);
    let last = world.snapshot();

    let undone = world.undo(Selection::entry(&first));
    assert_eq!(world.scratch.text("file"), numbered(100).replace("line 90 ", "LINE 90 ") + "mine\n");
    assert_eq!(world.log().iter().map(|entry| entry.is_undone).collect::<Vec<_>>(), [false, false, true]);
    world.redo(undone);
    assert_eq!(world.snapshot(), last);
    world.undo(Selection::since_entry(first));
    assert_eq!((world.scratch.text("file"), world.scratch.mode("file")), (numbered(100) + "mine\n", 0o750));
}

#[test]
fn the_file_keeps_its_encoding_and_line_ends() {
    let forms: [fn(&str) -> Vec<u8>; 7] = [
        |text| text.into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{FEFF}{text}").into(),
        |text| text.chars().map(|character| character as u8).collect(),
        |text| {
            format!("\u{FEFF}{text}")
                .replace('\n', "\r\n")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    let (world, before) = (World::new(), numbered(9));
    let (after, expected) = (before.replace("line 2 é", "two"), before.replace("line 8", "eight"));
    let now = after.replace("line 8", "eight");
    for (one, other) in forms.iter().flat_map(|one| forms.iter().map(move |other| (one, other))) {
        // The person has converted it, or the call did.
        assert_eq!(take_back(&world, &one(&before), &one(&after), &other(&now)).unwrap(), other(&expected));
        assert_eq!(take_back(&world, &one(&before), &other(&after), &other(&now)).unwrap(), one(&expected));
    }
    assert_eq!(take_back(&world, b"a\r\nb\nc\n", b"A\r\nb\nc\n", b"A\r\nb\nC").unwrap(), b"a\r\nb\nC");
    take_back(&world, b"a\n\0\nc\n", b"A\n\0\nc\n", b"A\n\0\nC\n").unwrap_err();
}

#[test]
fn an_overlap_shows_both_sides_and_force_takes_the_later_calls_back() {
    let world = World::new();
    world.scratch.put("file", numbered(5));
    world.files.edit("file", "line 3", "third").unwrap();
    let first = Selection::entry(world.newest().unwrap());
    world.files.edit("file", "third", "3rd\x1b").unwrap();
    let second = world.newest().unwrap();
    let sides =
        "at line 3, it now has:\n      \"3rd\\u{1b} é\"\n    and the undo would put:\n      \"line 3 é\"";
    holds(
        &world.refused(first).to_string(),
        &format!("\"file\" has been changed (by {second})\n    {sides}"),
    );

    let forced = world.scratch.binary(&[]).run(&["undo", &world.log()[1].id, "--force"]).stdout;
    holds(&forced, &format!("what these later calls did there: {second}."));
    assert_eq!(world.scratch.text("file"), numbered(5));
    assert_eq!(world.log().iter().map(|entry| entry.is_undone).collect::<Vec<_>>(), [false, true, true]);
}

#[test]
fn an_append_is_taken_out_from_between_later_lines() {
    for (now, expected) in [
        ("a\nb\nadded\nlater\n", Some("a\nb\nlater\n")),
        ("title\na\nb\nadded\n", Some("title\na\nb\n")),
        ("A\nb\nadded\nlater\n", None),
        ("title\na\nb\nadded\nlater\nadded\n", None),
        ("a\nb\nchanged\nadded\n", None),
    ] {
        let world = World::new();
        world.scratch.put("log", "a\nb\n");
        world.files.append("log", "added\n").unwrap();
        world.scratch.put("log", now);
        holds(
            str::from_utf8(&world.files.diff(&Selection::new()).unwrap().next().unwrap().patch).unwrap(),
            " b\n+added\n",
        );
        let is_undone = world.files.undo(&Selection::new(), UndoOptions::new()).is_ok();
        assert_eq!((is_undone, &*world.scratch.text("log")), (expected.is_some(), expected.unwrap_or(now)));
        if !is_undone {
            world.files.undo(&Selection::new(), UndoOptions::new().force(true)).unwrap();
            assert_eq!(world.scratch.text("log"), "a\nb\n");
        }
    }
}

#[test]
fn a_file_is_followed_through_later_moves_and_a_move_through_later_edits() {
    let world = World::new();
    world.scratch.put("old/a", "one\n").put("old/gone", "");
    world.files.edit("old/a", "one", "1").unwrap();
    world.files.delete_file("old/gone").unwrap();
    world.files.move_file("old/a", "old/b").unwrap();
    world.files.move_file("old", "new").unwrap();
    let ids: Vec<_> = world.log().into_iter().map(|entry| entry.id).collect();
    world.undo(Selection::new().entries(&ids[2..]));
    assert_eq!((world.scratch.text("new/b"), world.scratch.has("new/gone")), ("one\n".into(), true));

    world.scratch.put("new/b", "mine");
    world.undo(Selection::entry(&ids[1]));
    assert_eq!(world.scratch.text("new/a"), "mine");
    world.files.write("new/made", "").unwrap();
    let made = world.newest().unwrap();
    world.undo(Selection::entry(&ids[0]));
    world.undo(Selection::entry(made));
    assert_eq!(world.snapshot().into_keys().collect::<Vec<_>>(), ["old", "old/a", "old/gone"]);
}

#[test]
fn what_was_restored_by_hand_blocks_nothing_and_nor_does_a_pipe() {
    let world = World::new();
    world.scratch.put("a", "old a").put("b", "old b").put("tree/file", "kept").pipe("tree/pipe");
    for path in ["a", "b", "new"] {
        world.files.write(path, "by the agent").unwrap();
    }
    world.files.delete_tree("tree").unwrap();
    std::fs::remove_file(world.scratch.put("a", "old a").path("new")).unwrap();
    let undone = world.undo(Selection::since(std::time::UNIX_EPOCH));
    assert_eq!(["a", "b", "tree/file"].map(|path| world.scratch.text(path)), ["old a", "old b", "kept"]);
    assert_eq!(undone.warnings, ["\"tree/pipe\" was a pipe, socket or device, which is not made again"]);
    assert!(world.log()[1..].iter().all(|entry| entry.is_undone));
}

#[test]
fn a_call_stands_again_if_force_overrides_its_undo() {
    let world = World::new();
    world.scratch.put("file", numbered(100));
    let ids = ["line 10 ", "line 90 "].map(|line| {
        world.files.edit("file", line, &line.to_uppercase()).map(|_| world.newest().unwrap()).unwrap()
    });
    world.undo(Selection::entry(&ids[0]));
    world.scratch.put("file", world.scratch.text("file").replace("LINE 90", "mine"));
    world.files.undo(&Selection::entry(&ids[1]), UndoOptions::new().force(true)).unwrap();
    assert_eq!(world.undo_last().entries, ids[..1]);
    assert_eq!(world.scratch.text("file"), numbered(100));
}

#[test]
fn a_move_is_not_undone_with_another_file_of_the_same_name() {
    for name in ["a", "b"] {
        let world = World::new();
        let time = std::time::UNIX_EPOCH;
        std::fs::File::open(world.scratch.put("a", "first").path("a")).unwrap().set_modified(time).unwrap();
        world.files.move_file("a", "b").unwrap();
        let moved = Selection::entry(world.newest().unwrap());
        world.files.delete_file("b").unwrap();
        world.files.write(name, "other").unwrap();
        assert!(matches!(world.refused(moved), HistoryError::Conflict(_)));
    }
}

/// A text like source code, in which some lines come again and again.
fn edited(random: &mut Rng, lines: &[String], edits: usize) -> Vec<String> {
    let mut lines = lines.to_vec();
    for _ in 0..edits {
        let at = random.usize(..=lines.len());
        let (removed, added) = (random.usize(..4).min(lines.len() - at), random.usize(..4));
        let line = |_| match random.u8(..5) {
            0 => random.choice(["\n", "}\n"]).unwrap().to_owned(),
            _ => format!("statement {}\n", random.u32(..)),
        };
        lines.splice(at..at + removed, (0..added).map(line).collect::<Vec<_>>());
    }
    lines
}

#[test]
fn seeded_merges_agree_with_git() {
    let (world, mut agreed, mut conflicts) = (World::new(), 0, 0);
    for seed in 0..std::env::var("ROOTBOUND_SEEDS").map_or(300, |count| 100 * count.parse::<u64>().unwrap()) {
        let mut random = Rng::with_seed(seed);
        let before = edited(&mut random, &[], 150);
        let after = edited(&mut random, &before, 3);
        let [now, after, before] =
            [edited(&mut random, &after, 3), after, before].map(|lines| lines.concat());
        world.scratch.put("../now", &now).put("../after", &after).put("../before", &before);
        let arguments = ["merge-file", "--stdout", "now", "after", "before"];
        let git = Command::new("git").args(arguments).current_dir(&world.scratch.top).output().unwrap();
        let ours = take_back(&world, before.as_bytes(), after.as_bytes(), now.as_bytes());
        if git.status.success() {
            let ours = ours.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            assert_eq!(str::from_utf8(&ours), str::from_utf8(&git.stdout), "seed {seed}");
            agreed += 1;
        } else {
            conflicts += usize::from(ours.is_err());
        }
    }
    println!("{agreed} agreed, {conflicts} conflicts");
    assert!(agreed > 100 && conflicts > 20, "{agreed}, {conflicts}");
}
