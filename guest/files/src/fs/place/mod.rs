//! A path within one preopen, and the WASI calls that look at it.

mod errors;
mod roots;

use rootbound_kit::{Code, Error, Result};

pub use self::roots::{Root, Roots};
use self::roots::{refuse_reserved, steps};
use super::{Descriptor, DescriptorFlags, DescriptorStat, ErrorCode, File, OpenFlags, PathFlags, printable};
use crate::wit::wasi::filesystem::types::DescriptorType;

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

#[derive(Clone)]
pub struct Place<'a> {
    pub(super) roots: &'a Roots,
    pub root: &'a Root,
    /// Relative to the root; `.` is the root itself. It may hold `..`, which the runtime judges.
    pub path: String,
    /// Whether the path was written with a final slash.
    pub wants_directory: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    Directory,
    Link,
    Other,
}

/// What makes a file the same file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Identity {
    pub inode: u64,
    pub device: u64,
}

impl From<DescriptorType> for Kind {
    fn from(kind: DescriptorType) -> Self {
        match kind {
            DescriptorType::RegularFile => Self::File,
            DescriptorType::Directory => Self::Directory,
            DescriptorType::SymbolicLink => Self::Link,
            _ => Self::Other,
        }
    }
}

impl Kind {
    pub fn of(stat: &DescriptorStat) -> Self {
        stat.type_.into()
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::File => "file",
            Self::Directory => "dir",
            Self::Link => "link",
            Self::Other => "other",
        }
    }
}

impl<'a> Place<'a> {
    pub(super) fn new(roots: &'a Roots, root: &'a Root, path: &str) -> Self {
        let names: Vec<_> = steps(path).collect();
        let wants_directory = path.ends_with('/') || path.ends_with("/.");
        Self {
            roots,
            root,
            path: if names.is_empty() { ".".into() } else { names.join("/") },
            wants_directory,
        }
    }

    /// As in a shell, `missing/..` leads nowhere. Taken as the folder above, a misspelt name would make a
    /// deletion take that folder, and a write would make folders for a path that then leads out.
    pub(super) fn require_folders_before_going_up(self) -> Result<Self> {
        if !steps(&self.path).any(|name| name == "..") {
            return Ok(self);
        }
        let is_missing = |place: &Self| {
            self.root.preopen.stat_at(PathFlags::SYMLINK_FOLLOW, &place.path).err()
                == Some(ErrorCode::NoEntry)
        };
        let Some(folder) =
            self.lineage().filter(|place| place.name() == "..").map(|up| up.parent()).find(is_missing)
        else {
            return Ok(self);
        };
        // Only the wording depends on this count: the path is refused either way.
        let depth = steps(&self.path).try_fold(0_usize, |depth, name| {
            if name == ".." { depth.checked_sub(1) } else { Some(depth + 1) }
        });
        Err(match depth {
            Some(_) => self.error(Code::NOT_FOUND, &format!("goes up from {folder}, which does not exist.")),
            None => self.failure(ErrorCode::NotPermitted),
        })
    }

    /// The path as the agent can use it again.
    pub fn shown(&self) -> String {
        match (self.root.is_main(), self.path.as_str()) {
            (true, path) => path.into(),
            (false, ".") => self.root.name.clone(),
            (false, path) => format!("{}/{path}", self.root.name),
        }
    }

    /// The folder that holds this place. The root is its own parent.
    pub fn parent(&self) -> Self {
        self.at(self.path.rsplit_once('/').map_or(".", |(parent, _)| parent).into())
    }

    pub fn join(&self, name: &str) -> Self {
        self.at(if self.path == "." { name.into() } else { format!("{}/{name}", self.path) })
    }

    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// The places from the root's child down to this one.
    pub fn lineage(&self) -> impl DoubleEndedIterator<Item = Self> {
        let ends = self.path.match_indices('/').map(|(end, _)| end).chain([self.path.len()]);
        ends.filter(|_| self.path != ".").map(|end| self.at(self.path[..end].into()))
    }

    pub(super) fn at(&self, path: String) -> Self {
        Self { roots: self.roots, root: self.root, path, wants_directory: false }
    }

    pub fn stat(&self) -> Result<DescriptorStat> {
        self.try_stat()?.ok_or_else(|| self.failure(ErrorCode::NoEntry))
    }

    pub fn lstat(&self) -> Result<DescriptorStat> {
        self.try_lstat()?.ok_or_else(|| self.failure(ErrorCode::NoEntry))
    }

    /// Returns `None` if nothing is here.
    pub fn try_stat(&self) -> Result<Option<DescriptorStat>> {
        self.stat_with(PathFlags::SYMLINK_FOLLOW)
    }

    pub fn try_lstat(&self) -> Result<Option<DescriptorStat>> {
        self.stat_with(PathFlags::empty())
    }

