//! Landlock: the kernel holds this whole process to the roots and their histories, in case the first wall has a flaw.
//!
//! It binds the calling thread and those that it starts, so it is raised while there is only one.

use std::io;
use std::path::Path;

use anyhow::Result;
use rootbound::Root;
use rootbound::internal::{RootHistory, SYSTEM_FILES};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    #[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "only Linux has Landlock"))]
    Active,
    Unavailable,
}

impl std::fmt::Display for Status {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(if *self == Self::Active { "active" } else { "not available on this system" })
    }
}

/// What may be done at and below a path.
#[derive(Clone, Copy)]
pub enum Right {
    Read,
    /// Reading, but no listing.
    ReadKnownFiles,
    MakeFolders,
    Change,
    KeepHistory,
}

/// All that the process will be able to open.
#[derive(Default)]
pub struct Reach {
    #[cfg(target_os = "linux")]
    rights: Vec<(landlock::PathFd, Right)>,
}

impl Reach {
    /// For a process with one sandbox.
    pub fn of_sandbox(roots: &[Root], histories: &[RootHistory]) -> io::Result<Self> {
        let mut reach = Self::of_roots(roots)?;
        for history in histories {
            // One that cannot be opened cannot be used either, which is reported when it is needed.
            let _ = reach.add(&history.folder, Right::KeepHistory);
        }
        Ok(reach)
    }

    /// For a process that opens roots later. The library does without those that this system lacks.
    pub fn add_system_files(&mut self) {
        SYSTEM_FILES.iter().for_each(|path| _ = self.add(Path::new(path), Right::ReadKnownFiles));
    }

    pub fn of_roots(roots: &[Root]) -> io::Result<Self> {
        let mut reach = Self::default();
        for root in roots {
            reach.add(&root.path, if root.writable { Right::Change } else { Right::Read })?;
        }
        Ok(reach)
    }
}

#[cfg(target_os = "linux")]
impl Reach {
    pub fn add(&mut self, path: &Path, right: Right) -> io::Result<()> {
        self.rights.push((landlock::PathFd::new(path).map_err(io::Error::other)?, right));
        Ok(())
    }

    pub fn raise(self) -> Result<Status> {
        use landlock::{
            ABI, Access, AccessFs, AccessNet, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr,
            RulesetCreatedAttr, RulesetStatus, Scope,
        };

        // The first Landlock (before Linux 5.19) forbids every move between folders.
        let Ok(rules) =
            Ruleset::default().set_compatibility(CompatLevel::HardRequirement).handle_access(AccessFs::Refer)
        else {
            return Ok(Status::Unavailable);
        };
        let mut rules = rules
            .set_compatibility(CompatLevel::BestEffort)
            .handle_access(AccessFs::from_all(ABI::V6))?
            .handle_access(AccessNet::from_all(ABI::V6))?
            .scope(Scope::from_all(ABI::V6))?
            .create()?;
        for (path, right) in &self.rights {
            rules = rules.add_rule(PathBeneath::new(path, right.access()))?;
        }
        let is_enforced = rules.restrict_self()?.ruleset != RulesetStatus::NotEnforced;
        // A rule goes by the inode, and /proc keeps an inode only while it is open.
        let in_proc = self.rights.into_iter().filter(|(_, right)| matches!(right, Right::ReadKnownFiles));
        in_proc.for_each(std::mem::forget);
        Ok(if is_enforced { Status::Active } else { Status::Unavailable })
    }
}

#[cfg(target_os = "linux")]
impl Right {
    fn access(self) -> landlock::BitFlags<landlock::AccessFs> {
        use landlock::{AccessFs, make_bitflags};

        let read = make_bitflags!(AccessFs::{ReadFile | ReadDir});
        let write = make_bitflags!(AccessFs::{WriteFile | Truncate | MakeReg | MakeDir | RemoveFile | RemoveDir | Refer});
        // To Landlock, moving a link or pipe is making one.
        let moves = make_bitflags!(AccessFs::{MakeSym | MakeFifo | MakeSock});
        match self {
            Self::Read => read,
            Self::ReadKnownFiles => AccessFs::ReadFile.into(),
            Self::MakeFolders => AccessFs::MakeDir.into(),
            Self::Change => read | write | moves,
            Self::KeepHistory => read | write,
        }
    }
}

#[cfg(not(target_os = "linux"))]
impl Reach {
    pub fn add(&mut self, _: &Path, _: Right) -> io::Result<()> {
        Ok(())
    }

    pub fn raise(self) -> Result<Status> {
        Ok(Status::Unavailable)
    }
}
