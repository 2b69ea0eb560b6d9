//! What a git repository adds to `.gitignore` files: its own rules, and that no rule hides a tracked
//! file. Whatever of it cannot be read, because it is denied or outside the root, counts as empty.

use std::cell::OnceCell;
use std::rc::Rc;

use gix_glob::Pattern;

use super::index::tracked_paths;
use crate::fs::{Contents, File, Kind, Place, Roots, Stamp};
use crate::memo::Memo;

const MAX_SMALL_FILE: usize = 1 << 20;
const MAX_INDEX: usize = 64 << 20;

type Paths = Vec<Vec<u8>>;

thread_local! {
    /// An index ends with its own checksum, which its stamp covers. A few are kept, for submodules.
    static INDEXES: Memo<Stamp, Paths, 4> = const { Memo::new() };
}

pub struct Repository<'a> {
    git_folder: Option<Place<'a>>,
    pub excludes: Vec<Pattern>,
    pub ignores_case: bool,
    /// It is read when a rule first matches.
    tracked: OnceCell<Rc<Paths>>,
}

impl<'a> Repository<'a> {
    /// Returns `None` if there is no `.git` after `prefix`.
    pub fn open(roots: &'a Roots, prefix: &str) -> Option<Self> {
        let dot_git = roots.locate(&format!("{prefix}.git")).ok()?;
        let configured = dot_git.root.git_ignores_case.filter(|_| dot_git.path == ".git");
        let git_folder = match Kind::of(&dot_git.try_stat().ok()??) {
            Kind::Directory => Some(dot_git),
            // In a submodule or a worktree, this is a file that says where the folder is.
            _ => follow(roots, &dot_git.parent(), &read(&dot_git, MAX_SMALL_FILE), "gitdir:"),
        };
        let shared = git_folder.as_ref().map(|folder| {
            follow(roots, folder, &read(&folder.join("commondir"), MAX_SMALL_FILE), "")
                .unwrap_or(folder.clone())
        });
        let excludes = shared.as_ref().map(|folder| read(&folder.join("info/exclude"), MAX_SMALL_FILE));
        // git's config is a secret. Unless the host has read it, the disk is tried as `git init` tries it.
        let has_lower_case_head =
            |folder: &Place<'_>| folder.join("head").try_lstat().is_ok_and(|stat| stat.is_some());
        Some(Self {
            excludes: parse_rules(&excludes.unwrap_or_default()),
            ignores_case: configured.unwrap_or_else(|| shared.as_ref().is_some_and(has_lower_case_head)),
            git_folder,
            tracked: OnceCell::new(),
        })
    }

    /// Whether the index has this path, or any below it.
    pub fn tracks(&self, path: &str) -> bool {
        let tracked = self.tracked.get_or_init(|| self.read_index().unwrap_or_default());
        let first_from =
            |start: &[u8]| tracked.get(tracked.partition_point(|other| other.as_slice() < start));
        let folder = format!("{path}/").into_bytes();
        first_from(path.as_bytes()).is_some_and(|other| other == path.as_bytes())
            || first_from(&folder).is_some_and(|other| other.starts_with(&folder))
    }

    fn read_index(&self) -> Option<Rc<Paths>> {
        let index = open(&self.git_folder.as_ref()?.join("index"))?;
        let key = index.stamp().ok()?;
        let parse = || index.read(0, MAX_INDEX).map(|bytes| tracked_paths(&bytes));
        INDEXES.with(|memo| memo.get_or_make(key, parse)).ok()
    }
}

pub fn parse_rules(bytes: &[u8]) -> Vec<Pattern> {
    let knows_precious_files = false;
    gix_ignore::parse(bytes, knows_precious_files).map(|(pattern, ..)| pattern).collect()
}

fn read(place: &Place<'_>, most: usize) -> Vec<u8> {
    open(place).and_then(|file| file.read(0, most).ok()).unwrap_or_default()
}

fn open(place: &Place<'_>) -> Option<File> {
    place.try_stat().ok()??;
    place.open_file().ok()
}

/// The place that a one-line file names after `label`, from `folder`.
fn follow<'a>(roots: &'a Roots, folder: &Place<'a>, line: &[u8], label: &str) -> Option<Place<'a>> {
    let path = str::from_utf8(line).ok()?.strip_prefix(label)?.trim();
    match path.chars().next()? {
        _ if roots.is_absolute(path) => roots.locate(path).ok(),
        _ => Some(folder.join(path)),
    }
}
