//! What a file keeps on macOS, set and read by the system's own programs.

use std::os::macos::fs::MetadataExt;
use std::process::Command;

use rootbound::Selection;
use rustix::fs::XattrFlags;

use crate::support::mounts::succeed;
use crate::support::world::World;
use crate::support::{Scratch, contents};

fn run(scratch: &Scratch, command: &[&str], path: &str) -> String {
    succeed(Command::new(command[0]).args(&command[1..]).arg(scratch.path(path)))
}

fn access_list(scratch: &Scratch, path: &str) -> Vec<String> {
    run(scratch, &["/bin/ls", "-led"], path).lines().skip(1).map(String::from).collect()
}

fn inode(scratch: &Scratch) -> u64 {
    scratch.path("file").metadata().unwrap().st_ino()
}

#[test]
fn the_access_list_flags_and_large_attributes_outlast_a_replacement_and_an_undo() {
    let world = World::new();
    let (scratch, path) = (&world.scratch, world.scratch.put("file", "old").path("file"));
    let large: Vec<_> = (0..300_000).map(|at| (at % 251) as u8).collect();
    let names = ["com.example.large", "com.apple.ResourceFork"];
    for name in names {
        rustix::fs::setxattr(&path, name, &large, XattrFlags::empty()).unwrap();
    }
    run(scratch, &["/usr/bin/chflags", "hidden,nodump"], "file");
    run(scratch, &["/bin/chmod", "+a", "nobody deny read"], "file");
    run(scratch, &["/bin/chmod", "+a", "daemon allow write"], "file");
    let (list, old_inode) = (access_list(scratch, "file"), inode(scratch));
    assert_eq!(list.len(), 2);
    let check = |text: &str| {
        assert_eq!((scratch.text("file"), access_list(scratch, "file")), (text.into(), list.clone()));
        let flags = libc::UF_HIDDEN | libc::UF_NODUMP;
        assert_eq!(path.metadata().unwrap().st_flags() & flags, flags);
        for name in names {
            let mut value = vec![0; large.len() + 1];
            let length = rustix::fs::getxattr(&path, name, &mut value[..]).unwrap();
            assert!(value[..length] == large, "{name} has {length} bytes");
        }
    };
    world.files.write("file", "new").unwrap();
    assert_ne!(inode(scratch), old_inode);
    check("new");
    world.files.call("delete_file", r#"{"path": "file"}"#).unwrap();
    world.undo(Selection::new());
    check("new");
}

#[test]
fn a_replaced_file_inherits_no_entry_that_it_did_not_have() {
    let scratch = Scratch::new();
    scratch.put("file", "old");
    run(&scratch, &["/bin/chmod", "+a", "nobody allow read,file_inherit"], ".");
    let sandbox = scratch.sandbox();
    sandbox.write("file", "new").unwrap();
    sandbox.write("made", "new").unwrap();
    assert_eq!([access_list(&scratch, "file").len(), access_list(&scratch, "made").len()], [0, 1]);
}

#[test]
fn a_file_that_may_not_be_deleted_is_rewritten_in_place() {
    let scratch = Scratch::new();
    run(scratch.put("file", "old"), &["/bin/chmod", "+a", "everyone deny delete"], "file");
    let before = (inode(&scratch), access_list(&scratch, "file"));
    scratch.sandbox().write("file", "new").unwrap();
    assert_eq!((inode(&scratch), access_list(&scratch, "file")), before);
    assert_eq!(contents(&scratch.root), [("file".into(), "new".into())].into());
    run(&scratch, &["/bin/chmod", "-N"], "file");
}
