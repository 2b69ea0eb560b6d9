//! The definitions that a model sees, and the reference in `docs/` that is made from them.

use std::fmt::Write;

use serde_json::Value;

use crate::support::Scratch;
use crate::support::world::World;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/tools.md");
const MARKER: &str =
    "<!-- Made from the definitions. To update: UPDATE_DOCS=1 cargo test tools::reference -->\n";

fn rows(prefix: &str, schema: &Value, table: &mut String) {
    for (name, property) in schema["properties"].as_object().unwrap() {
        let is_required =
            schema["required"].as_array().is_some_and(|names| names.contains(&name.as_str().into()));
        let kind = match (&property["enum"], property["type"].as_str().unwrap()) {
            (Value::Array(choices), _) => choices
                .iter()
                .map(|choice| format!("`{}`", choice.as_str().unwrap()))
                .collect::<Vec<_>>()
                .join(", "),
            (_, "array") => format!("list of {}s", property["items"]["type"].as_str().unwrap()),
            (_, kind) => kind.into(),
        };
        let (mark, meaning) = (
            if is_required { "" } else { "?" },
            escape(property["description"].as_str().unwrap_or_default()),
        );
        writeln!(table, "| `{prefix}{name}`{mark} | {kind} | {meaning} |").unwrap();
        if property["items"]["type"] == "object" {
            rows(&format!("{name}[]."), &property["items"], table);
        }
    }
}

fn escape(text: &str) -> String {
    text.replace('*', "\\*").replace('<', "\\<").replace('|', "\\|")
}

#[test]
fn the_reference_matches_the_definitions() {
    let mut made = String::new();
    for tool in World::new().files.tools() {
        let (name, effect, description) =
            (&tool.name, if tool.writes { "Writes" } else { "Reads" }, escape(&tool.description));
        write!(
            made,
            "\n### {name}\n\n{effect}. {description}\n\n| Argument | Type | Meaning |\n|---|---|---|\n"
        )
        .unwrap();
        rows("", &serde_json::from_str(&tool.input_schema).unwrap(), &mut made);
    }
    let page = std::fs::read_to_string(PAGE).unwrap();
    let (written, generated) = page.split_once(MARKER).unwrap();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return std::fs::write(PAGE, [written, MARKER, &made].concat()).unwrap();
    }
    assert!(generated == made, "docs/tools.md is out of date. {MARKER}");
}

#[test]
fn all_definitions_stay_small_and_say_when_to_use_the_tool() {
    let scratch = Scratch::new();
    let json = scratch.run(&["tools", "--json", "--root", "root"]).stdout;
    assert!(json.len() < 15_500 && !json.contains("$schema"), "{} bytes", json.len());
    let tools: Vec<Value> = serde_json::from_str(&json).unwrap();
    assert!(!tools.is_empty());
    for tool in tools {
        assert!(tool["description"].as_str().unwrap().contains("Use "), "{tool}");
    }
}