    fn stat_with(&self, flags: PathFlags) -> Result<Option<DescriptorStat>> {
        let stat = match self.path.as_str() {
            // Some hosts cannot describe a preopen itself.
            "." => self.root.open().and_then(|folder| folder.stat()),
            path => self.root.preopen.stat_at(flags, path),
        };
        match stat {
            Ok(stat) if self.wants_directory && Kind::of(&stat) != Kind::Directory => {
                // A final slash looks through a link, so one that leads out is reported as that.
                self.at(self.path.clone()).try_stat()?;
                Err(self.failure(ErrorCode::NotDirectory))
            }
            Ok(stat) => Ok(Some(stat)),
            Err(ErrorCode::NoEntry) => Ok(None),
            Err(code) => Err(self.failure(code)),
        }
    }

    pub fn is_folder(&self) -> bool {
        self.try_stat().is_ok_and(|stat| stat.is_some_and(|stat| Kind::of(&stat) == Kind::Directory))
    }

    pub fn identity(&self, flags: PathFlags) -> Option<Identity> {
        let hash = self.root.preopen.metadata_hash_at(flags, &self.path).ok()?;
        Some(Identity { inode: hash.lower, device: hash.upper })
    }

    /// The names that can be seen in this folder, which are none if it cannot be read.
    pub fn names(&self) -> impl Iterator<Item = String> + use<> {
        // Looking first keeps hosts without Rootbound's wall from blocking on a pipe.
        let folder =
            self.is_folder().then(|| self.open(OpenFlags::DIRECTORY, DescriptorFlags::READ).ok()).flatten();
        let entries = folder.and_then(|folder| folder.read_directory().ok());
        std::iter::from_fn(move || {
            loop {
                match entries.as_ref()?.read_directory_entry() {
                    Err(ErrorCode::IllegalByteSequence) => {}
                    entry => return Some(entry.ok()??.name),
                }
            }
        })
    }

    /// Where this place's links end, which need not exist.
    pub fn link_target(&self) -> Result<Self> {
        let mut place = self.clone();
        for _ in 0..MAX_LINKS {
            if place.try_lstat()?.is_none_or(|stat| Kind::of(&stat) != Kind::Link) {
                return Ok(place);
            }
            let target = self.root.preopen.readlink_at(&place.path).map_err(|code| self.failure(code))?;
            let target = self.roots.plain(&target);
            if self.roots.starts_at_top(&target) {
                return Err(self.failure(ErrorCode::NotPermitted));
            }
            refuse_reserved(&target)?;
            // An error speaks of the link, because its target may name something outside.
            let end = Self::new(self.roots, self.root, &place.parent().join(&target).path);
            place = end.require_folders_before_going_up().map_err(|error| {
                let is_outside = error.code == Code::OUTSIDE_ROOT;
                self.failure(if is_outside { ErrorCode::NotPermitted } else { ErrorCode::NoEntry })
            })?;
            if let Err(ErrorCode::NotPermitted) = self.root.preopen.stat_at(PathFlags::empty(), &place.path) {
                return Err(self.failure(ErrorCode::NotPermitted));
            }
        }
        Err(self.failure(ErrorCode::Loop))
    }

    pub fn require_file(&self, stat: &DescriptorStat) -> Result<()> {
        match Kind::of(stat) {
            Kind::File => Ok(()),
            Kind::Directory => Err(self.failure(ErrorCode::IsDirectory)),
            Kind::Link | Kind::Other => {
                Err(self.error(Code::NOT_REGULAR_FILE, "is a pipe, socket or device."))
            }
        }
    }

    pub fn open_file(&self) -> Result<File> {
        // Looking first keeps hosts without Rootbound's wall from blocking on a pipe.
        self.require_file(&self.stat()?)?;
        let descriptor =
            self.open(OpenFlags::empty(), DescriptorFlags::READ).map_err(|code| self.failure(code))?;
        Ok(File::new(descriptor, self.shown()))
    }

    pub fn open_directory(&self) -> Result<Descriptor> {
        if Kind::of(&self.stat()?) != Kind::Directory {
            return Err(self.error(Code::NOT_DIRECTORY, "is not a folder. Use read_file or file_info."));
        }
        self.open(OpenFlags::DIRECTORY, DescriptorFlags::READ).map_err(|code| self.failure(code))
    }

    pub fn open(
        &self,
        how: OpenFlags,
        access: DescriptorFlags,
    ) -> std::result::Result<Descriptor, ErrorCode> {
        self.root.preopen.open_at(PathFlags::SYMLINK_FOLLOW, &self.path, how, access)
    }

    /// An error whose message starts with this place and goes on with `predicate`.
    pub fn error(&self, code: Code, predicate: &str) -> Error {
        Error::new(code, format!("{self} {predicate}"))
    }
}

impl std::fmt::Display for Place<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(&printable(&self.shown()))
    }
}
