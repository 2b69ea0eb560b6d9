//! The errors that Apple's sources show macOS to give, injected on Linux.

use std::fs::File;
use std::os::unix::fs::MetadataExt;

use rootbound::{Code, Limits};
use rustix::fs::XattrFlags;

use crate::support::intercept::{Point, intercept_only};
use crate::support::world::World;
use crate::support::{Scratch, open};

const FLOCK: [(libc::c_long, &str); 1] = [(libc::SYS_flock, "flock")];
const LOCK_FILE: &str = ".rootbound-tmp-lock";

#[test]
#[ignore = "needs seccomp"]
fn where_no_folder_can_be_locked_the_lock_file_keeps_writers_apart() {
    for errno in [libc::EISDIR, libc::ENOTSUP] {
        let scratch = Scratch::new();
        let visit = |point: &Point| point.file().is_dir().then_some(errno);
        let sandbox = scratch.put("sub/file", "old").sandbox();
        intercept_only(&FLOCK, || sandbox.write("sub/file", "new"), visit).unwrap();
        assert!(scratch.has(LOCK_FILE) && !scratch.has(&format!("sub/{LOCK_FILE}")));

        let other_writer = File::open(scratch.path(LOCK_FILE)).unwrap();
        other_writer.lock().unwrap();
        let mut limits = Limits::default();
        limits.timeout = std::time::Duration::from_millis(200);
        let sandbox = open(scratch.grant().limits(limits));
        let refusal = intercept_only(&FLOCK, || sandbox.write("sub/file", "newer"), visit).unwrap_err();
        assert_eq!((refusal.code(), scratch.text("sub/file")), (Code::Limit, "new".into()));
    }
}

#[test]
#[ignore = "needs seccomp"]
fn threads_take_turns_though_the_lock_file_is_granted_to_each() {
    let scratch = Scratch::new();
    scratch.put("file", "end");
    let sandboxes = [(); 4].map(|()| scratch.sandbox());
    let work = || {
        std::thread::scope(|scope| {
            for sandbox in &sandboxes {
                scope.spawn(|| (0..25).for_each(|_| _ = sandbox.edit("file", "end", "+end").unwrap()));
            }
        });
    };
    intercept_only(&FLOCK, work, |point| Some(if point.file().is_dir() { libc::EISDIR } else { 0 }));
    assert_eq!(scratch.text("file"), "+".repeat(100) + "end");
}

#[test]
#[ignore = "needs seccomp"]
fn where_nothing_can_be_locked_nothing_is_written() {
    let scratch = Scratch::new();
    let sandbox = scratch.sandbox();
    let refusal = intercept_only(&FLOCK, || sandbox.write("file", ""), |_| Some(libc::ENOTSUP)).unwrap_err();
    assert!(refusal.message().contains("could not be locked") && !scratch.has("file"), "{refusal}");
}

#[test]
#[ignore = "needs seccomp"]
fn an_unsupported_sync_of_the_journal_or_the_history_falls_back_to_fsync() {
    let world = World::new();
    world.files.write("file", "old").unwrap();
    let mut calls = Vec::new();
    let visit = |point: &Point| {
        calls.push((point.name, point.file()));
        (point.name == "fdatasync").then_some(libc::ENOTSUP)
    };
    let syncs = [(libc::SYS_fsync, "fsync"), (libc::SYS_fdatasync, "fdatasync")];
    intercept_only(&syncs, || world.files.write("file", "new"), visit).unwrap();
    for ending in ["-journal", "history.sqlite-wal"] {
        let of_file = calls.iter().filter(|(_, file)| file.to_str().unwrap().ends_with(ending));
        assert_eq!(of_file.map(|(name, _)| *name).collect::<Vec<_>>(), ["fdatasync", "fsync"], "{calls:?}");
    }
}

#[test]
#[ignore = "needs seccomp"]
fn only_an_attribute_of_the_system_may_be_left_behind() {
    let names = [("com.apple.provenance", true), ("com.apple.macl", true), ("com.apple.quarantine", false)];
    for (name, is_of_the_system) in names {
        for errno in [libc::EPERM, libc::EACCES, libc::ENOTSUP] {
            let scratch = Scratch::new();
            let (path, name) = (scratch.put("file", "old").path("file"), format!("user.{name}"));
            rustix::fs::setxattr(&path, &name, b"1", XattrFlags::empty()).unwrap();
            let (sandbox, inode) = (scratch.sandbox(), path.metadata().unwrap().ino());
            let setting = [(libc::SYS_fsetxattr, "fsetxattr")];
            intercept_only(&setting, || sandbox.write("file", "new"), |_| Some(errno)).unwrap();
            // To keep any other, the file is rewritten in place.
            let is_replaced = path.metadata().unwrap().ino() != inode;
            let is_lost = rustix::fs::getxattr(&path, &name, &mut [0; 1]).is_err();
            assert_eq!(
                (scratch.text("file"), is_replaced, is_lost),
                ("new".into(), is_of_the_system, is_of_the_system)
            );
        }
    }
}
