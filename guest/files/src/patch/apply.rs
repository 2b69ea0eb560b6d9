//! Applying a patch: every section to the draft, and then the draft as one transaction.

use rootbound_kit::{Code, Error, Result, Settings, remarks};

use super::draft::{Draft, Version};
use super::failures::Failures;
use super::fit::Budget;
use super::hunk::Sign;
use super::parse::{Patch, parse};
use super::remarks::{Remark, Remarks};
use super::report::{PatchedFile, Report};
use super::section::{Dialect, Operation, Section, Subject};
use super::splice;
use super::targets::{self, Folders};
use crate::change::{Editable, Load, Refused, Slips, read_to_carry, read_to_edit, remove_emptied_folders};
use crate::fs::{ErrorCode, Kind, Place, Roots};

pub struct Patched {
    /// Those that change, each once, in the order of the patch.
    pub files: Vec<PatchedFile>,
    pub note: Option<String>,
}

struct Patcher<'a> {
    roots: &'a Roots,
    settings: &'a Settings,
    draft: Draft<'a>,
    budget: Budget,
    failures: Failures,
    remarks: Remarks,
    report: Report,
    slips: Slips,
    /// What a diff deletes or moves. As with git and patch, a folder goes with its last file.
    vacated: Vec<Place<'a>>,
}

/// A file that is moved or copied.
struct Source<'a> {
    place: Place<'a>,
    version: Version<'a>,
}

pub fn apply_patch(
    roots: &Roots,
    settings: &Settings,
    text: &str,
    dry_run: bool,
    slips: Slips,
) -> Result<Patched> {
    let Patch { sections, remarks: own_remarks } = parse(text)?;
    Load::check_files(sections.len())?;
    let mut patcher = Patcher {
        roots,
        settings,
        draft: Draft::default(),
        budget: Budget::default(),
        failures: Failures::default(),
        remarks: own_remarks,
        report: Report::default(),
        slips,
        vacated: Vec::new(),
    };
    for commit in sections.chunk_by(|one, next| one.commit == next.commit) {
        patcher.add_commit(commit)?;
    }
    patcher.failures.into_result()?;
    let how_stored = patcher.draft.into_transaction(roots)?.finish(dry_run).map_err(Refused::of_many)?;
    if !dry_run {
        remove_emptied_folders(&patcher.vacated);
    }
    Ok(Patched { files: patcher.report.into_files(), note: remarks([patcher.remarks.note(), how_stored]) })
}

