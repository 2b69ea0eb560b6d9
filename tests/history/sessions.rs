//! Sessions in the log, and the two tools with which an agent looks at its own and takes it back.

use rootbound::{Code, Selection, internal};
use serde_json::{Value, json};

use crate::support::world::{World, described, log};
use crate::support::{Agent, CANARY, holds, open};

fn lines(count: usize) -> String {
    (1..=count).map(|number| format!("line {number}\n")).collect()
}

#[test]
fn the_log_is_grouped_and_selects_by_session_ids_and_end() {
    let world = World::new();
    let other = internal::with_client(open(world.grant()), "other\x1bclient");
    for (files, path) in [(&world.files, "a"), (&other, "b"), (&other, "c"), (&world.files, "d")] {
        files.write(path, format!("{path}\n")).unwrap();
    }
    let (binary, ids) =
        (world.scratch.binary(&[]), world.log().into_iter().rev().map(|entry| entry.id).collect::<Vec<_>>());
    let shown = binary.run(&["log", "-p"]).stdout;
    let headings: Vec<_> = shown.lines().filter(|line| line.starts_with("Session")).collect();
    let own = format!("Session {}", world.files.session());
    assert_eq!(headings, [&own, &format!("Session {}, \"other\\u{{1b}}client\"", other.session()), &own]);
    holds(
        &shown,
        "    created  b  +1 -0\ndiff --git a/b b/b\nnew file mode 100644\n--- /dev/null\n+++ b/b\n@@ -0,0 +1 @@\n+b\n",
    );

    let selected = |flags: &[&str]| {
        let entries = binary.run(&[&["log", "--json"], flags].concat()).stdout;
        let path = |line| {
            serde_json::from_str::<Value>(line).unwrap()["changes"][0]["path"].as_str().unwrap().to_owned()
        };
        entries.lines().map(path).collect::<String>()
    };
    assert_eq!(selected(&["--session", "last"]), "da");
    assert_eq!(selected(&["--session", other.session()]), "cb");
    assert_eq!(selected(&[&ids[0], &ids[2]]), "ca");
    assert_eq!(selected(&["--since", &ids[1], "--until", &ids[2]]), "cb");
    assert_eq!(
        selected(&["--until", &humantime::format_rfc3339_micros(world.log()[2].time).to_string()]),
        "ba"
    );
    assert_eq!(selected(&["--until", "today"]), "dcba");
    assert_eq!(binary.ok("list_changes", json!({})), "This session has no changes that stand.");
    binary.run(&["undo", "--session", "last"]);
    assert_eq!(world.snapshot().into_keys().collect::<Vec<_>>(), ["b", "c"]);
    assert_eq!(binary.run(&["undo", "--session", "last"]).code, 1);
}

#[test]
fn a_plain_path_is_that_file_under_each_of_its_names() {
    for name in ["first", "second"] {
        let world = World::new();
        world.scratch.put("first", "old").put("sub/first", "old");
        world.files.write("first", "new").unwrap();
        world.files.write("sub/first", "new").unwrap();
        world.files.move_file("first", "second").unwrap();
        world.files.write("second", "newer").unwrap();
        assert_eq!(log(&world.files, &Selection::new().path("second")).len(), 3);
        world.undo(Selection::since(std::time::UNIX_EPOCH).path(name));
        assert_eq!(["first", "sub/first"].map(|path| world.scratch.text(path)), ["old", "new"], "{name}");
    }
}

#[test]
fn a_changed_document_shows_as_its_text() {
    let world = World::new();
    for (total, overwrite) in [("120", false), ("125", true)] {
        let sections = json!([{"heading": "Sum", "markdown": format!("The total is {total}.")}]);
        world.files.ok(
            "write_report",
            json!({"title": "Bill", "path": "bill.docx", "sections": sections, "overwrite": overwrite}),
        );
    }
    let binary = world.scratch.binary(&[]);
    holds(&binary.run(&["diff"]).stdout, "GIT binary patch");
    for command in [&["diff", "--text"][..], &["log", "-p", "--text"]] {
        holds(&binary.run(command).stdout, "-The total is 120.\n+The total is 125.\n");
    }
}

#[test]
fn the_tools_are_offered_with_a_history_and_a_session() {
    let world = World::new();
    let has_tools =
        |files: rootbound::Sandbox| files.tools().filter(|tool| tool.name.ends_with("_changes")).count();
    assert_eq!(has_tools(world.files.clone()), 2);
    assert_eq!(has_tools(open(world.grant().tools(["list_changes"]))), 1);
    for without in [
        world.scratch.sandbox(),
        open(world.grant().read_only(true)),
        internal::without_session(world.files.clone()),
    ] {
        without.call("undo_changes", "{}").unwrap_err();
        assert_eq!(has_tools(without), 0);
    }
    for arguments in [json!({"count": -1}), json!({"force": true}), json!({"session": "last"})] {
        world.files.fails(Code::InvalidArgument, "undo_changes", arguments);
    }
}

