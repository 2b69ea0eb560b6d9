//! A guest that does whatever it is told, for testing the host's wall.
//!
//! Its tools `look` (which does not declare that it writes) and `change` take `{"calls": [...]}`.
//! A call is a list: the WASI function's name, then its arguments. Descriptors are numbers: first
//! the preopens, then whatever `open-at` has returned. The answer lists each call's result, or
//! `"!code"` for an error.
//!
//! `["commit", STEP...]` and `["check", STEP...]` hand steps to `rootbound:files/changes`, written in the same
//! way. A refusal is `"!code at STEP"`.

#![allow(unsafe_code, reason = "the generated code implements the canonical ABI")]
#![cfg_attr(not(target_arch = "wasm32"), allow(dead_code, reason = "nothing is exported natively"))]

use exports::rootbound::files::tools::{Error, Guest, Output, Settings, Tool};
use rootbound::files::changes::{Expected, Removal, Transaction};
use rootbound::files::folders::Listing;
use serde_json::{Value, json};
use wasi::filesystem::preopens::get_directories;
use wasi::filesystem::types::{Descriptor, DescriptorFlags, ErrorCode, NewTimestamp, OpenFlags, PathFlags};

wit_bindgen::generate!({ path: ["../../wit", "probe.wit"], world: "rootbound:probe/probe", generate_all });

struct Probe;

#[cfg(target_arch = "wasm32")]
export!(Probe);

impl Guest for Probe {
    fn list_tools(_: Settings) -> Vec<Tool> {
        let tool = |name: &str, hints| Tool {
            name: name.into(),
            description: "Raw WASI calls".into(),
            input_schema: json!({"type": "object"}).to_string(),
            hints,
        };
        vec![tool("look", vec![]), tool("change", vec!["writes".into()])]
    }

    fn call_tool(_: Settings, _: String, arguments: String) -> Result<Output, Error> {
        let arguments: Value = serde_json::from_str(&arguments).expect("JSON");
        let mut open: Vec<_> = get_directories().into_iter().map(|(descriptor, _)| descriptor).collect();
        let mut results = Vec::new();
        for call in arguments["calls"].as_array().expect("a list of calls") {
            if call[0] == "fail" {
                return Err(Error {
                    code: call[1].as_str().expect("a code").into(),
                    message: "as told".into(),
                });
            }
            results.push(run(call, &mut open).unwrap_or_else(|code| format!("!{}", code.name()).into()));
        }
        Ok(Output { text: Value::from(results).to_string(), attachments: vec![], cursor: None })
    }
}

