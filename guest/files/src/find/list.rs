//! Listing a folder, and finding files by name.

use rootbound_kit::Result;

use super::filter::Filter;
use super::{Flow, Outcome, Position, Reason, Scope, Skipped, walk};
use crate::fs::{Kind, PathFlags, Place, Roots};
use crate::wit::rootbound::files::folders::Listing;

pub struct Entry<'a> {
    pub name: &'a str,
    pub kind: Kind,
    pub size: u64,
}

/// Globs, and where to look for their matches.
pub struct Globs<'a> {
    pub path: &'a str,
    pub patterns: &'a [&'a str],
    pub include_ignored: bool,
}

pub fn list(
    roots: &Roots,
    path: &str,
    scope: Scope,
    resume: Option<&Position>,
    sink: &mut dyn FnMut(Entry<'_>) -> Flow,
) -> Result<Outcome> {
    let start = roots.locate_below_top(path)?;
    if scope.is_one_level() && (start.is_some() || roots.mounts().next().is_none()) {
        return list_one_folder(&start.map_or_else(|| roots.locate("."), Ok)?, resume, sink);
    }
    walk(roots, start.as_ref(), scope, resume, &mut |found, skipped| {
        let file_in = found.folder.filter(|_| found.kind == Kind::File);
        let Ok(stat) = file_in.map(|folder| folder.stat_at(PathFlags::empty(), found.name)).transpose()
        else {
            skipped.add(Reason::Unreadable, found.path);
            return Ok(Flow::Go);
        };
        Ok(sink(Entry { name: found.relative, kind: found.kind, size: stat.map_or(0, |stat| stat.size) }))
    })
}

/// The host sorts the names and looks up the sizes, which spares two WASI calls for each entry.
fn list_one_folder(
    folder: &Place<'_>,
    resume: Option<&Position>,
    sink: &mut dyn FnMut(Entry<'_>) -> Flow,
) -> Result<Outcome> {
    let start = resume.map_or("", |position| &position.0);
    let listing = Listing::open(&folder.open_directory()?, start).map_err(|code| folder.failure(code))?;
    let counts = listing.count();
    let mut outcome =
        Outcome { next: None, skipped: Skipped::default(), total: Some(counts.entries as usize) };
    (0..counts.bad_names).for_each(|_| outcome.skipped.add(Reason::BadName, &folder.shown()));
    for entry in std::iter::repeat_with(|| listing.next()).take_while(|chunk| !chunk.is_empty()).flatten() {
        let Some(size) = entry.size else {
            outcome.skipped.add(Reason::Unreadable, &folder.join(&entry.name).shown());
            continue;
        };
        if sink(Entry { name: &entry.name, kind: entry.type_.into(), size }) == Flow::Stop {
            outcome.next = Some(Position(entry.name, None));
            break;
        }
    }
    Ok(outcome)
}

pub fn glob(
    roots: &Roots,
    globs: &Globs<'_>,
    resume: Option<&Position>,
    sink: &mut dyn FnMut(&str) -> Flow,
) -> Result<Outcome> {
    let start = roots.locate_below_top(globs.path)?;
    let filter = Filter::new(roots, globs.patterns, start.as_ref())?;
    walk(roots, start.as_ref(), Scope::new(u64::MAX, globs.include_ignored), resume, &mut |found, skipped| {
        if filter.rules_out_folder(found) {
            return Ok(Flow::Skip);
        }
        Ok(if found.is_taken(Some(&filter), skipped) { sink(found.path) } else { Flow::Go })
    })
}

impl super::Found<'_> {
    /// Whether a search takes this entry. If it would have but for some reason, that is recorded.
    pub(super) fn is_taken(&self, filter: Option<&Filter>, skipped: &mut Skipped) -> bool {
        let is_picked = filter.map_or(self.kind != Kind::Directory, |filter| filter.picks(self));
        let reason = match self.kind {
            // The walk itself records the folders that it does not enter.
            Kind::Directory => return is_picked && self.excluded != Some(Reason::Ignored),
            // It may be a folder that holds matches, whatever its name.
            Kind::Link => self.excluded.or(Some(Reason::Link)),
            _ if !is_picked => return false,
            Kind::Other => Some(Reason::Special),
            Kind::File => self.excluded,
        };
        reason.inspect(|reason| skipped.add(*reason, self.path)).is_none()
    }
}
