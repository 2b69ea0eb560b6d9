//! How paths are spelt, by the rules of Microsoft's "Naming Files, Paths, and Namespaces".

use std::borrow::Cow;
use std::fs::File;
use std::io;
use std::path::{Component, Path, PathBuf, Prefix};

use super::open::{self, Name};

const DEVICES: [&str; 6] = ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"];
const NUMBERED_DEVICES: [&str; 2] = ["COM", "LPT"];

/// Why some program would take `name` for another file than the wall does. It completes "a name that".
pub fn why_unusable(name: &str) -> Option<&'static str> {
    match name {
        "" | "." | ".." => None,
        _ if name.contains('\\') => Some("holds a backslash. Put / between folders"),
        _ if name.contains(':') => Some("holds a colon, which stands for a drive or a stream"),
        _ if name.contains(|character| character < ' ' || "<>\"|?*".contains(character)) => {
            Some("holds a control character or any of < > \" | ? *")
        }
        _ if name.ends_with(['.', ' ']) => Some("ends in a dot or a space"),
        _ if is_device(name) => {
            Some("is that of a device, such as NUL, CON, AUX or COM1, with any extension")
        }
        _ => None,
    }
}

fn is_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end_matches(' ');
    let is_among =
        |devices: &[&str], stem: &str| devices.iter().any(|device| device.eq_ignore_ascii_case(stem));
    let unnumbered = stem.strip_suffix(|last: char| last.is_ascii_digit() || "¹²³".contains(last));
    is_among(&DEVICES, stem) || unnumbered.is_some_and(|stem| is_among(&NUMBERED_DEVICES, stem))
}

/// Whether `name` is the 8.3 name of an entry in `folder` that has another, and so is not free.
pub fn is_short_name(folder: &File, name: &str) -> bool {
    name.wide().and_then(|name| open::is_short_name(folder, &name)).unwrap_or(false)
}

/// A guest's path without each `name/..`, which Windows and the runtime drop before they look at the disk.
pub fn as_the_system_reads(path: &str) -> Cow<'_, str> {
    if !path.contains("..") || path.starts_with('/') {
        return path.into();
    }
    let mut names = Vec::new();
    for name in path.split('/').filter(|name| !matches!(*name, "" | ".")) {
        match names.last() {
            Some(last) if name == ".." && *last != ".." => _ = names.pop(),
            _ => names.push(name),
        }
    }
    match path.rsplit('/').next() {
        Some("") if !names.is_empty() => names.push(""),
        Some("" | "." | "..") => names.push("."),
        _ => {}
    }
    names.join("/").into()
}

/// A target from `read_link` as a path of this machine.
pub fn of_link_target(target: &str) -> &Path {
    Path::new(target.strip_prefix("/??/").filter(|rest| Path::new(rest).is_absolute()).unwrap_or(target))
}

/// The absolute path with links, short names and letter case resolved.
pub fn real(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().map(plain)
}

pub fn absolute(path: &Path) -> io::Result<PathBuf> {
    std::path::absolute(path).map(plain)
}

/// The path as people write it, without `\\?\`, unless that would change its meaning. The standard library puts the
/// prefix back on a long path.
fn plain(path: PathBuf) -> PathBuf {
    let mut names = path.components();
    let start = match names.next() {
        Some(Component::Prefix(prefix)) => match prefix.kind() {
            Prefix::VerbatimDisk(letter) => format!(r"{}:\", char::from(letter)),
            Prefix::VerbatimUNC(server, share) => format!(r"\\{}\{}\", server.display(), share.display()),
            _ => return path,
        },
        _ => return path,
    };
    let names = names.filter(|name| *name != Component::RootDir);
    if names.clone().any(|name| why_unusable(&name.as_os_str().to_string_lossy()).is_some()) {
        return path;
    }
    Path::new(&start).components().chain(names).collect()
}

/// The same path, whose last name is not a short one. A link stays a link.
pub fn with_long_name(path: PathBuf) -> PathBuf {
    let long_name = || {
        let name = path.file_name()?.to_str().filter(|name| name.contains('~'))?;
        let folder = super::start::open_root(path.parent()?).ok()?;
        String::from_utf16(&open::listed_name(&folder, &name.wide().ok()?).ok()??).ok()
    };
    let path = long_name().map_or(path.clone(), |name| path.with_file_name(name));
    plain(path)
}

/// A path of this machine, or a part of one, with the separator that guests and patterns use.
pub fn with_slashes(path: &str) -> Cow<'_, str> {
    path.replace('\\', "/").into()
}

/// What `path` has after `folder`, going by their spelling in any letter case.
pub fn below<'p>(folder: &Path, path: &'p Path) -> Option<&'p Path> {
    let spelling = |name: Component<'_>| with_slashes(&name.as_os_str().to_string_lossy()).to_uppercase();
    let mut rest = path.components();
    let is_inside = folder.components().all(|name| rest.next().map(spelling) == Some(spelling(name)));
    is_inside.then_some(rest.as_path())
}
