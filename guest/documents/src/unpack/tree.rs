//! The files and folders that an archive would make, checked as they are added.

use std::collections::BTreeMap;
use std::io::Read;

use rootbound_kit::{Code, excerpt};

use super::filter::Filter;
use crate::archive::{BROKEN, Entry, Kind};
use crate::read::problem::{Outcome, Problem};

/// The content is held here and once more by the component that writes it, within 256 MiB together.
const MAX_BYTES: usize = 100 << 20;
const MAX_ENTRIES: usize = 10_000;
const MAX_NAME: usize = 1024;
const LEAVE_OUT: &str = "Leave it out with `glob`, or ask for another copy.";

#[derive(Default)]
pub struct Tree {
    /// By their paths. A folder has no content.
    pub entries: BTreeMap<String, Option<Vec<u8>>>,
    pub bytes: usize,
    /// The paths of the links and devices.
    pub left_out: Vec<String>,
    pub has_finder_data: bool,
    pub has_executables: bool,
    /// Whether the filter has picked anything.
    pub has_match: bool,
    /// tar updates a file by adding it again.
    later_wins: bool,
}

impl Tree {
    pub fn new(later_wins: bool) -> Self {
        Self { later_wins, ..Self::default() }
    }

    pub fn add(&mut self, name: &str, entry: &Entry, filter: &Filter, content: &mut dyn Read) -> Outcome<()> {
        let refused =
            |code, what: &str| Problem::Refused(code, format!("has an entry, {}, {what}", excerpt(name)));
        if name.len() > MAX_NAME {
            return Err(refused(
                Code::TOO_LARGE,
                "whose name is over 1,024 bytes long. Ask for another copy.",
            ));
        }
        let (path, is_folder) = (normal(name), entry.kind == Kind::Folder);
        if (path.is_empty() && is_folder) || !filter.picks(&path, is_folder) {
            return Ok(());
        }
        if path.is_empty() || leads_out(name) {
            return Err(refused(
                Code::OUTSIDE_ROOT,
                &format!("that leads out of the destination. {LEAVE_OUT}"),
            ));
        }
        if path.split('/').any(|step| step == "__MACOSX") {
            self.has_finder_data = true;
            return Ok(());
        }
        self.has_match = true;
        // A file that tar is given twice becomes a link to itself.
        if matches!(&entry.kind, Kind::Link(Some(target)) if normal(target) == path && self.entries.contains_key(&path))
        {
            return Ok(());
        }
        let earlier = self.entries.remove(&path);
        let is_repeated = entry.is_repeated || earlier.is_some();
        let are_folders = is_folder && !matches!(earlier, Some(Some(_)));
        if is_repeated && !are_folders && !self.later_wins {
            return Err(refused(Code::AMBIGUOUS, &format!("whose name another has too. {LEAVE_OUT}")));
        }
        self.bytes -= earlier.flatten().map_or(0, |content| content.len());
        if self.entries.len() + self.left_out.len() >= MAX_ENTRIES {
            return Err(too_large("has over 10,000 entries to unpack"));
        }
        match entry.kind {
            Kind::File => {
                let content = self.expand(entry.size, content)?;
                self.has_executables |= entry.is_executable;
                self.entries.insert(path, Some(content));
            }
            Kind::Folder => _ = self.entries.insert(path, None),
            Kind::Link(_) | Kind::Device => self.left_out.push(path),
            Kind::Encrypted => {
                return Err(refused(Code::NOT_TEXT, "that is encrypted. Ask for a copy without a password."));
            }
            Kind::Unsupported(how) => {
                return Err(refused(
                    Code::NOT_TEXT,
                    &format!("that is {how}, which is not supported. {LEAVE_OUT}"),
                ));
            }
        }
        Ok(())
    }

    /// Refuses a file where another entry needs a folder.
    pub fn check_folders(&self) -> Outcome<()> {
        match self.entries.iter().find(|(path, content)| content.is_some() && self.has_children(path)) {
            Some((path, _)) => {
                let predicate = format!("has both a file and a folder {}. {LEAVE_OUT}", excerpt(path));
                Err(Problem::Refused(Code::AMBIGUOUS, predicate))
            }
            None => Ok(()),
        }
    }

    /// The files and the empty folders. Writing them makes the other folders.
    pub fn into_leaves(self) -> impl Iterator<Item = (String, Option<Vec<u8>>)> {
        let are_leaves: Vec<_> = self.entries.keys().map(|path| !self.has_children(path)).collect();
        self.entries.into_iter().zip(are_leaves).filter_map(|(entry, is_leaf)| is_leaf.then_some(entry))
    }

    fn has_children(&self, path: &str) -> bool {
        let start = format!("{path}/");
        self.entries.range(start.clone()..).next().is_some_and(|(next, _)| next.starts_with(&start))
    }

    /// No more is expanded than the entry declares, so that its size can be counted and allocated ahead.
    fn expand(&mut self, declared: u64, content: &mut dyn Read) -> Outcome<Vec<u8>> {
        let size = usize::try_from(declared).ok().filter(|size| *size <= MAX_BYTES - self.bytes);
        let mut bytes = vec![0; size.ok_or_else(|| too_large("expands to over 100 MiB"))?];
        // The read after the end verifies the checksum.
        if content.read_exact(&mut bytes).is_err() || !matches!(content.read(&mut [0]), Ok(0)) {
            return Err(BROKEN);
        }
        self.bytes += bytes.len();
        Ok(bytes)
    }
}

fn too_large(how: &str) -> Problem {
    Problem::Refused(Code::TOO_LARGE, format!("{how}, the most for one call. Take a part of it with `glob`."))
}

fn normal(name: &str) -> String {
    name.split('/').filter(|step| !matches!(*step, "" | ".")).collect::<Vec<_>>().join("/")
}

/// Whether it does on any system. On Windows a backslash separates names too.
fn leads_out(name: &str) -> bool {
    let has_drive = matches!(normal(name).as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic());
    has_drive || name.starts_with(['/', '\\']) || name.split(['/', '\\']).any(|step| step == "..")
}
