//! The committed components: what they import, and that they were built from today's sources.

use std::path::Path;

use rootbound::Component;
use rootbound::internal::Part;
use sha2::{Digest, Sha256};

use crate::support::{Scratch, open_exported, runtime};

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");
/// The clock interface is there for its `datetime` type.
const IMPORTS: [&str; 3] =
    ["wasi:clocks/wall-clock@0.2.3", "wasi:filesystem/types@0.2.3", "wasi:filesystem/preopens@0.2.3"];

/// The imports of a component, and of each component directly inside it.
fn imports(wasm: &[u8]) -> (Vec<String>, Vec<Vec<String>>) {
    use wasmparser::{Parser, Payload};
    let (mut own, mut inner, mut depth) = (Vec::new(), Vec::new(), 0);
    for payload in Parser::new(0).parse_all(wasm) {
        match payload.unwrap() {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            Payload::ComponentSection { unchecked_range: range, .. } if depth == 1 => {
                inner.push(imports(&wasm[range]).0);
            }
            Payload::ComponentImportSection(section) if depth == 1 => {
                own.extend(section.into_iter().map(|import| import.unwrap().name.name.to_owned()));
            }
            _ => {}
        }
    }
    (own, inner)
}

#[test]
fn the_shipped_components_import_only_the_filesystem() {
    let of_the_wall = ["rootbound:files/changes@0.1.0", "rootbound:files/folders@0.1.0"];
    assert_eq!(runtime().imports(), [&IMPORTS[..], &of_the_wall].concat());
    for component in [Component::Full, Component::Files, Component::Flat] {
        assert_eq!(imports(component.bytes()).0, IMPORTS, "{component:?}");
    }
}

#[test]
fn the_parsers_import_only_our_interfaces() {
    let ours = |names: &[&str]| names.iter().map(|name| format!("rootbound:files/{name}@0.1.0")).collect();
    let documents: Vec<_> = ours(&["batch", "pages", "read", "search", "tools", "types", "write"]);
    let tables = ours(&["batch", "read", "tools", "types", "write"]);
    for (part, expected) in
        [(Part::Documents, documents), (Part::Tables, tables), (Part::Renderer, Vec::new())]
    {
        let mut imports = imports(part.wasm()).0;
        imports.sort();
        assert_eq!(imports, expected, "{part:?}");
    }
}

#[test]
fn the_files_component_runs_by_itself() {
    let scratch = Scratch::new();
    let sandbox = open_exported(scratch.put("a", "text").grant());
    assert_eq!(sandbox.read("a").unwrap(), b"text");
    assert!(sandbox.tools().all(|tool| tool.name != "write_report"));
}

fn sources(folder: &str, found: &mut Vec<String>) {
    for entry in Path::new(REPOSITORY).join(folder).read_dir().unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        match entry.file_type().unwrap().is_dir() {
            true if name != "target" => sources(&format!("{folder}/{name}"), found),
            false if !name.starts_with('.') && !name.ends_with(".md") => {
                found.push(format!("{folder}/{name}"))
            }
            _ => {}
        }
    }
}

#[test]
fn the_components_are_not_stale() {
    let read = |path: &str| std::fs::read(Path::new(REPOSITORY).join(path)).unwrap();
    let hex = |bytes: &[u8]| format!("{:x}", Sha256::digest(bytes));
    let mut paths = Vec::new();
    ["guest", "wit"].iter().for_each(|folder| sources(folder, &mut paths));
    paths.sort();
    let sums: String = paths.iter().map(|path| format!("{}  {path}\n", hex(&read(path)))).collect();
    let advice = "guest/ or wit/ changed since the components were built: run guest/build";
    assert!(hex(sums.as_bytes()).as_bytes() == read("host/components/sources.sha256"), "{advice}");
    for part in Part::ALL {
        assert_eq!(hex(part.wasm()), part.digest(), "{advice}");
    }
}
