//! An agent's names and content cannot control the operator's terminal.

use serde_json::json;

use crate::support::world::World;
use crate::support::{BINARY, holds};

const HOSTILE: &str = "\x1b]0;title\x07\u{9b}2J\r\u{202e}\x7f";

fn with_hostile_entry() -> World {
    let world = World::new();
    let calls = json!([["open-at", 0, HOSTILE, "create write"], ["write", 1, format!("{HOSTILE}\n"), 0]]);
    assert!(!world.probe().run(calls).to_string().contains('!'));
    world
}

#[track_caller]
fn assert_harmless(text: &str) {
    holds(text, "title");
    assert!(!text.contains(['\x1b', '\x07', '\u{9b}', '\r', '\u{202e}', '\x7f']), "{text:?}");
}

#[test]
fn names_are_escaped_everywhere_and_a_piped_patch_is_exact() {
    let world = with_hostile_entry();
    let binary = world.scratch.binary(&[]);
    for arguments in [
        &["log"][..],
        &["log", "--json"],
        &["diff", "--stat"],
        &["undo", "--dry-run"],
        &["undo", "--dry-run", "--json"],
    ] {
        assert_harmless(&binary.run(arguments).stdout);
    }
    let patch = binary.run(&["diff"]).stdout;
    assert_harmless(patch.strip_suffix(&format!("+{HOSTILE}\n")).unwrap());
    world.scratch.put(HOSTILE, "changed");
    assert_harmless(&binary.run(&["undo"]).stderr);
    assert_harmless(&binary.run(&["undo", "--force"]).stdout);
}

#[test]
#[ignore = "needs script, for a terminal"]
fn a_terminal_gets_colour_and_no_other_control_sequence() {
    let world = with_hostile_entry();
    let shown = |no_color: &str| {
        let mut script = world.scratch.program("script");
        script.args(["--quiet", "--command", &format!("'{BINARY}' diff --root root"), "/dev/null"]);
        let output = script.env("TERM", "xterm").env("NO_COLOR", no_color).output().unwrap();
        String::from_utf8(output.stdout).unwrap().replace("\r\n", "\n")
    };
    let coloured = shown("");
    holds(&coloured, "\x1b[32m+\\u{1b}]0;title");
    let plain =
        ["0", "1", "32", "36"].iter().fold(coloured, |text, code| text.replace(&format!("\x1b[{code}m"), ""));
    assert_harmless(&plain);
    assert_eq!(shown("1"), plain);
}
