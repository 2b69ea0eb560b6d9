//! A depth-first walk in name order that follows no link and can resume at any path.

use rootbound_kit::{Code, Error, Result};

use super::children::{self, Child, Children};
use super::ignores::Ignores;
use super::{Outcome, Position, Reason, Skipped};
use crate::fs::{Descriptor, DescriptorFlags, ErrorCode, File, Kind, OpenFlags, PathFlags, Place, Roots};
use crate::wit::rootbound::files::folders::Listing;

/// Each level holds a handle, and hosts limit those.
const MAX_DEPTH: u64 = 100;
/// How many entries one call visits before it returns a cursor instead.
pub(super) const BUDGET: u64 = 200_000;

#[derive(Clone, Copy)]
pub struct Scope {
    depth: u64,
    uses_ignore_files: bool,
    /// Enters `.git` too, and has no budget.
    is_exhaustive: bool,
}

/// A walk that is one of several for the same page.
#[derive(Clone, Copy, Default)]
pub(super) struct Leg {
    /// The entries that the page has visited so far.
    pub visited: u64,
    /// Whether an earlier leg has been through the folders above the place to resume.
    pub continues_page: bool,
    /// Whether the instance serves this call alone, as `wit/parts.wit` asks.
    pub is_part: bool,
    pub most_cuts: usize,
}

pub struct Found<'a> {
    /// As the agent can use it.
    pub path: &'a str,
    /// Relative to where the walk began.
    pub relative: &'a str,
    pub name: &'a str,
    pub kind: Kind,
    /// `None` for a mount.
    pub folder: Option<&'a Descriptor>,
    /// Why a search should pass over this entry. Such a folder is visited but not entered.
    pub excluded: Option<Reason>,
}

#[derive(PartialEq, Eq)]
pub enum Flow {
    Go,
    /// Go on, but not into this folder.
    Skip,
    /// The next page starts with this entry.
    Stop,
}

impl Found<'_> {
    pub fn open_file(&self) -> Result<File> {
        let folder = self.folder.ok_or_else(|| Error::new(Code::IS_DIRECTORY, "a mount is not a file."))?;
        File::open_in(folder, self.name, self.path)
    }
}

impl Scope {
    pub const EVERYTHING: Self = Self { depth: u64::MAX, uses_ignore_files: false, is_exhaustive: true };

    pub fn new(depth: u64, include_ignored: bool) -> Self {
        Self { depth, uses_ignore_files: depth > 1 && !include_ignored, is_exhaustive: false }
    }

    pub(super) fn is_one_level(self) -> bool {
        self.depth == 1
    }
}

/// What a walk visits in one folder.
enum Entries {
    All(Children),
    /// Those from the place to resume on. The host sorts them, so that a page of a wide folder does not read all of it.
    Rest(Listing),
}

struct Walker<'a> {
    roots: &'a Roots,
    scope: Scope,
    visit: &'a mut dyn FnMut(&Found<'_>, &mut Skipped) -> Result<Flow>,
    /// The current entry's path; between entries, its folder's path and a slash.
    path: String,
    /// The length of the starting folder's prefix in `path`.
    base: usize,
    is_from_top: bool,
    ignores: Ignores<'a>,
    skipped: Skipped,
    leg: Leg,
    cuts: Vec<String>,
}

