//! Makes steps one by one, and takes them back if one fails.
//!
//! WASI cannot give a new file the old one's mode, so a file is rewritten in place. One with other hard links is
//! replaced, since those may lie outside the root.

use std::collections::BTreeMap;

use crate::exports::rootbound::files::changes::{Expected, Refusal, Removal, Report};
use crate::path::{Path, Result, scan, write_all};
use crate::wasi::filesystem::types::{
    Descriptor, DescriptorFlags, DescriptorStat, DescriptorType, ErrorCode, NewTimestamp, OpenFlags,
    PathFlags,
};

/// The most old content of one file that is held, to be put back after a failure.
const MAX_KEPT: u64 = 64 << 20;

pub struct Step {
    pub at: Path,
    pub old: Expected,
    pub work: Work,
}

pub enum Work {
    Put(Vec<u8>),
    Append(Vec<u8>),
    MakeFolder,
    Remove(Removal),
    Rename(Path),
    Copy { from: Path, is_move: bool },
}

/// What it takes to go back on a change at a path.
enum Made {
    Created,
    /// The old content from `start` on.
    Rewritten {
        start: u64,
        old: Vec<u8>,
    },
    MovedFrom(Path),
    /// What was there has this reserved name until every step is made.
    SetAside(Path),
    RemovedFolder,
    Irreversible,
}

#[derive(Default)]
struct Commit {
    made: Vec<(Path, Made)>,
    /// For the changes that wrote a file, by their index, the version that they left.
    left: BTreeMap<usize, Version>,
    unlinked_files: usize,
}

type Version = (DescriptorType, u64, Option<(u64, u32)>);

/// Writes a file's content, and returns its size.
type Fill<'a> = &'a dyn Fn(&Descriptor) -> Result<u64>;

pub fn make_all(steps: &[Step]) -> std::result::Result<Report, Refusal> {
    let mut commit = Commit::default();
    let mut made = steps.iter().enumerate().try_for_each(|(index, step)| {
        commit.make(step, index + 1 == steps.len()).map_err(|code| (index, code))
    });
    made = made.and_then(|()| commit.finish().map_err(|code| (steps.len().saturating_sub(1), code)));
    if let Err((index, code)) = made {
        let failures = (0..commit.made.len()).rev().filter(|index| commit.take_back(*index).is_err()).count();
        return Err(refusal(index, code, failures > 0));
    }
    let note = match commit.unlinked_files {
        0 => None,
        1 => {
            Some("A file had other hard links, so it was replaced by a new one with the default mode.".into())
        }
        count => Some(format!(
            "{count} files had other hard links, so they were replaced by new ones with the default mode."
        )),
    };
    Ok(Report { note })
}

pub fn refusal(step: usize, code: ErrorCode, is_partly_made: bool) -> Refusal {
    Refusal { step: step as u32, code, is_guard: false, is_partly_made }
}

impl Step {
    /// Returns what is at the step's path, if that is as expected.
    pub fn compare(&self) -> Result<Option<DescriptorStat>> {
        let found = self.at.lstat()?;
        let is_expected = match &self.old {
            Expected::Anything => true,
            Expected::Absent => found.is_none(),
            Expected::Version(old) => found.as_ref().map(version) == Some(version(old)),
        };
        if is_expected { Ok(found) } else { Err(ErrorCode::Interrupted) }
    }
}

impl Commit {
    fn make(&mut self, step: &Step, is_last: bool) -> Result<()> {
        let (at, found) = (&step.at, step.compare()?);
        if found.is_none() && !matches!(step.work, Work::Remove(_)) {
            self.make_folders(&at.parent())?;
        }
        let is_whole = matches!(step.old, Expected::Anything);
        let is_folder = found.is_some_and(|stat| stat.type_ == DescriptorType::Directory);
        match (&step.work, found) {
            (Work::Append(bytes), Some(stat)) => self.append(at, &stat, bytes),
            (Work::Put(bytes) | Work::Append(bytes), _) => {
                self.put(at, found, is_whole, &|file| write_all(file, 0, bytes))
            }
            (Work::MakeFolder, _) => self.make_folder(at),
            (Work::Remove(Removal::EmptyFolder), _) => self.remove_folder(at),
            (Work::Remove(Removal::File), _) if is_folder => Err(ErrorCode::IsDirectory),
            (Work::Remove(_), _) => self.remove(at),
            (Work::Rename(from), Some(_))
                if from.path.to_lowercase() != at.path.to_lowercase() && !is_folder =>
            {
                // A last step replaces the file at once, which no crash can leave half done.
                if !is_last {
                    self.remove(at)?;
                }
                self.rename(from, at)?;
                self.made.extend(is_last.then(|| (at.clone(), Made::Irreversible)));
                Ok(())
            }
            (Work::Rename(from), _) => self.rename(from, at),
            (Work::Copy { from, is_move }, _) => {
                if is_folder {
                    self.remove_folder(at)?;
                } else if found.is_some() && *is_move {
                    self.remove(at)?;
                }
                self.copy(from, at, *is_move)?;
                if *is_move { self.remove(from) } else { Ok(()) }
            }
        }?;
        if matches!(step.work, Work::Put(_) | Work::Append(_)) && !is_last {
            self.left.extend(at.lstat()?.map(|stat| (self.made.len() - 1, version(&stat))));
        }
        Ok(())
    }

