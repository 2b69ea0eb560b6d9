//! The files that go into a report, which come only from the root that it is written to.
//!
//! A report gets sent on. An image or a template from another mount would carry that mount's bytes with it.

use percent_encoding::percent_decode_str;
use rootbound_kit::{Code, Error};

use crate::files::{Files, Location};

/// Why a file is not used.
#[derive(Clone, PartialEq, Eq)]
pub struct Refusal {
    pub code: Code,
    pub reason: &'static str,
}

const URL: Refusal = Refusal { code: Code::INVALID_ARGUMENT, reason: "a URL, not a path" };
const NOT_FOUND: Refusal = Refusal { code: Code::NOT_FOUND, reason: "not found" };
pub const OTHER_MOUNT: Refusal =
    Refusal { code: Code::OUTSIDE_ROOT, reason: "outside the report's root, in another mount" };

#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub files: &'a dyn Files,
    pub report: &'a Location,
}

impl Sources<'_> {
    /// The content of the file that `source` names, if it has at most `limit` bytes.
    pub fn read(self, source: &str, limit: usize) -> Result<Vec<u8>, Refusal> {
        if is_url(source) {
            return Err(URL);
        }
        let mut first_refusal = None;
        for path in self.readings(source) {
            match self.read_path(&path, limit) {
                Err(refusal) if [Code::NOT_FOUND, Code::OUTSIDE_ROOT].contains(&refusal.code) => {
                    first_refusal = first_refusal.or(Some(refusal));
                }
                outcome => return outcome,
            }
        }
        Err(first_refusal.unwrap_or(NOT_FOUND))
    }

    /// What `source` may mean: a path as the tools take it, or one from the report's folder.
    fn readings(self, source: &str) -> Vec<String> {
        let mut paths = vec![source.to_owned(), percent_decode_str(source).decode_utf8_lossy().into()];
        paths.dedup();
        if let Some((folder, _)) = self.report.path.rsplit_once('/').filter(|_| !source.starts_with('/')) {
            paths.extend(paths.clone().iter().map(|path| format!("{folder}/{path}")));
        }
        paths
    }

    fn read_path(self, path: &str, limit: usize) -> Result<Vec<u8>, Refusal> {
        if self.files.locate(path).map_err(refusal)?.root.name != self.report.root.name {
            return Err(OTHER_MOUNT);
        }
        self.files.read_whole(path, limit).map_err(refusal)
    }
}

/// This only chooses the wording: as a path, a URL could not leave the root either.
fn is_url(source: &str) -> bool {
    let scheme = source.split_once(':').map(|(scheme, rest)| (scheme.to_ascii_lowercase(), rest));
    source.starts_with("//")
        || scheme.is_some_and(|(scheme, rest)| rest.starts_with("//") || matches!(&*scheme, "file" | "data"))
}

fn refusal(error: Error) -> Refusal {
    if [Code::NOT_FOUND, Code::NOT_DIRECTORY].contains(&error.code) {
        return NOT_FOUND;
    }
    let known = [
        (Code::OUTSIDE_ROOT, "outside the report's root"),
        (Code::DENIED, "denied"),
        (Code::TOO_LARGE, "too large"),
    ];
    let found = known.into_iter().find(|(code, _)| *code == error.code);
    Refusal { code: error.code, reason: found.map_or("not a readable file", |(_, reason)| reason) }
}
