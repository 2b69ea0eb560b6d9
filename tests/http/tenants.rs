//! The token decides the root, and nothing else does.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::server::{Server, TOKENS, write};
use crate::support::{CANARY, Scratch, holds};

#[test]
fn a_root_is_made_on_first_use() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({"root": scratch.path("{tenant}/files")}));
    let alice = server.tenant(&scratch, "alice");
    assert!(!scratch.has("alice"));
    alice.ok("write_file", write("a.txt", "hers"));
    assert_eq!(scratch.text("alice/files/a.txt"), "hers");
}

#[test]
fn no_argument_or_cursor_names_another_tenants_file() {
    let scratch = Scratch::new();
    scratch.put("al/secret", CANARY.repeat(9)).put("alice/secret", CANARY).link("a/link", "../al");
    let server = Server::start(&scratch, json!({"tenants": {"al": {"maxBytes": 10}}}));
    let [a, al] = ["a", "al"].map(|tenant| server.tenant(&scratch, tenant));
    let before = scratch.state();
    for path in [json!("../al/secret"), json!("link/secret"), json!(scratch.path("alice/secret"))] {
        a.fails("outside-root", "read_file", json!({"path": path}));
        a.fails("outside-root", "write_file", json!({"path": path, "content": "x"}));
    }
    a.fails("outside-root", "list_dir", json!({"path": scratch.root}));

    let page = al.ok("read_file", json!({"path": "secret"}));
    let cursor = json!({"cursor": page.rsplit('"').nth(1).unwrap()});
    al.ok("fetch_full_result", cursor.clone());
    let stolen = a.start("fetch_full_result", cursor).finish().outcome().unwrap_err();
    assert!(stolen.starts_with("not-found") || stolen.starts_with("changed"), "{stolen}");
    assert_eq!(scratch.state(), before);
}

#[test]
fn a_tenants_folder_is_never_a_link() {
    let scratch = Scratch::new();
    scratch.put("alice/files/secret", CANARY).put("plain", "a file");
    scratch.link("outer", "alice").link("inner/files", "../alice/files").link("dangling", "../outside/new");
    let server = Server::start(&scratch, json!({"root": scratch.path("{tenant}/files")}));
    for tenant in ["outer", "inner", "dangling", "plain"] {
        let refused = server.tenant(&scratch, tenant).start("read_file", json!({"path": "secret"})).finish();
        assert_eq!((refused.status, refused.body.as_str()), (503, "This tenant's root cannot be opened.\n"));
    }
    holds(&server.log(), "outer is a link or a file");
    assert!(!scratch.has("../outside/new"));
}

#[test]
fn a_folder_that_an_operator_gives_to_another_tenant_is_let_go() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({"root": scratch.path("{tenant}/files")}));
    let alice = server.tenant(&scratch, "alice");
    alice.ok("write_file", write("a.txt", "first"));
    std::fs::rename(scratch.path("alice"), scratch.path("bob")).unwrap();
    alice.fails("not-found", "read_file", json!({"path": "a.txt"}));

    std::fs::rename(scratch.path("alice"), scratch.path("carol")).unwrap();
    scratch.link("alice", "carol");
    assert_eq!(alice.ping().status, 503);
}

#[test]
fn a_tenant_can_have_its_own_terms() {
    let scratch = Scratch::new();
    let tenants = json!({"reader": {"readOnly": true}, "terse": {"maxBytes": 10}, "large": {"quota": "1MB"}});
    let server = Server::start(&scratch, json!({"quota": "10KB", "tenants": tenants}));
    let [reader, terse, large, usual] =
        ["reader", "terse", "large", "usual"].map(|tenant| server.tenant(&scratch, tenant));

    let offers_writes = [&reader, &usual].map(|client| client.tools().contains(&"write_file".into()));
    assert_eq!(offers_writes, [false, true]);
    reader.fails("read-only", "write_file", write("a", "x"));

    terse.fails("too-large", "write_file", write("a", "eleven long"));
    usual.ok("write_file", write("a", "eleven long"));

    usual.fails("quota", "write_file", write("b", &"x".repeat(20_000)));
    large.ok("write_file", write("b", &"x".repeat(20_000)));
}

#[test]
fn a_tenants_terms_cannot_undo_read_only() {
    let scratch = Scratch::new();
    let server =
        Server::start(&scratch, json!({"readOnly": true, "tenants": {"alice": {"readOnly": false}}}));
    server.tenant(&scratch, "alice").fails("read-only", "write_file", write("a", "x"));
}

