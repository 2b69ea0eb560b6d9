//! The preopens, and which of them a path starts in. `wit/types.wit` has the rules.

use std::borrow::Cow;
use std::cell::OnceCell;

use rootbound_kit::{Code, Error, Result, Settings, excerpt};

use crate::fs::spelling::{self, Misspelling, Surroundings};
use crate::fs::{
    Descriptor, DescriptorFlags, ErrorCode, OpenFlags, PathFlags, Place, TEMP_PREFIX, names, windows,
};
use crate::wit::wasi::filesystem::preopens;

/// The longest path that Linux takes.
const MAX_PATH: usize = 4095;

pub struct Roots {
    roots: Vec<Root>,
    /// Whether paths are spelt as on Windows.
    is_windows: bool,
}

pub struct Root {
    /// `.`, a mount's name, or an absolute path.
    pub name: String,
    pub preopen: Descriptor,
    /// git's `core.ignorecase` for a repository at its top, if the host has given it.
    pub git_ignores_case: Option<bool>,
    /// Absolute paths that also lead here.
    aliases: Vec<String>,
    writable: OnceCell<bool>,
}

impl Root {
    pub fn is_main(&self) -> bool {
        self.name == "."
    }

    pub fn writable(&self) -> bool {
        *self.writable.get_or_init(|| match self.preopen.get_flags() {
            Ok(flags) if !flags.is_empty() => flags.contains(DescriptorFlags::MUTATE_DIRECTORY),
            // Hosts that fail here, or give no flags at all as jco does, have no read-only preopens.
            _ => true,
        })
    }

    pub fn open(&self) -> std::result::Result<Descriptor, ErrorCode> {
        self.preopen.open_at(PathFlags::empty(), ".", OpenFlags::DIRECTORY, DescriptorFlags::READ)
    }
}

impl Roots {
    pub fn new(settings: &Settings) -> Self {
        Self::of(preopens::get_directories(), settings)
    }

    fn of(preopens: Vec<(Descriptor, String)>, settings: &Settings) -> Self {
        let alone = preopens.len() == 1;
        let root = |(preopen, given): (Descriptor, String)| {
            let aliases = settings.aliases.iter().filter(|(root, _)| *root == given);
            let mut aliases: Vec<_> = aliases.map(|(_, alias)| alias.clone()).collect();
            let git_ignores_case =
                settings.git_ignores_case.iter().find(|(root, _)| *root == given).map(|(_, is_set)| *is_set);
            let is_absolute = given.starts_with('/');
            let is_main = matches!(given.as_str(), "" | "." | "./" | "/") || (is_absolute && alone);
            let name =
                if is_main { "." } else { given.trim_start_matches("./").trim_end_matches('/') }.into();
            aliases.extend(is_absolute.then_some(given));
            if settings.windows {
                aliases = aliases.iter().map(|alias| windows::plain(alias)).collect();
            }
            Root { name, preopen, git_ignores_case, aliases, writable: OnceCell::new() }
        };
        let mut roots: Vec<_> = preopens.into_iter().map(root).collect();
        roots.sort_by_key(|root| !root.is_main());
        Self { roots, is_windows: settings.windows }
    }

    /// The main root comes first.
    pub fn all(&self) -> &[Root] {
        &self.roots
    }

    pub fn main(&self) -> Option<&Root> {
        self.roots.first().filter(|root| root.is_main())
    }

    pub fn mounts(&self) -> impl Iterator<Item = &Root> {
        self.roots.iter().filter(|root| !root.is_main())
    }