    /// Leaves alone what someone else has saved meanwhile.
    fn take_back(&self, index: usize) -> Result<()> {
        let (at, made) = &self.made[index];
        let now = at.lstat()?.as_ref().map(version);
        let is_taken = |path: &Path| path.lstat().map(|found| found.is_some());
        match made {
            _ if self.left.get(&index).is_some_and(|left| Some(left) != now.as_ref()) => {
                Err(ErrorCode::Interrupted)
            }
            Made::Created if at.is_folder()? => at.root.remove_directory_at(&at.path),
            Made::Created => at.root.unlink_file_at(&at.path),
            Made::Rewritten { start, old } => {
                let file = at.open(OpenFlags::empty(), DescriptorFlags::WRITE)?;
                file.set_size(start + old.len() as u64)?;
                write_all(&file, *start, old)?;
                file.sync()
            }
            Made::MovedFrom(from)
                if from.path.to_lowercase() != at.path.to_lowercase() && is_taken(from)? =>
            {
                Err(ErrorCode::Exist)
            }
            Made::MovedFrom(from) => at.rename_to(from),
            Made::SetAside(_) if now.is_some() => Err(ErrorCode::Exist),
            Made::SetAside(aside) => aside.rename_to(at),
            Made::RemovedFolder => at.root.create_directory_at(&at.path),
            Made::Irreversible => Err(ErrorCode::NotRecoverable),
        }
    }

    fn make_folders(&mut self, folder: &Path) -> Result<()> {
        if folder.path == "." || folder.root.stat_at(PathFlags::SYMLINK_FOLLOW, &folder.path).is_ok() {
            return Ok(());
        }
        self.make_folders(&folder.parent())?;
        self.make_folder(folder)
            .map_err(|code| if code == ErrorCode::Exist { ErrorCode::NotDirectory } else { code })
    }

    fn make_folder(&mut self, at: &Path) -> Result<()> {
        at.root.create_directory_at(&at.path)?;
        self.made.push((at.clone(), Made::Created));
        Ok(())
    }

    fn remove_folder(&mut self, at: &Path) -> Result<()> {
        at.root.remove_directory_at(&at.path)?;
        self.made.push((at.clone(), Made::RemovedFolder));
        Ok(())
    }

    /// `is_whole` says that the content does not build on the old. Opening with `truncate` tells that to the host.
    fn put(
        &mut self,
        at: &Path,
        found: Option<DescriptorStat>,
        is_whole: bool,
        fill: Fill<'_>,
    ) -> Result<()> {
        let Some(stat) = found else {
            let file = at.create()?;
            self.made.push((at.clone(), Made::Created));
            return fill(&file).and_then(|_| file.sync());
        };
        let mut old = Vec::new();
        let mut made = Made::Irreversible;
        let access = if stat.link_count > 1 {
            DescriptorFlags::READ
        } else {
            DescriptorFlags::READ | DescriptorFlags::WRITE
        };
        let mut file = at.open(OpenFlags::empty(), access)?;
        if stat.size <= MAX_KEPT {
            scan(&file, |_, block| {
                old.extend(block);
                Ok(())
            })?;
            made = Made::Rewritten { start: 0, old };
        }
        if stat.link_count > 1 {
            self.replace(at, fill)?;
            self.made.push((at.clone(), made));
            return Ok(());
        }
        if is_whole {
            file = at.open(OpenFlags::TRUNCATE, DescriptorFlags::WRITE)?;
        }
        self.made.push((at.clone(), made));
        file.set_size(fill(&file)?)?;
        file.sync()
    }

