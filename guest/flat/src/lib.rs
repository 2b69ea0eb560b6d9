//! One exported function for each file tool. Each only forwards: the tool checks the arguments,
//! and takes `null` for an absent one.

#![cfg_attr(not(target_arch = "wasm32"), allow(dead_code, reason = "only the component exports this"))]
#![allow(unsafe_code, reason = "the generated exports, and a custom section that no code reads")]
#![allow(clippy::too_many_arguments, reason = "a tool's arguments are its function's parameters")]

use serde_json::{Value, json};

use self::rootbound::files::tools;

wit_bindgen::generate!({ path: ["../../wit", "flat.wit"], world: "rootbound:flat/flat", generate_all });

#[cfg(target_arch = "wasm32")]
export!(Flat);

/// The tools' descriptions, from `build.rs`. In the core module they survive any composition.
#[cfg(target_arch = "wasm32")]
#[unsafe(link_section = "package-docs")]
#[used]
static DOCS: [u8; include_bytes!(concat!(env!("OUT_DIR"), "/package-docs")).len()] =
    *include_bytes!(concat!(env!("OUT_DIR"), "/package-docs"));

type Answer = Result<String, String>;

struct Flat;

fn call(tool: &str, arguments: Value) -> Answer {
    match tools::call_tool(&Vec::new(), tool, &arguments.to_string()) {
        Ok(output) if output.attachments.is_empty() => Ok(output.text),
        Ok(output) => Err(format!("not-text: only text can be shown here. {}", output.text)),
        Err(error) => Err(format!("{}: {}", error.code, error.message)),
    }
}

/// Defines functions that call the tool of their own name with the arguments of their own names.
macro_rules! forward {
    ($($tool:ident($($argument:ident: $type:ty),* $(,)?);)*) => {$(
        fn $tool($($argument: $type),*) -> Answer {
            call(stringify!($tool), json!({ $((stringify!($argument)): $argument),* }))
        }
    )*};
}

impl Guest for Flat {
    forward! {
        read_file(
            path: String, start_line: Option<u64>, max_lines: Option<u64>, tail: Option<u64>,
            line_numbers: Option<bool>, encoding: Option<String>,
        );
        read_files(paths: Vec<String>);
        list_dir(path: Option<String>, depth: Option<u64>, include_ignored: Option<bool>);
        glob(pattern: String, path: Option<String>, include_ignored: Option<bool>, max_results: Option<u64>);
        grep(
            pattern: String, path: Option<String>, glob: Option<String>, literal: Option<bool>,
            ignore_case: Option<bool>, context: Option<u64>, output: Option<String>,
            encoding: Option<String>, include_ignored: Option<bool>, max_results: Option<u64>,
        );
        file_info(path: String);
        fetch_full_result(cursor: String);
        write_file(
            path: String, content: String, mode: Option<String>, base64: Option<bool>,
            if_hash: Option<String>, encoding: Option<String>,
        );
        delete_file(path: String);
        make_dir(path: String);
        remove_dir(path: String);
        move_file(source: String, destination: String, overwrite: Option<bool>);
        copy_file(source: String, destination: String, overwrite: Option<bool>);
    }

    fn edit_file(
        path: String,
        old_text: String,
        new_text: String,
        replace_all: Option<bool>,
        dry_run: Option<bool>,
        if_hash: Option<String>,
        encoding: Option<String>,
    ) -> Answer {
        let edit = json!({ "old_text": old_text, "new_text": new_text, "replace_all": replace_all });
        let arguments = json!({
            "path": path, "edits": [edit], "dry_run": dry_run, "if_hash": if_hash, "encoding": encoding,
        });
        call("edit_file", arguments)
    }
}
