//! Everything that this component can do to files. The component below confines each path.

use std::panic::RefUnwindSafe;

use rootbound_documents::files::Files;
use rootbound_kit::Result;

/// rusqlite asks the last three bounds of whatever a virtual table holds.
pub trait Tree: Files + Send + Sync + RefUnwindSafe {
    /// One page of all that is below `folder`.
    fn list(&self, folder: &str, include_ignored: bool, resume: Option<&str>) -> Result<Found<Entry>>;
    /// One page of the paths below `folder` that match `pattern`, ignored ones too.
    fn glob(&self, folder: &str, pattern: &str, resume: Option<&str>) -> Result<Found<String>>;
    /// Reads a whole file to describe it.
    fn inspect(&self, path: &str) -> Result<Details>;
}

pub struct Found<T> {
    pub items: Vec<T>,
    pub resume: Option<String>,
    /// What was skipped.
    pub note: Option<String>,
}

pub struct Entry {
    /// Relative to the listed folder.
    pub name: String,
    /// `file`, `dir`, `link` or `other`.
    pub kind: &'static str,
    pub size: u64,
}

pub struct Details {
    /// SHA-256, in hex.
    pub hash: String,
    /// Absent for a binary file, as is `encoding`.
    pub lines: Option<u64>,
    pub encoding: Option<String>,
}

/// The items of all pages and their notes, or nothing if there are over `most` items.
pub fn gather<T>(
    most: usize,
    page: impl Fn(Option<&str>) -> Result<Found<T>>,
) -> Result<Option<(Vec<T>, Vec<String>)>> {
    const MAX_NOTES: usize = 3;
    let (mut items, mut notes, mut resume) = (Vec::new(), Vec::new(), None::<String>);
    loop {
        let found = page(resume.as_deref())?;
        items.extend(found.items);
        notes.extend(found.note);
        if items.len() > most {
            return Ok(None);
        }
        resume = found.resume;
        if resume.is_none() {
            if notes.len() > MAX_NOTES {
                notes.splice(MAX_NOTES.., ["More was skipped.".into()]);
            }
            return Ok(Some((items, notes)));
        }
    }
}
