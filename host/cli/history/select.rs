//! From the flags that choose entries to a selection.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use rootbound::{Root, Selection, internal};

use crate::arguments::{Moment, SelectFlags};

impl SelectFlags {
    /// The folder and the ids that were given without a flag.
    pub fn targets(&self, may_have_dir: bool) -> Result<(Option<PathBuf>, Vec<String>)> {
        let (mut dir, mut ids) = (None, Vec::new());
        for (index, target) in self.targets.iter().enumerate() {
            let id = target.to_string_lossy().trim().to_ascii_lowercase();
            match target.is_dir() {
                true if index == 0 && may_have_dir => dir = Some(target.clone()),
                _ if internal::is_entry_id(&id) => ids.push(id),
                _ => bail!(
                    "{target:?} is no folder, and an id is eight letters, as `rootbound log` shows. Select a file with --path"
                ),
            }
        }
        ensure!(ids.is_empty() || self.since.is_none(), "an id cannot be used with --since");
        Ok((dir, ids))
    }

    /// Whether this means the latest call.
    pub fn is_default(&self, ids: &[String]) -> bool {
        ids.is_empty() && self.since.is_none() && self.until.is_none() && self.session.is_none()
    }

    /// A plain path starts in the `working` folder, if that is in one of the `roots`.
    pub fn selection(&self, ids: Vec<String>, roots: &[Root], working: Option<&Path>) -> Selection {
        let mut selection = match &self.since {
            Some(Moment::Entry(id)) => Selection::since_entry(id),
            Some(Moment::Time(time)) => Selection::since(*time),
            None => Selection::new().entries(ids),
        };
        selection = match &self.until {
            Some(Moment::Entry(id)) => selection.until_entry(id),
            Some(Moment::Time(time)) => selection.until(*time),
            None => selection,
        };
        selection = self.session.iter().fold(selection, Selection::session);
        let working = working.filter(|working| {
            roots
                .iter()
                .any(|root| working.starts_with(&root.path) && (*working != root.path || root.name != "."))
        });
        let from_working = |pattern: &String| {
            let (sign, path) = pattern.split_at(usize::from(pattern.starts_with('!')));
            let is_plain = !path.contains(['*', '?']) && (sign.is_empty() || path.contains('/'));
            let joined = working.filter(|_| is_plain).map(|working| working.join(path));
            let joined = joined.filter(|joined| !path.contains(['[', '{']) || joined.exists());
            joined.map_or(pattern.clone(), |path| format!("{sign}{}", path.display()))
        };
        self.path.iter().map(from_working).fold(selection, Selection::path)
    }
}