fn run(call: &Value, open: &mut Vec<Descriptor>) -> Result<Value, ErrorCode> {
    let text = |index: usize| call[index].as_str().unwrap_or_default();
    let number = |index: usize| call[index].as_u64().expect("a number");
    let descriptor = |index: usize| open.get(number(index) as usize).ok_or(ErrorCode::BadDescriptor);
    // Flags are words in the argument after the path.
    let has = |flag: &str| text(3).split(' ').any(|word| word == flag);
    let follow = if has("nofollow") { PathFlags::empty() } else { PathFlags::SYMLINK_FOLLOW };
    let long_ago =
        || NewTimestamp::Timestamp(wasi::clocks::wall_clock::Datetime { seconds: 1, nanoseconds: 0 });
    let lossy = |bytes: Vec<u8>| Value::from(String::from_utf8_lossy(&bytes));
    let done = |()| Value::from("ok");
    Ok(match text(0) {
        "open-at" => {
            let (mut how, mut access) = (OpenFlags::empty(), DescriptorFlags::READ);
            how.set(OpenFlags::CREATE, has("create"));
            how.set(OpenFlags::EXCLUSIVE, has("exclusive"));
            how.set(OpenFlags::TRUNCATE, has("truncate"));
            how.set(OpenFlags::DIRECTORY, has("directory"));
            access.set(DescriptorFlags::WRITE, has("write"));
            let opened = descriptor(1)?.open_at(follow, text(2), how, access)?;
            open.push(opened);
            (open.len() - 1).into()
        }
        "read" => lossy(descriptor(1)?.read(u64::MAX, 0)?.0),
        "write" => descriptor(1)?.write(text(2).as_bytes(), number(3))?.into(),
        "set-size" => done(descriptor(1)?.set_size(number(2))?),
        "set-times" => done(descriptor(1)?.set_times(long_ago(), long_ago())?),
        "set-times-at" => done(descriptor(1)?.set_times_at(follow, text(2), long_ago(), long_ago())?),
        "stat-at" => descriptor(1)?.stat_at(follow, text(2))?.size.into(),
        "metadata-hash-at" => descriptor(1)?.metadata_hash_at(follow, text(2))?.lower.into(),
        "readlink-at" => descriptor(1)?.readlink_at(text(2))?.into(),
        "create-directory-at" => done(descriptor(1)?.create_directory_at(text(2))?),
        "remove-directory-at" => done(descriptor(1)?.remove_directory_at(text(2))?),
        "unlink-file-at" => done(descriptor(1)?.unlink_file_at(text(2))?),
        "rename-at" => done(descriptor(1)?.rename_at(text(2), descriptor(3)?, text(4))?),
        "link-at" => done(descriptor(1)?.link_at(PathFlags::empty(), text(2), descriptor(3)?, text(4))?),
        "symlink-at" => done(descriptor(1)?.symlink_at(text(2), text(3))?),
        "read-directory" => {
            let entries = descriptor(1)?.read_directory()?;
            let entries = std::iter::from_fn(|| entries.read_directory_entry().transpose());
            let mut names =
                entries.map(|entry| entry.map(|entry| entry.name)).collect::<Result<Vec<_>, _>>()?;
            names.sort();
            names.into()
        }
        "read-via-stream" => {
            lossy(descriptor(1)?.read_via_stream(0)?.blocking_read(4096).map_err(stream_error)?)
        }
        "write-via-stream" | "append-via-stream" => {
            let file = descriptor(1)?;
            let stream = if text(0) == "write-via-stream" {
                file.write_via_stream(0)
            } else {
                file.append_via_stream()
            }?;
            let write = |_| stream.blocking_write_and_flush(text(2).as_bytes()).map_err(stream_error);
            done((0..number(3)).try_for_each(write)?)
        }
        "commit" | "check" => transact(call.as_array().expect("a list"), open),
        "list" => {
            let listing = Listing::open(descriptor(1)?, text(2))?;
            let chunks = std::iter::repeat_with(|| listing.next()).take_while(|chunk| !chunk.is_empty());
            chunks.flatten().map(|entry| entry.name).collect()
        }
        "environment" => wasi::cli::environment::get_environment().len().into(),
        "stdin" => lossy(wasi::cli::stdin::get_stdin().blocking_read(4096).map_err(stream_error)?),
        "stdout" => done(
            wasi::cli::stdout::get_stdout()
                .blocking_write_and_flush(text(1).as_bytes())
                .map_err(stream_error)?,
        ),
        "random" => wasi::random::random::get_random_bytes(number(1)).len().into(),
        "sleep" => {
            wasi::clocks::monotonic_clock::subscribe_duration(number(1)).block();
            done(())
        }
        "allocate" => std::hint::black_box(vec![1_u8; number(1) as usize]).len().into(),
        "return" => "x".repeat(number(1) as usize).into(),
        "count-calls" => CALLS.fetch_add(1, std::sync::atomic::Ordering::Relaxed).into(),
        "spin" => loop {
            std::hint::spin_loop();
        },
        "trap" => std::process::abort(),
        other => panic!("no such call: {other}"),
    })
}

fn transact(call: &[Value], open: &[Descriptor]) -> Value {
    let transaction = Transaction::new();
    for step in &call[1..] {
        let text = |index: usize| step[index].as_str().unwrap_or_default();
        let root = |index: usize| &open[step[index].as_u64().expect("a number") as usize];
        let old = Expected::Anything;
        match text(0) {
            "put" => transaction.put(root(1), text(2), old),
            "append" => transaction.append(root(1), text(2), old),
            "take-permissions" => transaction.take_permissions(root(1), text(2)),
            "make-folder" => transaction.make_folder(root(1), text(2)),
            "remove" => transaction.remove(root(1), text(2), old, Removal::File),
            "remove-folder" => transaction.remove(root(1), text(2), old, Removal::EmptyFolder),
            "remove-tree" => transaction.remove(root(1), text(2), old, Removal::Tree),
            "rename" => transaction.rename(root(1), text(2), root(3), text(4), old),
            "copy" | "move" => transaction.copy(root(1), text(2), root(3), text(4), old, text(0) == "move"),
            other => panic!("no such step: {other}"),
        }
        if matches!(text(0), "put" | "append") {
            (0..step[4].as_u64().unwrap_or(1)).for_each(|_| transaction.write(text(3).as_bytes()));
        }
    }
    let answer = if call[0] == "check" { transaction.check() } else { transaction.commit() };
    answer
        .map_or_else(|refusal| format!("!{} at {}", refusal.code.name(), refusal.step), |_| "ok".into())
        .into()
}

/// Stays at zero between calls only if no instance is used twice.
static CALLS: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);

fn stream_error(error: wasi::io::streams::StreamError) -> ErrorCode {
    match error {
        wasi::io::streams::StreamError::LastOperationFailed(error) => {
            wasi::filesystem::types::filesystem_error_code(&error).unwrap_or(ErrorCode::Io)
        }
        wasi::io::streams::StreamError::Closed => ErrorCode::Pipe,
    }
}