#[test]
fn an_agent_sees_and_takes_back_only_its_own_calls() {
    let world = World::new();
    let (agent, other) = (&world.files, open(world.grant()));
    world.scratch.put("text", lines(40));
    let edit = |line: &str| {
        agent.ask("edit_file", json!({"path": "text", "old_text": line, "new_text": "agent\n"})).unwrap()
    };
    assert_eq!(edit("line 5\n").entry, world.newest());
    other.edit("text", "line 20\n", "other\n").unwrap();
    world.scratch.put("text", world.scratch.text("text").replace("line 12\n", "person\n"));
    edit("line 35\n");
    agent.write("new", "").unwrap();
    other.write("theirs", CANARY).unwrap();

    let listed = agent.ok("list_changes", json!({}));
    holds(&listed, "2 files changed:\nmodified \"text\"\ncreated \"new\"\n");
    let changed: Vec<_> =
        listed.lines().filter(|line| line.starts_with(['+', '-']) && !line.contains('/')).collect();
    assert_eq!(changed, ["-line 5", "+agent", "-line 35", "+agent"]);
    assert!(!agent.ok("list_changes", json!({"path": "new"})).contains("text"));

    assert_eq!(agent.ok("undo_changes", json!({"path": "text"})), "Took back 1 call:\nmodified \"text\"");
    assert_eq!(described(&world.log()[0]), "modified text");
    assert!(!agent.ok("list_changes", json!({})).contains("line 35"));
    holds(&agent.ok("undo_changes", json!({"count": "9"})), "Took back 2 calls");
    assert_eq!(
        world.scratch.text("text"),
        lines(40).replace("line 20\n", "other\n").replace("line 12\n", "person\n")
    );
    assert_eq!((world.scratch.has("new"), world.scratch.has("theirs")), (false, true));
    agent.fails(Code::NotFound, "undo_changes", json!({}));
    assert_eq!(agent.ok("list_changes", json!({})), "This session has no changes that stand.");

    edit("line 1\n");
    world.scratch.put("text", "mine\n");
    holds(&agent.fails(Code::Changed, "undo_changes", json!({})), "tell the person");
    assert_eq!(world.scratch.text("text"), "mine\n");
}

#[test]
fn a_secret_comes_back_unread() {
    let world = World::new();
    world
        .scratch
        .put("app/.env", CANARY)
        .put("app/main.py", "code\n")
        .put("app/.git/hooks/pre-push", "run\n");
    let before = world.snapshot();
    world.files.delete_tree("app").unwrap();
    let said = world.files.ok("list_changes", json!({})) + &world.files.ok("undo_changes", json!({}));
    assert!(said.contains("-code") && !said.contains(CANARY) && !said.contains(".env"), "{said}");
    assert_eq!(world.snapshot(), before);
}

#[test]
fn no_undo_of_an_agents_gets_past_a_guard_or_the_quota() {
    type Story = (fn(&World), Value);
    let stories: [Story; 3] = [
        (
            |world| drop((world.files.move_file("d", "e"), world.scratch.put(".aiignore", "/e/sub/x"))),
            json!({}),
        ),
        (|world| drop((world.files.write("d/sub/x", "new"), world.scratch.put(".aiignore", "x"))), json!({})),
        (
            |world| {
                world.scratch.put(".aiignore", "/d/sub/x");
                world.files.delete_tree("d/sub").unwrap();
                world.files.move_file("d", "e").unwrap();
            },
            json!({"path": "d/sub"}),
        ),
    ];
    for (story, arguments) in stories {
        let world = World::new();
        world.scratch.put("d/sub/x", CANARY);
        story(&world);
        let before = world.snapshot();
        let said = world.files.fails(Code::Denied, "undo_changes", arguments)
            + &world.files.ok("list_changes", json!({}));
        assert!(!said.contains(CANARY) && world.snapshot() == before, "{said}");
    }

    let world = World::new();
    let agent = open(world.grant().quota(100_000));
    agent.write("a", "a".repeat(60_000)).unwrap();
    agent.delete_file("a").unwrap();
    agent.write("b", "b".repeat(60_000)).unwrap();
    agent.fails(Code::Quota, "undo_changes", json!({"path": "a"}));
    agent.ok("undo_changes", json!({"count": 2}));
}

#[test]
fn a_long_list_fits_the_page() {
    let world = World::new();
    let agent = open(world.grant().max_chars(2000).json(true));
    agent.write("long", lines(1000)).unwrap();
    let text = agent.ok("list_changes", json!({}));
    assert!(text.len() <= 2000 && text.len() > 1500, "{text}");
    holds(serde_json::from_str::<Value>(&text).unwrap()["note"].as_str().unwrap(), "The rest is left out");
}

#[test]
fn no_list_shows_what_was_hidden_under_another_name_or_lets_a_name_be_guessed() {
    let world = World::new();
    world.scratch.put(".aiignore", "/reports/pay").put("draft/a", "").put("f", "");
    world.files.move_file("draft", "reports").unwrap();
    world.scratch.put("reports/pay", CANARY);
    world.files.delete_tree("reports").unwrap();
    assert!(!world.files.ok("list_changes", json!({})).contains(CANARY));
    let guess = |path: &str| world.files.ask("undo_changes", json!({"path": path})).unwrap_err();
    assert_eq!(guess("reports/p*"), guess("reports/q*"));
    assert_eq!(guess("reports/pay").code(), Code::Denied);
}

#[test]
fn a_new_folder_that_others_use_stays_and_blocks_no_earlier_undo() {
    let world = World::new();
    for path in ["earlier", "new/own"] {
        world.files.write(path, "").unwrap();
    }
    world.scratch.put("new/.env", CANARY);
    for _ in 0..2 {
        world.files.ok("undo_changes", json!({}));
    }
    assert_eq!(world.snapshot().into_keys().collect::<Vec<_>>(), ["new", "new/.env"]);
}