#[test]
fn shared_and_own_mounts_lie_beside_the_root() {
    let scratch = Scratch::new();
    scratch.put("../manuals/guide", "for all").put("alice/in/job", "alice").put("bob/in/job", "bob");
    let mounts = json!({
        "manuals": {"path": scratch.path("../manuals"), "readOnly": true},
        "in": {"path": scratch.path("{tenant}/in"), "readOnly": true},
    });
    let server = Server::start(&scratch, json!({"root": scratch.path("{tenant}/work"), "mounts": mounts}));
    for tenant in ["alice", "bob"] {
        let client = server.tenant(&scratch, tenant);
        for (path, content) in [("manuals/guide", "for all"), ("in/job", tenant)] {
            client.fails("read-only", "write_file", write(path, "x"));
            assert_eq!(client.ok("read_file", json!({"path": path})), content);
        }
        client.ok("copy_file", json!({"source": "manuals/guide", "destination": "copy"}));
        assert_eq!(scratch.text(&format!("{tenant}/work/copy")), "for all");
    }
}

#[test]
fn a_thousand_tenants_see_only_their_own_marker_through_a_small_cache() {
    const CLIENTS: usize = 64;
    const OPEN: usize = 50;
    let scratch = Scratch::new();
    let tenants: Vec<_> = (0..1000).map(|number| format!("t{number}")).collect();
    let token = |tenant: &str| format!("token-of-{tenant}");
    let entry = |tenant: &String| {
        scratch.put(&format!("{tenant}/{tenant}.marker"), tenant);
        json!({"tenant": tenant, "sha256": format!("{:x}", Sha256::digest(token(tenant))), "created": ""})
    };
    scratch.put(
        TOKENS,
        json!({"version": 1, "tokens": Value::from_iter(tenants.iter().map(entry))}).to_string(),
    );
    let server = Server::start(&scratch, json!({"http": {"maxOpenTenants": OPEN}}));

    let visit = |tenant: &String| {
        let client = server.client().bearing(&token(tenant));
        let found = client.ok("grep", json!({"pattern": "."}));
        assert_eq!(found.trim_end(), format!("{tenant}.marker:1:{tenant}"));
    };
    std::thread::scope(|scope| {
        for first in 0..CLIENTS {
            // Twice, so that each root is opened again after it has been dropped.
            let share = tenants.iter().chain(&tenants).skip(first).step_by(CLIENTS);
            scope.spawn(|| share.for_each(visit));
        }
    });
    assert_eq!(server.metric(r#"calls_total{tool="grep",outcome="ok"}"#), 2000);
    assert_eq!(server.metric("open_tenants"), OPEN as u64);
    if cfg!(target_os = "linux") {
        let files = std::fs::read_dir(format!("/proc/{}/fd", server.id())).unwrap();
        let paths = files.filter_map(|file| file.ok()?.path().read_link().ok());
        assert_eq!(paths.filter(|path| path.starts_with(&scratch.root)).count(), OPEN);
    }
}

#[test]
fn a_history_is_opt_in_and_each_tenants_own() {
    let folder = |scratch: &Scratch| scratch.path("../histories/{tenant}");
    type Case = (fn(std::path::PathBuf) -> Value, [bool; 2]);
    let cases: [Case; 3] = [
        (|_| json!({}), [false, false]),
        (|_| json!({"tenants": {"bob": {"history": true}}}), [false, true]),
        (|folder| json!({"history": {"dir": folder}, "tenants": {"bob": {"history": false}}}), [true, false]),
    ];
    for (config, expected) in cases {
        let scratch = Scratch::new();
        let server = Server::start(&scratch, config(folder(&scratch)));
        let operator = scratch.binary(&["--config", "config.json"]);
        for tenant in ["alice", "bob"] {
            server.tenant(&scratch, tenant).ok("write_file", write("a.txt", "text"));
        }
        for (tenant, has_history) in ["alice", "bob"].into_iter().zip(expected) {
            assert_eq!(
                operator.run(&["log", "--tenant", tenant]).stdout.contains(&format!("by {tenant}")),
                has_history
            );
            operator.run(&["undo", "--tenant", tenant]);
            assert_eq!(scratch.has(&format!("{tenant}/a.txt")), !has_history);
        }
        assert_eq!(scratch.has("../histories/alice"), expected[0]);
        holds(&operator.run(&["undo"]).stderr, "say whose with --tenant");
        holds(&operator.run(&["undo", "--tenant", "../alice"]).stderr, "--tenant is wrong");
    }
}

#[test]
#[ignore = "needs prlimit"]
fn many_tenants_with_histories_fit_into_few_open_files() {
    let scratch = Scratch::new();
    let server = Server::start(&scratch, json!({"history": true}));
    let limit = ["--nofile=1024:1024", "--pid", &server.id().to_string()];
    crate::support::mounts::succeed(std::process::Command::new("prlimit").args(limit));
    for number in 0..200 {
        let client = server.tenant(&scratch, &format!("t{number}"));
        for content in ["one", "two"] {
            client.ok("write_file", write("a", content));
        }
    }
    scratch.binary(&["--config", "config.json"]).run(&["undo", "--tenant", "t0"]);
    assert_eq!([scratch.text("t0/a"), scratch.text("t199/a")], ["one", "two"]);
}
