//! Who may read a file, and what else it has besides its content.

use std::fs::File;
use std::io;

use super::platform::{attribute, attribute_names};
use super::stat::{Kind, Stat, Time};

const SETUID: u32 = 0o4000;
const SETGID: u32 = 0o2000;

/// Who may use a file. A copy of it is open to no more people.
#[derive(Clone, Copy)]
pub struct Permissions {
    pub(super) mode: u32,
    /// The group that the mode's group bits are for. With an access list, there is none.
    pub(super) group: Option<u32>,
}

/// All that a file has besides its content and its names.
#[derive(Clone)]
pub struct Attributes {
    pub mode: u32,
    pub owner: u32,
    pub group: u32,
    pub modified: Time,
    /// Names and values, sorted.
    pub extended: Vec<(Vec<u8>, Vec<u8>)>,
}

impl Permissions {
    /// No limit on who may read.
    pub const OPEN: Self = Self { mode: 0o777, group: None };
    pub const PRIVATE: Self = Self { mode: 0o700, group: None };

    /// These, without all who cannot read `source`.
    pub fn narrowed_by(self, source: Self) -> Self {
        let readers = [0o070, 0o007].into_iter().filter(|class| source.mode & class & 0o044 != 0);
        let mode = self.mode & readers.fold(0o700, |mode, class| mode | class);
        let group = match (self.mode & 0o004 != 0, source.mode & 0o004 != 0) {
            (true, _) => source.group,
            (false, true) => self.group,
            (false, false) => self.group.filter(|_| self.group == source.group),
        };
        Self { mode, group }
    }

    /// The mode to make something with, whatever its group will be.
    pub fn mode_for_new(self) -> u32 {
        // To the source, the members of another group are just others.
        self.mode & (0o707 | (self.mode & 0o007) << 3)
    }

    pub fn mode_for(self, copy: &Stat) -> u32 {
        let mode = if self.group == Some(copy.group) { self.mode } else { self.mode_for_new() };
        // A folder must stay fillable, and keeps a setgid bit that it inherited.
        if copy.kind == Kind::Folder { mode | 0o700 | (copy.mode & SETGID) } else { mode }
    }

    /// Whether people could read `file` whom these keep out.
    pub fn are_narrower_than(self, file: &Stat) -> bool {
        file.mode & !self.mode_for(file) & 0o044 != 0
    }
}

impl Attributes {
    pub fn of(file: &File, stat: &Stat) -> io::Result<Self> {
        let mut names = attribute_names(file)?;
        names.sort();
        // One that this user may not read could not be set again either.
        let with_value = |name: Vec<u8>| attribute(file, &name).ok().map(|value| (name, value));
        Ok(Self { extended: names.into_iter().filter_map(with_value).collect(), ..Self::of_stat(stat) })
    }

    pub fn of_stat(stat: &Stat) -> Self {
        Self {
            mode: stat.mode,
            owner: stat.owner,
            group: stat.group,
            modified: stat.modified,
            extended: Vec::new(),
        }
    }
}

impl Stat {
    /// Whether nobody may write it, or it is a program that runs with privileges.
    pub fn is_write_protected(&self) -> bool {
        // Without the group's execute bit, setgid gives no privilege.
        let is_privileged = self.mode & SETUID != 0 || (self.mode & SETGID != 0 && self.mode & 0o010 != 0);
        self.mode & 0o222 == 0 || (self.kind == Kind::File && is_privileged)
    }
}

pub fn may_write(folder: &File, name: &str) -> bool {
    super::require_writable(folder, name).is_ok()
}