/// Walks below `start`, or below the root and the mounts if that is `None`.
pub fn walk(
    roots: &Roots,
    start: Option<&Place<'_>>,
    scope: Scope,
    resume: Option<&Position>,
    visit: &mut dyn FnMut(&Found<'_>, &mut Skipped) -> Result<Flow>,
) -> Result<Outcome> {
    Ok(walk_leg(roots, start, scope, resume, Leg::default(), visit)?.0)
}

/// If the walk is stopped, this also returns paths that cut what is left into pieces about as large as
/// what has been walked.
pub(super) fn walk_leg(
    roots: &Roots,
    start: Option<&Place<'_>>,
    scope: Scope,
    resume: Option<&Position>,
    leg: Leg,
    visit: &mut dyn FnMut(&Found<'_>, &mut Skipped) -> Result<Flow>,
) -> Result<(Outcome, Vec<String>)> {
    let path = start.map_or_else(String::new, prefix_of);
    let (ignores, skipped, cuts) = Default::default();
    let is_from_top = start.is_none();
    let mut walker =
        Walker { roots, scope, visit, base: path.len(), path, is_from_top, ignores, skipped, leg, cuts };

    let main = roots.main().map(|_| roots.locate(".")).transpose()?;
    let resume = resume.map_or("", |position| &position.0);
    let (folder, children) = match start.or(main.as_ref()) {
        Some(place) => {
            let opened = place.open_directory()?;
            let children =
                walker.read(&opened, leg.continues_page, resume).map_err(|code| place.failure(code))?;
            (Some(opened), children)
        }
        None => (None, Entries::All(Children::new(children::with_mounts(Vec::new(), roots)))),
    };
    if let Some(start) = start.filter(|_| scope.uses_ignore_files) {
        walker.load_rules_above(start);
    }

    let total = scope.is_one_level().then(|| match &children {
        Entries::All(children) => children.all().len(),
        Entries::Rest(listing) => listing.count().entries as usize,
    });
    let flow = walker.visit_all(folder.as_ref(), children, 1, resume)?;
    let next = (flow == Flow::Stop).then(|| Position(walker.path[walker.base..].into(), None));
    Ok((Outcome { next, skipped: walker.skipped, total }, walker.cuts))
}

impl Walker<'_> {
    fn load_rules_above(&mut self, start: &Place<'_>) {
        for above in start.lineage().map(|place| place.parent()) {
            if let Ok(folder) = above.open(OpenFlags::DIRECTORY, DescriptorFlags::READ) {
                self.ignores.enter(self.roots, &folder, &prefix_of(&above), |_| true);
            }
        }
    }

    fn read(
        &mut self,
        folder: &Descriptor,
        was_read_before: bool,
        resume: &str,
    ) -> std::result::Result<Entries, ErrorCode> {
        let has_mounts = self.is_from_top && self.path.is_empty() && self.roots.mounts().next().is_some();
        if !resume.is_empty() && !has_mounts && !self.leg.is_part && self.leg.most_cuts == 0 {
            let listing = Listing::open(folder, resume.split('/').next().unwrap_or(resume))?;
            let bad_names = if was_read_before { 0 } else { listing.count().bad_names };
            (0..bad_names).for_each(|_| self.skipped.add(Reason::BadName, folder_name(&self.path)));
            return Ok(Entries::Rest(listing));
        }
        let mut read = || {
            let children = children::read(folder, || {
                if !was_read_before {
                    self.skipped.add(Reason::BadName, folder_name(&self.path));
                }
            })?;
            Ok(if has_mounts { children::with_mounts(children, self.roots) } else { children })
        };
        if was_read_before && self.leg.is_part {
            Children::kept(&self.path, read).map(Entries::All)
        } else {
            read().map(Children::new).map(Entries::All)
        }
    }

    /// On `Stop`, `self.path` is left at the entry to resume with.
    fn visit_all(
        &mut self,
        folder: Option<&Descriptor>,
        entries: Entries,
        depth: u64,
        resume: &str,
    ) -> Result<Flow> {
        let prefix = self.path.len();
        if let Some(folder) = folder.filter(|_| self.scope.uses_ignore_files) {
            let holds = |name: &str| match &entries {
                Entries::All(children) => children.all().iter().any(|child| child.name == name),
                Entries::Rest(_) => true,
            };
            self.ignores.enter(self.roots, folder, &self.path, holds);
        }
        let chunks: Box<dyn Iterator<Item = Children>> = match entries {
            Entries::All(children) => Box::new(std::iter::once(children)),
            Entries::Rest(listing) => Box::new(std::iter::from_fn(move || Children::next_of(&listing))),
        };
        for children in chunks {
            if self.visit_each(folder, children, depth, resume)? == Flow::Stop {
                return Ok(Flow::Stop);
            }
        }
        self.ignores.leave(prefix);
        Ok(Flow::Go)
    }

    fn visit_each(
        &mut self,
        folder: Option<&Descriptor>,
        mut children: Children,
        depth: u64,
        resume: &str,
    ) -> Result<Flow> {
        let prefix = self.path.len();
        // A mount's name may hold slashes.
        let mount = children.all().iter().find(|child| child.is_mount && is_within(resume, &child.name));
        let first = mount.map_or(resume.find('/').unwrap_or(resume.len()), |mount| mount.name.len());
        let (first, below_first) = (&resume[..first], resume.get(first + 1..).unwrap_or_default());
        let children = children.sorted_from(first);

        for (index, child) in children.iter().enumerate() {
            self.path.push_str(&child.name);
            let resume = if child.name == first { below_first } else { "" };
            if self.visit_one(folder, child, depth, resume)? == Flow::Stop {
                self.cut(prefix, children, index);
                return Ok(Flow::Stop);
            }
            self.path.truncate(prefix);
        }
        Ok(Flow::Go)
    }

    /// The walk has come past `stride` of these `children`. The outermost folder in which it has come past
    /// any has the last word, since only that stride stands for all of the work.
    fn cut(&mut self, prefix: usize, children: &[Child], stride: usize) {
        if stride > 0 {
            let folder = &self.path[self.base..prefix];
            let ahead = children.iter().step_by(stride).skip(2).take(self.leg.most_cuts);
            self.cuts = ahead.map(|child| [folder, &child.name].concat()).collect();
        }
    }

    fn visit_one(
        &mut self,
        folder: Option<&Descriptor>,
        child: &Child,
        depth: u64,
        resume: &str,
    ) -> Result<Flow> {
        let is_directory = child.kind == Kind::Directory;
        let excluded = if self.scope.is_exhaustive || child.is_mount {
            None
        } else if child.name == ".git" {
            Some(Reason::Git)
        } else {
            self.ignores.ignores(&self.path, is_directory).then_some(Reason::Ignored)
        };
        // A folder that holds the place to resume was visited on an earlier page.
        if resume.is_empty() {
            self.leg.visited += 1;
            let (path, relative) = (&self.path, &self.path[self.base..]);
            let folder = folder.filter(|_| !child.is_mount);
            let found = Found { path, relative, name: &child.name, kind: child.kind, folder, excluded };
            let is_spent = self.leg.visited > BUDGET && !self.scope.is_exhaustive;
            let flow = if is_spent { Flow::Stop } else { (self.visit)(&found, &mut self.skipped)? };
            if flow != Flow::Go {
                return Ok(flow);
            }
        }
        if !is_directory || depth >= self.scope.depth {
            return Ok(Flow::Go);
        }
        if let Some(reason) = excluded.or((depth >= MAX_DEPTH).then_some(Reason::TooDeep)) {
            self.skipped.add(reason, &self.path);
            return Ok(Flow::Go);
        }
        self.enter(folder, child, depth, resume)
    }

    fn enter(
        &mut self,
        folder: Option<&Descriptor>,
        child: &Child,
        depth: u64,
        resume: &str,
    ) -> Result<Flow> {
        let mount = self.roots.mounts().find(|mount| child.is_mount && mount.name == child.name);
        let opened = match (mount, folder) {
            (Some(mount), _) => mount.open(),
            (None, Some(folder)) => {
                folder.open_at(PathFlags::empty(), &child.name, OpenFlags::DIRECTORY, DescriptorFlags::READ)
            }
            (None, None) => Err(ErrorCode::NoEntry),
        };
        self.path.push('/');
        let was_read_before = self.leg.continues_page && !resume.is_empty();
        let (children, opened) =
            match opened.and_then(|opened| Ok((self.read(&opened, was_read_before, resume)?, opened))) {
                Ok(read) => read,
                // A search without a whole mount must not pass for a search.
                Err(code @ ErrorCode::NotRecoverable) => {
                    return Err(self.roots.locate(&self.path)?.failure(code));
                }
                Err(_) => {
                    self.skipped.add(Reason::Unreadable, folder_name(&self.path));
                    return Ok(Flow::Go);
                }
            };
        // The root's rules do not reach into a mount.
        let outer = mount.map(|_| std::mem::take(&mut self.ignores));
        let flow = self.visit_all(Some(&opened), children, depth + 1, resume)?;
        if let Some(outer) = outer {
            self.ignores = outer;
        }
        Ok(flow)
    }
}

/// What the paths of a folder's entries start with.
fn prefix_of(folder: &Place<'_>) -> String {
    Some(folder.shown()).filter(|shown| shown != ".").map_or_else(String::new, |shown| shown + "/")
}

fn folder_name(prefix: &str) -> &str {
    prefix.strip_suffix('/').unwrap_or(".")
}

fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
