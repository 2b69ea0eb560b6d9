//! The second wall around the server.

use serde_json::json;

use super::server::{Server, TOKENS, add_token, write};
use crate::support::{Scratch, holds};

#[test]
#[ignore = "needs a kernel with Landlock"]
fn the_server_does_its_work_and_can_open_nothing_else() {
    let scratch = Scratch::new();
    let token = add_token(&scratch, "alice");
    scratch.put("../keys/tokens.json", scratch.bytes(TOKENS));
    let flags = "--http 127.0.0.1:0 --root root/{tenant} --tokens keys/tokens.json --audit audit --history past/{tenant}";
    let server = Server::with_flags(&scratch, flags).unwrap();
    holds(&server.log(), r#""landlock":"active""#);
    let alice = server.client().bearing(&token);
    alice.ok("write_file", write("folder/file", "text"));
    alice.ok("move_file", json!({"source": "folder/file", "destination": "file"}));
    holds(&scratch.text("../audit"), "move_file");
    let undo = ["undo", "--root", "root/{tenant}", "--history", "past/{tenant}", "--tenant", "alice"];
    assert_eq!(scratch.run(&undo).code, 0);
    assert_eq!(scratch.text("alice/folder/file"), "text");

    for thread in std::fs::read_dir(format!("/proc/{}/task", server.id())).unwrap() {
        // A thread may have ended meanwhile.
        let Ok(status) = std::fs::read_to_string(thread.unwrap().path().join("status")) else { continue };
        holds(&status, "NoNewPrivs:\t1");
        holds(&status, "Seccomp:\t2");
    }
    // The same tokens, but where the server was not to look.
    std::fs::remove_file(scratch.path("../keys/tokens.json")).unwrap();
    scratch.link("../keys/tokens.json", scratch.path(TOKENS));
    assert_eq!(alice.ping().status, 503);
    holds(&server.log(), "Permission denied");
}
