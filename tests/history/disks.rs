//! Full disks and second disks. All of this needs root.

use std::io::Write;

use rootbound::{Grant, History, Selection, UndoOptions};

use crate::support::mounts::Mounted;
use crate::support::world::{World, assert_same, log, snapshot};
use crate::support::{Scratch, holds, open};

fn disk(scratch: &Scratch) -> Mounted {
    Mounted::by(&["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs"], &scratch.folder("../disk"))
}

fn leave_free(disk: &Mounted, bytes: u64) {
    let mut filler = std::fs::File::create(disk.0.join("filler")).unwrap();
    while filler.write_all(&[0; 4096]).is_ok() {}
    filler.set_len(filler.metadata().unwrap().len().saturating_sub(bytes)).unwrap();
}

fn free(disk: &Mounted) {
    // Another test's child may have it open until its exec, so removing it would not do.
    std::fs::write(disk.0.join("filler"), "").unwrap();
}

#[test]
#[ignore = "needs root, to mount a small disk"]
fn an_undo_on_a_full_disk_does_all_or_nothing() {
    for shares_disk in [false, true] {
        let (mut done, mut failed) = (0, 0);
        for room in (0..900).step_by(8) {
            let scratch = Scratch::new();
            let disk = disk(&scratch);
            scratch
                .put("../disk/root/a", "a".repeat(50_000))
                .put("../disk/root/b", "b".repeat(140_000))
                .put("../disk/root/log", "old");
            let root = disk.0.join("root");
            let history = if shares_disk { disk.0.join("history") } else { scratch.path("../history") };
            let files = open(Grant::new().root(&root).history(History::new(history)));
            let before = snapshot(&root);
            files.delete_file("b").unwrap();
            files.write("a", "short").unwrap();
            files.append("log", " and new").unwrap();
            files.write("new/file", "n".repeat(20_000)).unwrap();
            let (after, all) = (snapshot(&root), Selection::since(std::time::UNIX_EPOCH));

            leave_free(&disk, room << 10);
            let outcome = files.undo(&all, UndoOptions::new());
            let context = format!("with {room} KiB, shared: {shares_disk}: {outcome:?}");
            assert_same(&snapshot(&root), if outcome.is_ok() { &before } else { &after }, &context);
            free(&disk);
            if let Err(error) = outcome {
                holds(&error.to_string(), "Nothing was changed");
                assert!(
                    ["is full", "No space", "no room"].iter().any(|cause| error.to_string().contains(cause)),
                    "{error}"
                );
                files.undo(&all, UndoOptions::new()).unwrap();
                assert_same(&snapshot(&root), &before, &context);
                failed += 1;
            } else {
                done += 1;
            }
        }
        assert!(done > 0 && failed > 0, "{done}, {failed}");
    }
}

#[test]
#[ignore = "needs root, to mount a second disk"]
fn a_move_to_another_disk_is_one_entry() {
    let world = World::new();
    let disk = disk(&world.scratch);
    world.scratch.put("tree/sub/run.sh", "run").chmod("tree/sub/run.sh", 0o750).folder("tree/empty");
    let (files, before) = (open(world.grant().mount("disk", &disk.0)), snapshot(&world.scratch.top));
    files.move_file("tree", "disk/tree").unwrap();
    assert_eq!(log(&files, &Selection::new()).len(), 1);
    files.undo(&Selection::new(), UndoOptions::new()).unwrap();
    assert_same(&snapshot(&world.scratch.top), &before, "after the undo");
}