    pub fn locate(&self, path: &str) -> Result<Place<'_>> {
        let path = names::unquoted(path);
        let is_a_name = || !self.is_windows && path.split('/').next().is_some_and(|first| self.exists(first));
        match self.file_url_path(&path).filter(|_| !is_a_name()) {
            Some(absolute) => self.locate_as_written(&absolute),
            None => self.locate_as_written(&path),
        }
    }

    /// Whether only an alias can lead from `path` to a root.
    pub fn is_absolute(&self, path: &str) -> bool {
        self.starts_at_top(&self.plain(path)) || self.file_url_path(path).is_some()
    }

    /// The path with `/` as its only separator.
    pub(in crate::fs) fn plain<'p>(&self, path: &'p str) -> Cow<'p, str> {
        if self.is_windows { windows::plain(path).into() } else { path.into() }
    }

    pub(in crate::fs) fn starts_at_top(&self, plain: &str) -> bool {
        plain.starts_with('/') || (self.is_windows && windows::has_drive(plain))
    }

    fn file_url_path(&self, url: &str) -> Option<String> {
        if self.is_windows { windows::file_url_path(url) } else { spelling::file_url_path(url) }
    }

    /// Like [`Self::locate`], for a path at which something may be made.
    pub fn locate_new(&self, path: &str) -> Result<Place<'_>> {
        let place = self.locate(path)?;
        let is_on_purpose = self.plain(path).starts_with("./") || names::unquoted(path) != path;
        let Some(Misspelling { why, meant }) = place.misspelling_of(path).filter(|_| !is_on_purpose) else {
            return Ok(place);
        };
        let instead =
            meant.map_or(String::new(), |meant| format!(" Use a path such as {}.", excerpt(&meant)));
        let literal = excerpt(&format!("./{}", place.shown()));
        Err(Error::invalid(format!(
            "{} {why}. Nothing was changed.{instead} To have that very name, write {literal}.",
            excerpt(path)
        )))
    }

    /// For a path that a result or a program gave, in which nothing stands for anything else.
    pub fn locate_as_written(&self, written: &str) -> Result<Place<'_>> {
        let path = &*self.plain(written);
        check_form(path)?;
        if self.is_windows && windows::is_drive_relative(path) {
            return Err(Error::invalid(format!(
                "{} starts in a drive's current folder, and there is none here. Use a path from the root, or a full one.",
                excerpt(written)
            )));
        }
        let found = if self.starts_at_top(path) { self.by_alias(path) } else { self.by_name(path) };
        let (root, rest) = found.ok_or_else(|| self.outside(written))?;
        // However it is spelt, a mount's name in the root is the mount: that is how results show it.
        let in_mount = |after: &'_ str| self.by_name(after).is_some_and(|(root, _)| !root.is_main());
        let after = after_detours(rest).find(|after| root.is_main() && in_mount(after));
        let detour = &rest[..rest.len() - after.map_or(0, str::len)];
        let place = Place::new(self, root, detour).require_folders_before_going_up()?;
        match after.and_then(|after| self.by_name(after)) {
            Some((mount, rest)) => Place::new(self, mount, rest).require_folders_before_going_up(),
            None => Ok(place),
        }
    }

    /// Like [`Self::locate`], but `None` for `.` itself, which shows the mounts beside the root.
    pub fn locate_below_top(&self, path: &str) -> Result<Option<Place<'_>>> {
        let plain = self.plain(path);
        let is_top = !plain.starts_with('/') && !plain.is_empty() && steps(&plain).next().is_none();
        if is_top {
            return Ok(None);
        }
        Ok(Some(self.locate(path)?).filter(|place| !(place.root.is_main() && place.path == ".")))
    }

    fn by_name<'p>(&self, path: &'p str) -> Option<(&Root, &'p str)> {
        let mounts = self.mounts().filter(|mount| !mount.name.starts_with('/'));
        longest(mounts.map(|mount| (mount, &*mount.name)), path, str::eq)
            .or(self.main().map(|main| (main, path)))
    }

    fn by_alias<'p>(&self, path: &'p str) -> Option<(&Root, &'p str)> {
        let aliases =
            self.roots.iter().flat_map(|root| root.aliases.iter().map(move |alias| (root, &**alias)));
        if !self.is_windows {
            return longest(aliases, path, str::eq);
        }
        let on_such_a_disk = aliases.filter(|(_, alias)| alias.starts_with("//") == path.starts_with("//"));
        longest(on_such_a_disk, path, windows::is_same_name)
    }

    pub(in crate::fs) fn outside(&self, path: &str) -> Error {
        let mounts: Vec<_> = self.mounts().map(|mount| format!("{}/", mount.name)).collect();
        let advice = match (self.main(), mounts.is_empty()) {
            (Some(_), _) => "Use a path inside it; list_dir shows what is there.".into(),
            (None, false) => format!("Use a path that starts with {}.", mounts.join(" or ")),
            (None, true) => "No folder has been granted.".into(),
        };
        Error::new(Code::OUTSIDE_ROOT, format!("{} leads outside the root. {advice}", excerpt(path)))
    }
}

