//! Folders that are given without a flag, as the reference MCP server takes them.

use std::path::{Path, PathBuf};

use crate::arguments::{Folders, GrantFlags};
use crate::values::Mount;

impl Folders {
    /// The flags that say the same.
    pub fn add_to(self, mut flags: GrantFlags) -> GrantFlags {
        let Some(root) = self.dirs.first() else { return flags };
        flags.root = Some(root.clone());
        let real: Vec<_> = self.dirs.iter().map(|dir| dir.canonicalize().unwrap_or(dir.clone())).collect();
        for (index, dir) in self.dirs.iter().enumerate().skip(1) {
            let holds_it = |(other, outer): &(usize, &PathBuf)| {
                real[index].starts_with(outer) && (real[index] != **outer || *other < index)
            };
            // Grants may not overlap, and its full path leads to it anyway.
            if let Some((_, outer)) = real.iter().enumerate().find(holds_it) {
                tracing::info!("{} is in {}, so it needs no mount", dir.display(), outer.display());
                continue;
            }
            let name = free_name(dir.file_name().map_or(&real[index], |_| dir), root, &flags);
            flags.mount.push((name, Mount { path: dir.clone(), read_only: false }));
        }
        flags
    }
}

/// The folder's own name, with a number if another mount has that or it would hide a part of the root.
fn free_name(dir: &Path, root: &Path, flags: &GrantFlags) -> String {
    let own = dir.file_name().unwrap_or_default().to_string_lossy();
    let is_taken = |name: &String| {
        flags.mount.iter().any(|(other, _)| other == name) || root.join(name).symlink_metadata().is_ok()
    };
    let mut name = own.to_string();
    let mut number = 1;
    while is_taken(&name) {
        number += 1;
        name = format!("{own}-{number}");
    }
    name
}
