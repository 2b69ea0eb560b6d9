//! Prints the tools that `full` lists, one JSON object a line, each with the part that has it.

use rootbound_kit::{Definition, Settings};
use serde_json::json;

fn main() {
    let settings = &Settings::default();
    let parts = [
        ("files", rootbound_files::definitions(settings)),
        ("documents", rootbound_documents::definitions(settings)),
        ("tables", rootbound_tables::definitions(settings)),
    ];
    for (part, tools) in parts {
        for Definition { name, description, input_schema, hints, .. } in tools {
            let schema = rootbound_documents::schema_above(&name, input_schema);
            println!(
                "{}",
                json!({"part": part, "name": name, "description": description, "schema": schema, "hints": hints})
            );
        }
    }
}
