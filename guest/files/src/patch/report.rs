//! What a patch does to each file, however many of its sections are about that file.

use std::collections::HashMap;

pub struct PatchedFile {
    /// `added`, `modified`, `deleted`, `moved` or `copied`.
    pub action: &'static str,
    pub path: String,
    /// Where it was moved or copied from.
    pub source: Option<String>,
    pub added_lines: u64,
    pub removed_lines: u64,
}

#[derive(Default)]
pub struct Report {
    /// An entry is gone once a later one has taken it in.
    files: Vec<Option<PatchedFile>>,
    /// The index of each path's entry.
    latest: HashMap<String, usize>,
}

impl Report {
    pub fn add(&mut self, mut file: PatchedFile) {
        let is_move = file.action == "moved";
        let earlier_path = file.source.as_ref().filter(|_| is_move).unwrap_or(&file.path);
        let slot = self.latest.get(earlier_path).map(|index| &mut self.files[*index]);
        // git's moves start from the files as they were before the commit, so two of them are no chain.
        let earlier = slot.and_then(|slot| slot.take_if(|earlier| !is_move || earlier.action == "modified"));
        if let Some(earlier) = earlier {
            file.added_lines += earlier.added_lines;
            file.removed_lines += earlier.removed_lines;
            match (earlier.action, file.action) {
                ("added" | "copied", "deleted") => return,
                ("moved", "deleted") => file.path = earlier.source.unwrap_or(file.path),
                ("deleted" | "modified", "added") => file.action = "modified",
                (_, "modified" | "added") => (file.action, file.source) = (earlier.action, earlier.source),
                _ => {}
            }
        }
        self.latest.insert(file.path.clone(), self.files.len());
        self.files.push(Some(file));
    }

    pub fn into_files(self) -> Vec<PatchedFile> {
        self.files.into_iter().flatten().collect()
    }
}