impl<'a> Patcher<'a> {
    /// To git, a source is the file as it was before the commit, whatever else the commit does with it.
    fn add_commit(&mut self, sections: &[Section<'_>]) -> Result<()> {
        let folders = Folders::of(sections, |path| self.exists(path));
        let mut load = Load::default();
        let mut sources = Vec::new();
        for section in sections {
            let source = match &section.subject {
                Subject::Stated(Operation::Move { from, .. } | Operation::Copy { from, .. })
                    if section.dialect != Dialect::Envelope =>
                {
                    self.source(section, from).ok()
                }
                _ => None,
            };
            load.add_bytes(source.as_ref().map_or(0, |source| source.version.bytes.len()))?;
            sources.push(source);
        }
        for (section, source) in sections.iter().zip(&sources) {
            if let (Subject::Stated(Operation::Move { .. }), Some(source)) = (&section.subject, source) {
                self.draft.remove(&source.place)?;
            }
        }
        for (section, source) in sections.iter().zip(sources) {
            match self.add_section(section, folders.as_ref(), source) {
                Err(error) if error.code == Code::LIMIT => return Err(error),
                Err(error) => self.failures.add(error),
                Ok(()) => {}
            }
        }
        Ok(())
    }

    fn add_section(
        &mut self,
        section: &Section<'_>,
        folders: Option<&Folders>,
        source: Option<Source<'a>>,
    ) -> Result<()> {
        let operation = targets::operation(section, folders, |path| self.exists(path));
        let (action, place, source) = match &operation {
            Operation::Add(path) => ("added", self.add(section, path)?, None),
            Operation::Update(path) => match self.update(section, path)? {
                Some(place) => ("modified", place, None),
                None => return Ok(()),
            },
            Operation::Delete { path, is_checked } => {
                ("deleted", self.delete(section, path, *is_checked)?, None)
            }
            Operation::Move { from, to } => {
                let source = match source {
                    Some(source) => source,
                    None => self.take_source(section, from)?,
                };
                let shown = source.place.shown();
                self.vacate(section, &source.place);
                ("moved", self.carry(section, source, to)?, Some(shown))
            }
            Operation::Copy { from, to } => {
                let source = source.map_or_else(|| self.source(section, from), Ok)?;
                let shown = source.place.shown();
                ("copied", self.carry(section, source, to)?, Some(shown))
            }
        };
        self.report.add(PatchedFile {
            action,
            path: place.shown(),
            source,
            added_lines: section.count(Sign::Added) as u64,
            removed_lines: section.count(Sign::Removed) as u64,
        });
        Ok(())
    }

    fn add(&mut self, section: &Section<'_>, path: &str) -> Result<Place<'a>> {
        let place = self.free_place(section, self.locate_new(section, path)?)?;
        if let Some(bytes) = self.patched(section, &place, Vec::new(), Slips::Written)? {
            // The file that it replaces may be one that the patch has deleted.
            self.slips.check_write(&place, &String::from_utf8_lossy(&bytes), false)?;
            self.draft.write(&place, Version { bytes, origin: None })?;
        }
        Ok(place)
    }

    /// Returns `None` if the section changes nothing, as one that only sets a mode does.
    fn update(&mut self, section: &Section<'_>, path: &str) -> Result<Option<Place<'a>>> {
        let place = self.locate(section, path)?;
        let target = self.through_link(&place)?;
        if section.hunks.is_empty() {
            return self.draft.kind(&target)?.map(|_| None).ok_or_else(|| target.failure(ErrorCode::NoEntry));
        }
        let Version { bytes: old, origin } = self.draft.read(&target, read_to_edit)?;
        let Some(bytes) =
            self.patched(section, &place, old.clone(), self.slips)?.filter(|bytes| *bytes != old)
        else {
            return Ok(None);
        };
        self.draft.write(&target, Version { bytes, origin })?;
        Ok(Some(place))
    }

    fn delete(&mut self, section: &Section<'_>, path: &str, is_checked: bool) -> Result<Place<'a>> {
        let place = self.locate(section, path)?;
        match self.draft.kind(&place)? {
            None => return Err(place.failure(ErrorCode::NoEntry)),
            Some(Kind::Directory) => {
                return Err(place.error(Code::IS_DIRECTORY, "is a folder. Use delete_tree."));
            }
            Some(_) if !is_checked => {}
            Some(_) => {
                let old = self.draft.read(&place, read_to_edit)?.bytes;
                let rest = self.patched(section, &place, old, Slips::Written)?.unwrap_or_default();
                // No more than a byte order mark may be left.
                if !Editable::new(&place, rest, None)?.body().is_empty() {
                    return Err(
                        place.error(Code::NO_MATCH, "holds more than the patch deletes. Read it again.")
                    );
                }
            }
        }
        self.draft.remove(&place)?;
        self.vacate(section, &place);
        Ok(place)
    }

    /// Puts `source`, patched, at the path `to`.
    fn carry(&mut self, section: &Section<'_>, source: Source<'a>, to: &str) -> Result<Place<'a>> {
        let place = self.locate_new(section, to)?;
        if self.draft.kind(&source.place)?.is_none() {
            self.draft.note_move(&source.place, &place)?;
        }
        let place = self.free_place(section, place)?;
        let Version { bytes, origin } = source.version;
        if let Some(bytes) = self.patched(section, &source.place, bytes, self.slips)? {
            self.draft.write(&place, Version { bytes, origin })?;
        }
        Ok(place)
    }

    fn take_source(&mut self, section: &Section<'_>, path: &str) -> Result<Source<'a>> {
        let source = self.source(section, path)?;
        self.draft.remove(&source.place)?;
        Ok(source)
    }

    fn source(&mut self, section: &Section<'_>, path: &str) -> Result<Source<'a>> {
        let place = self.locate(section, path)?;
        if self.draft.kind(&place)? == Some(Kind::Link) {
            return Err(
                place.error(Code::NOT_REGULAR_FILE, "is a link, which a patch cannot move. Use move_file.")
            );
        }
        let version =
            self.draft.read(&place, if section.hunks.is_empty() { read_to_carry } else { read_to_edit })?;
        Ok(Source { place, version })
    }

    /// Returns `None` if a hunk does not fit, which has then been noted.
    fn patched(
        &mut self,
        section: &Section<'_>,
        place: &Place<'_>,
        old: Vec<u8>,
        slips: Slips,
    ) -> Result<Option<Vec<u8>>> {
        if section.hunks.is_empty() {
            return Ok(Some(old));
        }
        let about_file = |error: Error| Error::new(error.code, format!("{place}: {}", error.message));
        splice::check_size(section, self.settings.max_bytes).map_err(about_file)?;
        let file = Editable::new(place, old, None)?;
        if file.is_guessed() {
            self.remarks.add(Remark::Guessed, &place.shown());
        }
        let failures = &mut self.failures;
        let new = splice::patched(&file, section, &mut self.budget, |index, misfit, lines| {
            failures.add_hunk(place, index, &section.hunks[index], misfit, lines);
        })
        .map_err(about_file)?;
        if let Some(new) = &new {
            slips.check(place, file.codec(), file.bytes(), new)?;
        }
        Ok(new)
    }

    /// Where a new file at `place` goes. Only the envelope may replace one.
    fn free_place(&mut self, section: &Section<'_>, place: Place<'a>) -> Result<Place<'a>> {
        match self.draft.kind(&place)? {
            // Whether the patch empties a folder shows only at its end.
            None | Some(Kind::Directory) => Ok(place),
            Some(Kind::File) if section.dialect == Dialect::Envelope => {
                self.remarks.add(Remark::Replaced, &place.shown());
                Ok(place)
            }
            Some(_) => Err(place.error(Code::ALREADY_EXISTS, "already exists, and the patch makes it.")),
        }
    }

    fn exists(&mut self, path: &str) -> bool {
        self.roots.locate(path).and_then(|place| self.draft.kind(&place)).is_ok_and(|kind| kind.is_some())
    }

    fn vacate(&mut self, section: &Section<'_>, place: &Place<'a>) {
        if section.dialect != Dialect::Envelope {
            self.vacated.push(place.clone());
        }
    }

    fn through_link(&mut self, place: &Place<'a>) -> Result<Place<'a>> {
        if self.draft.kind(place)? == Some(Kind::Link) { place.link_target() } else { Ok(place.clone()) }
    }

    fn locate(&self, section: &Section<'_>, path: &str) -> Result<Place<'a>> {
        let place = if section.dialect == Dialect::Printed {
            self.roots.locate_as_written(path)
        } else {
            self.roots.locate(path)
        }?;
        if place.wants_directory || matches!(place.name(), "." | "..") {
            return Err(place.error(Code::IS_DIRECTORY, "names a folder. A patch is about files."));
        }
        Ok(place)
    }

    fn locate_new(&self, section: &Section<'_>, path: &str) -> Result<Place<'a>> {
        if section.dialect != Dialect::Printed {
            self.roots.locate_new(path)?;
        }
        self.locate(section, path)
    }
}
