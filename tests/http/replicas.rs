//! Two servers on one disk behave as one, with nothing between them but the disk.

use serde_json::{Value, json};

use super::client::Client;
use super::server::{Server, add_token, write};
use crate::support::{Scratch, state};

/// Two servers, and one tenant's client for each.
fn replicas(scratch: &Scratch, config: Value) -> ([Server; 2], [Client; 2]) {
    let token = add_token(scratch, "alice");
    let servers = [(); 2].map(|()| Server::start(scratch, config.clone()));
    let clients = servers.each_ref().map(|server| server.client().bearing(&token));
    (servers, clients)
}

/// Has all the calls in flight at once, half on each server.
fn race(
    clients: &[Client; 2],
    tool: &str,
    arguments: impl Fn(usize) -> Value,
) -> [Result<String, String>; 40] {
    let calls = std::array::from_fn(|number| clients[number % 2].start(tool, arguments(number)));
    calls.map(|call| call.finish().outcome())
}

#[test]
fn a_cursor_from_one_goes_on_at_the_other() {
    let scratch = Scratch::new();
    let text: String = (0..300).map(|line| format!("línea {line}\n")).collect();
    scratch.put("alice/a.txt", &text);
    let (_servers, clients) = replicas(&scratch, json!({"maxBytes": 500, "json": true}));
    let parse = |text: String| serde_json::from_str::<Value>(&text).unwrap();

    let mut pages = vec![parse(clients[0].ok("read_file", json!({"path": "a.txt"})))];
    while let Some(cursor) = pages.last().unwrap().get("cursor").filter(|_| pages.len() < 100) {
        pages.push(parse(clients[pages.len() % 2].ok("fetch_full_result", json!({"cursor": cursor}))));
    }
    assert_eq!(pages.iter().map(|page| page["content"].as_str().unwrap()).collect::<String>(), text);

    clients[0].ok("write_file", write("a.txt", "replaced"));
    let stale = clients[1].start("fetch_full_result", json!({"cursor": pages[0]["cursor"]})).finish();
    assert_eq!(parse(stale.outcome().unwrap_err())["code"], "changed");
}

#[test]
fn parallel_edits_all_land() {
    let scratch = Scratch::new();
    let lines = |word: &str| (0..40).map(|number| format!("{word} {number};\n")).collect::<String>();
    scratch.put("alice/list", lines("open"));
    let (_servers, clients) = replicas(&scratch, json!({}));
    let edit = |number| json!({"old_text": format!("open {number};"), "new_text": format!("done {number};")});
    for outcome in race(&clients, "edit_file", |number| json!({"path": "list", "edits": [edit(number)]})) {
        outcome.unwrap();
    }
    assert_eq!(scratch.text("alice/list"), lines("done"));
}

#[test]
fn one_of_many_creates_wins() {
    let scratch = Scratch::new();
    let (_servers, clients) = replicas(&scratch, json!({}));
    let create = |number: usize| json!({"path": "claim", "content": number.to_string(), "mode": "create"});
    let outcomes = race(&clients, "write_file", create);
    let winners: Vec<usize> = (0..outcomes.len()).filter(|number| outcomes[*number].is_ok()).collect();
    assert_eq!(winners, [scratch.text("alice/claim").parse::<usize>().unwrap()]);
}

#[test]
fn the_quota_counts_what_both_have_written() {
    let scratch = Scratch::new();
    let (_servers, clients) = replicas(&scratch, json!({"quota": 105_000}));
    let outcomes = race(&clients, "write_file", |number| write(&number.to_string(), &"x".repeat(10_000)));
    let refused =
        outcomes.iter().filter(|outcome| outcome.as_ref().is_err_and(|why| why.starts_with("quota")));
    assert_eq!((refused.count(), state(&scratch.path("alice")).len()), (30, 10));
}
