//! The shape of the wall, which its `mod.rs` describes and a reviewer relies on.

use std::path::Path;

use crate::support::state;

/// Each Rust file below `folder` in the repository, without its comments.
fn sources(folder: &str) -> Vec<(String, String)> {
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let code = |path: &str| {
        let text = std::fs::read_to_string(top.join(path)).unwrap();
        text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
    };
    state(&top)
        .into_keys()
        .filter(|path| path.ends_with(".rs"))
        .map(|path| (code(&path), path))
        .map(|(code, path)| (path, code))
        .collect()
}

/// The modules of each layer, from the top down, as the wall's own documentation lists them.
fn layers() -> Vec<Vec<&'static str>> {
    let diagram = include_str!("../../host/wall/mod.rs").split("```").nth(1).unwrap();
    let rows = diagram.lines().filter_map(|line| line.strip_prefix("//! ")).filter(|row| !row.is_empty());
    rows.map(|row| row.split("  ").next().unwrap().split(' ').collect()).collect()
}

#[test]
fn no_import_points_up() {
    let layers = layers();
    let layer_of = |module: &str| layers.iter().position(|layer| layer.contains(&module));
    let mut imports = 0;
    for (path, code) in sources("host/wall").into_iter().filter(|(path, _)| path != "mod.rs") {
        let module = path.split(['/', '.']).next().unwrap();
        let own = layer_of(module).unwrap_or_else(|| panic!("{module} is in no layer"));
        let is_top_file = path == format!("{module}.rs") || path == format!("{module}/mod.rs");
        for prefix in ["crate::wall::"].into_iter().chain(is_top_file.then_some("super::")) {
            for rest in code.split(prefix).skip(1) {
                let other = rest.split(|character: char| !character.is_ascii_lowercase()).next().unwrap();
                let is_below = layer_of(other).is_some_and(|layer| layer > own);
                assert!(is_below || other == module, "{path} imports {prefix}{other}");
                imports += 1;
            }
        }
    }
    assert!(imports > 100, "only {imports} imports were found");
}

#[test]
fn only_the_gate_changes_a_root() {
    let files = sources("host/wall");
    let users = files.iter().filter(|(path, code)| code.contains("sys::change") && !path.starts_with("sys/"));
    let folders: Vec<_> = users.map(|(path, _)| path.split('/').next().unwrap()).collect();
    assert!(!folders.is_empty() && folders.iter().all(|folder| *folder == "gate"), "{folders:?}");
    for (path, code) in files.iter().filter(|(path, _)| !path.starts_with("sys/")) {
        for way_round in [
            "fs::write",
            "fs::rename",
            "fs::remove",
            "fs::create",
            "OpenOptions",
            "File::create",
            "io::Write",
            "set_len",
            "set_permissions",
        ] {
            assert!(!code.contains(way_round), "{path} uses {way_round}");
        }
    }
}

#[test]
fn the_platform_is_in_sys() {
    for (path, code) in sources("host").iter().filter(|(path, _)| !path.contains("/sys/")) {
        assert!(!code.contains("rustix") && !code.contains("libc::"), "{path}");
        assert!(!(path.starts_with("wall/") && code.contains("os::unix")), "{path}");
    }
}