impl Surroundings for Roots {
    fn exists(&self, path: &str) -> bool {
        // Any other failure is for the call itself to report.
        let is_there = |place: Place<'_>| {
            place.root.preopen.stat_at(PathFlags::empty(), &place.path).err() != Some(ErrorCode::NoEntry)
        };
        self.locate_as_written(path).is_ok_and(is_there)
    }

    /// This is what follows a root's own folder name, if the path has that.
    fn relative(&self, foreign: &str) -> String {
        let names: Vec<_> = steps(foreign).collect();
        let after_root = self.roots.iter().find_map(|root| {
            let own_name = root.aliases.first()?.rsplit('/').next()?;
            let at = names.iter().position(|name| name.eq_ignore_ascii_case(own_name))?;
            Some(Place::new(self, root, &names[at + 1..].join("/")).shown())
        });
        after_root.unwrap_or_else(|| names.join("/"))
    }

    fn with_first_slash(&self, path: &str) -> Option<String> {
        let (root, rest) = self.by_alias(path).filter(|_| !path.starts_with('/'))?;
        let start: Vec<_> = steps(&path[..path.len() - rest.len()]).collect();
        // A root such as `/app` may well get a folder of its own name.
        let is_mistake = start.len() > 1 && !self.exists(&start.join("/"));
        is_mistake.then(|| Place::new(self, root, rest).shown())
    }
}

fn check_form(path: &str) -> Result<()> {
    if path.is_empty() {
        return Err(Error::invalid("the path is empty. Name a file, or use \".\" for the root."));
    }
    if path.contains('\0') {
        return Err(Error::invalid(format!("the path {} holds a NUL character.", excerpt(path))));
    }
    if path.len() > MAX_PATH {
        return Err(Error::new(Code::LIMIT, format!("the path is longer than {MAX_PATH} bytes.")));
    }
    refuse_reserved(path)
}

pub(in crate::fs) fn refuse_reserved(path: &str) -> Result<()> {
    if steps(path).any(names::is_reserved) {
        let message = format!("names that start with {TEMP_PREFIX} are reserved. Choose another.");
        return Err(Error::new(Code::DENIED, message));
    }
    Ok(())
}

/// The names in a path, without those that lead nowhere.
pub(in crate::fs) fn steps(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|name| !matches!(*name, "" | "."))
}

/// `path`, and what is left of it each time that `..` has brought it back to its start.
fn after_detours(path: &str) -> impl Iterator<Item = &str> {
    let ends = path.match_indices('/').map(|(slash, _)| slash);
    let depths = path.split('/').zip(ends).scan(0_usize, |depth, (name, end)| {
        *depth = if name == ".." { depth.checked_sub(1)? } else { *depth + steps(name).count() };
        Some((*depth, end))
    });
    [path].into_iter().chain(depths.filter(|(depth, _)| *depth == 0).map(|(_, end)| &path[end + 1..]))
}

/// The root with the longest prefix of `path`, and the rest of the path.
fn longest<'r, 'p>(
    prefixes: impl Iterator<Item = (&'r Root, &'r str)>,
    path: &'p str,
    is_same: fn(&str, &str) -> bool,
) -> Option<(&'r Root, &'p str)> {
    prefixes
        .filter_map(|(root, prefix)| Some((root, after(prefix, path, is_same)?)))
        .min_by_key(|(_, rest)| rest.len())
}

fn after<'p>(prefix: &str, mut path: &'p str, is_same: fn(&str, &str) -> bool) -> Option<&'p str> {
    for wanted in steps(prefix) {
        loop {
            let (name, rest) = path.split_once('/').unwrap_or((path, ""));
            let leads_nowhere = matches!(name, "" | ".") && !path.is_empty();
            path = rest;
            if is_same(name, wanted) {
                break;
            } else if !leads_nowhere {
                return None;
            }
        }
    }
    Some(path)
}

#[cfg(test)]
mod tests;
