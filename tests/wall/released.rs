//! The component of the first release, which users may have composed into their own, on today's wall.

use rootbound::{Code, Runtime};

use crate::support::{RELEASED, Scratch, cache, state};

#[test]
fn it_still_runs_and_gets_the_new_protections() {
    let scratch = Scratch::new();
    scratch.put("tree/sub/run.sh", "old").chmod("tree/sub/run.sh", 0o750).chmod("tree/sub", 0o710);
    scratch.put("key", "key").chmod("key", 0o600).put("public", "").put("locked", "kept");
    let runtime = Runtime::builder().component(RELEASED).cache(Some(cache())).build().unwrap();
    let sandbox = runtime.sandbox(scratch.grant().deny_write("locked")).unwrap();

    sandbox.edit("tree/sub/run.sh", "old", "new").unwrap();
    sandbox.copy_file("tree", "new/copy").unwrap();
    sandbox.call("copy_file", r#"{"source": "key", "destination": "public", "overwrite": true}"#).unwrap();
    assert_eq!(
        ["new/copy/sub", "new/copy/sub/run.sh", "public"].map(|path| scratch.mode(path)),
        [0o710, 0o750, 0o600]
    );
    assert_eq!(sandbox.grep(".", "new").unwrap().len(), 2);

    assert!(sandbox.delete_tree("tree").unwrap_err().message().contains("does not export `batch`"));

    let before = state(&scratch.root);
    assert_eq!(sandbox.write("locked", "").unwrap_err().code(), Code::ReadOnly);
    assert_eq!(sandbox.move_file("tree", ".Rootbound-tmp-x/tree").unwrap_err().code(), Code::Denied);
    assert_eq!(state(&scratch.root), before);
}