    fn append(&mut self, at: &Path, stat: &DescriptorStat, bytes: &[u8]) -> Result<()> {
        let made = (at.clone(), Made::Rewritten { start: stat.size, old: Vec::new() });
        if stat.link_count > 1 {
            self.replace(at, &|file| write_all(file, copy_contents(at, file)?, bytes))?;
            self.made.push(made);
            return Ok(());
        }
        let file = at.open(OpenFlags::empty(), DescriptorFlags::WRITE)?;
        self.made.push(made);
        write_all(&file, stat.size, bytes)?;
        file.sync()
    }

    fn replace(&mut self, at: &Path, fill: Fill<'_>) -> Result<()> {
        let temp = at.free_name_beside()?;
        let written = temp.create().and_then(|file| fill(&file).and_then(|_| file.sync()));
        written.and_then(|()| temp.rename_to(at)).inspect_err(|_| _ = temp.remove_whole())?;
        self.unlinked_files += 1;
        Ok(())
    }

    fn remove(&mut self, at: &Path) -> Result<()> {
        let aside = at.free_name_beside()?;
        if at.rename_to(&aside).is_ok() {
            self.made.push((at.clone(), Made::SetAside(aside.clone())));
            return aside.require_removable();
        }
        // Rootbound's host reserves that name, and a full disk may have no room for it.
        let is_folder = at.is_folder()?;
        let removed = at.remove_whole();
        if removed.is_ok() || is_folder {
            self.made.push((at.clone(), Made::Irreversible));
        }
        removed
    }

    fn rename(&mut self, from: &Path, to: &Path) -> Result<()> {
        let mut from = from.clone();
        // A disk that ignores case may take a rename to another spelling as nothing to do.
        if from.path.to_lowercase() == to.path.to_lowercase() {
            let between = Path { path: format!("{}-renaming", from.path), ..from.clone() };
            if between.lstat()?.is_none() {
                from.rename_to(&between)?;
                self.made.push((between.clone(), Made::MovedFrom(std::mem::replace(&mut from, between))));
            }
        }
        from.rename_to(to)?;
        self.made.push((to.clone(), Made::MovedFrom(from)));
        Ok(())
    }

    fn copy(&mut self, from: &Path, to: &Path, keeps_time: bool) -> Result<()> {
        let source = from.root.stat_at(PathFlags::SYMLINK_FOLLOW, &from.path)?;
        if source.type_ != DescriptorType::Directory {
            return self.put(to, to.lstat()?, true, &|file| {
                let size = copy_contents(from, file)?;
                if let Some(time) = source.data_modification_timestamp.filter(|_| keeps_time) {
                    // Not every host can.
                    let _ = file.set_times(NewTimestamp::NoChange, NewTimestamp::Timestamp(time));
                }
                Ok(size)
            });
        }
        let mut entries = from.entries()?;
        entries
            .retain(|entry| matches!(entry.type_, DescriptorType::RegularFile | DescriptorType::Directory));
        self.make_folder(to)?;
        entries
            .iter()
            .try_for_each(|entry| self.copy(&from.join(&entry.name), &to.join(&entry.name), keeps_time))
    }

    /// Syncs the folders, and then lets go of what was set aside.
    fn finish(&mut self) -> Result<()> {
        let folders: BTreeMap<_, _> = self
            .made
            .iter()
            .map(|(path, _)| ((path.root.handle(), path.parent().path), path.parent()))
            .collect();
        folders.values().try_for_each(Path::sync_folder)?;
        for index in 0..self.made.len() {
            let (at, Made::SetAside(aside)) = &self.made[index] else { continue };
            let (at, removed) = (at.clone(), aside.remove_whole());
            self.made.push((at, Made::Irreversible));
            removed?;
        }
        Ok(())
    }
}

fn copy_contents(from: &Path, to: &Descriptor) -> Result<u64> {
    let source = from.open(OpenFlags::empty(), DescriptorFlags::READ)?;
    scan(&source, |offset, block| write_all(to, offset, block).map(drop))
}

fn version(stat: &DescriptorStat) -> Version {
    (stat.type_, stat.size, stat.data_modification_timestamp.map(|time| (time.seconds, time.nanoseconds)))
}
