//! A real source tree to search: copies of the crates that this project depends on.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

/// Copies whole crates into `folder`, in name order, until it holds `files` files.
pub fn copy_dependencies(folder: &Path, files: usize) {
    let mut metadata = Command::new(env!("CARGO"));
    metadata.args([
        "metadata",
        "--locked",
        "--offline",
        "--format-version=1",
        "--filter-platform=host-tuple",
    ]);
    let output = metadata.current_dir(env!("CARGO_MANIFEST_DIR")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let crates =
        metadata["packages"].as_array().unwrap().iter().filter(|package| package["source"].is_string());
    let mut copied = 0;
    for package in crates {
        let source = Path::new(package["manifest_path"].as_str().unwrap()).parent().unwrap();
        copied += copy(source, &folder.join(source.file_name().unwrap()));
        if copied >= files {
            return;
        }
    }
    panic!("the dependencies have only {copied} files");
}

/// Returns how many files it copied.
pub fn copy(from: &Path, to: &Path) -> usize {
    std::fs::create_dir_all(to).unwrap();
    let copy_entry = |entry: std::fs::DirEntry| match entry.file_type().unwrap().is_dir() {
        true => copy(&entry.path(), &to.join(entry.file_name())),
        false => std::fs::copy(entry.path(), to.join(entry.file_name())).map(|_| 1).unwrap(),
    };
    from.read_dir().unwrap().map(Result::unwrap).map(copy_entry).sum()
}
