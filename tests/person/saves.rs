//! Saves, appends and cancellations in the middle of a call.

use std::fs::File;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Waker};
use std::time::Duration;

use rootbound::Code;
use serde_json::json;

use crate::support::intercept::intercept;
use crate::support::world::{World, assert_same};
use crate::support::{Agent, Scratch, contents, holds, open};

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux, to see that a file is open")]
fn edits_beside_a_program_that_appends_lose_none_of_its_lines() {
    let world = World::new();
    let path = world.scratch.put("log", "count 0;\n").path("log");
    let is_done = AtomicBool::new(false);
    let appended = std::thread::scope(|scope| {
        let appender = scope.spawn(|| {
            let lines = (0..)
                .take_while(|_| !is_done.load(Ordering::Relaxed))
                .map(|number| format!("line {number}\n"));
            let append = |line: &String| {
                File::options().append(true).open(&path).unwrap().write_all(line.as_bytes()).unwrap();
                std::thread::sleep(Duration::from_millis(20));
            };
            lines.inspect(append).collect::<String>()
        });
        let mut count = 0;
        while count < 300 {
            match world.files.edit("log", &format!("count {count};"), &format!("count {};", count + 1)) {
                Ok(_) => count += 1,
                Err(error) if error.code() == Code::Changed => {}
                Err(_) => break,
            }
        }
        is_done.store(true, Ordering::Relaxed);
        appender.join().unwrap()
    });
    assert_eq!(world.scratch.text("log"), format!("count 300;\n{appended}"));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs Linux, to see that a file is open")]
fn a_file_that_a_program_keeps_open_is_appended_to_but_not_replaced() {
    let scratch = Scratch::new();
    let mut held = File::options().append(true).open(scratch.put("log", "old\n").path("log")).unwrap();
    let agent = scratch.sandbox();
    let edit = json!({"path": "log", "old_text": "old", "new_text": "new"});
    holds(&agent.fails(Code::Changed, "edit_file", edit.clone()), "keeps \"log\" open for writing");
    agent.append("log", "agent\n").unwrap();
    held.write_all(b"program\n").unwrap();
    drop(held);
    agent.ok("edit_file", edit);
    assert_eq!(scratch.text("log"), "new\nagent\nprogram\n");
}

#[test]
#[ignore = "needs seccomp"]
fn a_save_amid_many_files_stops_them_all_and_one_amid_the_rollback_stays() {
    let scratch = Scratch::new();
    (0..100).for_each(|number| _ = scratch.put(&format!("{number:02}"), "old"));
    let (agent, mut expected) = (scratch.sandbox(), contents(&scratch.root));
    agent.stat(".").unwrap();
    let mut replace_while_saving = |saves: &[(usize, &str)]| {
        let mut exchanges = 0;
        let visit = |point: &crate::support::intercept::Point| {
            exchanges += usize::from(point.is_exchange);
            for (_, path) in saves.iter().filter(|(at, _)| *at == exchanges && point.is_exchange) {
                scratch.put(path, "old, and saved");
                expected.insert((*path).into(), "old, and saved".into());
            }
            None
        };
        let error = intercept(|| agent.replace_text(".", "old$", "new").unwrap_err(), visit);
        assert_eq!((error.code(), &contents(&scratch.root)), (Code::Changed, &expected));
        error.message().to_owned()
    };
    holds(&replace_while_saving(&[(10, "90")]), "Nothing was changed, because 90");
    let message = replace_while_saving(&[(10, "50"), (55, "05")]);
    holds(&message, "taken back, except for \"05\": someone else's save stays");
    assert!(!message.contains("Nothing was changed"), "{message}");
}

#[test]
#[ignore = "needs seccomp"]
fn a_file_that_is_made_in_a_folder_after_it_was_set_aside_stays() {
    let world = World::new();
    let folder = File::open(world.scratch.put("tree/a", "a").path("tree")).unwrap();
    world.files.write("earlier", "").unwrap();
    let mut expected = contents(&world.scratch.root);
    // The history's sync comes once it has copied the tree.
    let error = intercept(
        || world.files.delete_tree("tree").unwrap_err(),
        |point| {
            if point.name == "fdatasync" && !world.scratch.has("tree") {
                let flags = rustix::fs::OFlags::CREATE | rustix::fs::OFlags::WRONLY;
                rustix::fs::openat(&folder, "late", flags, rustix::fs::Mode::RUSR).unwrap();
            }
            None
        },
    );
    expected.insert("tree/late".into(), String::new());
    assert_eq!(
        (error.code(), contents(&world.scratch.root), world.log().len()),
        (Code::Changed, expected, 1)
    );
}

#[test]
#[ignore = "needs seccomp"]
fn a_deletion_that_is_cancelled_at_any_point_takes_all_or_nothing() {
    let (mut whole, mut none) = (0, 0);
    for has_history in [false, true] {
        for cancel_at in 0.. {
            let world = World::new();
            (0..6).for_each(|number| _ = world.scratch.put(&format!("tree/{number}"), vec![number; 200_000]));
            let agent = open(if has_history { world.grant() } else { world.scratch.grant() });
            let before = world.snapshot();
            agent.stat(".").unwrap();
            // The sandbox that a future hands out is cancelled when that future is dropped.
            let (sender, receiver) = std::sync::mpsc::channel();
            let (_unblocked, blocker) = std::sync::mpsc::channel::<()>();
            let mut future = Box::pin(
                agent.unblock(move |cancellable| (sender.send(cancellable.clone()), blocker.recv())),
            );
            assert!(future.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
            let (cancellable, mut future) = (receiver.recv().unwrap(), Some(future));
            let deleted = intercept(
                || cancellable.delete_tree("tree"),
                |point| future.take_if(|_| point.number == cancel_at).and(None),
            );
            if let Err(error) = deleted {
                holds(error.message(), "the call was cancelled.");
                assert_same(&world.snapshot(), &before, &format!("point {cancel_at}"));
                assert!(world.log().is_empty());
                none += 1;
            } else if future.is_none() {
                assert!(world.snapshot().is_empty());
                whole += 1;
            } else {
                break;
            }
        }
    }
    assert!(whole > 2 && none > 20, "{whole}, {none}");
}
