//! What the result of `unpack` says.

use std::collections::BTreeSet;

use rootbound_kit::{excerpt, remarks};

use super::tree::Tree;

const MAX_TOP_NAMES: usize = 30;
const MAX_LEFT_OUT: usize = 5;

pub fn of(tree: &Tree, folder: &str) -> String {
    let top_name = |(path, content): (&String, &Option<Vec<u8>>)| match path.split_once('/') {
        Some((top, _)) => format!("{top}/"),
        None => format!("{path}{}", if content.is_none() { "/" } else { "" }),
    };
    let names: BTreeSet<_> = tree.entries.iter().map(top_name).collect();
    let listed =
        if names.is_empty() { String::new() } else { format!(": {}", list(names.iter(), MAX_TOP_NAMES)) };
    let files = counted(tree.entries.values().flatten().count(), "file", "files");
    format!("Unpacked {files} ({}) into {}{listed}.", counted(tree.bytes, "byte", "bytes"), excerpt(folder))
}

pub fn omissions(tree: &Tree) -> Option<String> {
    let left_out = (!tree.left_out.is_empty()).then(|| {
        let count = counted(tree.left_out.len(), "link or device", "links or devices");
        format!("Left out {count}: {}.", list(tree.left_out.iter(), MAX_LEFT_OUT))
    });
    remarks([
        left_out,
        tree.has_finder_data.then(|| "Left out macOS's folder __MACOSX.".into()),
        tree.has_executables.then(|| "Executable bits were not set.".into()),
    ])
}

fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

fn list<'a>(names: impl ExactSizeIterator<Item = &'a String>, most: usize) -> String {
    let more = names.len().saturating_sub(most);
    let listed = names.take(most).map(|name| excerpt(name)).collect::<Vec<_>>().join(", ");
    if more == 0 { listed } else { format!("{listed} and {more} more") }
}
