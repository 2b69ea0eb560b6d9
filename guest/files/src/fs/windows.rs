//! Paths as people, shells and URLs spell them on Windows. All of this only picks a preopen: the host confines.

use percent_encoding::percent_decode_str;

/// These turn off Win32's own parsing of what follows.
const VERBATIM: [&str; 3] = ["//?/", "//./", "/??/"];
/// WSL, Cygwin and Git Bash put a drive's letter after these.
const ABOVE_DRIVES: [&str; 3] = ["/mnt/", "/cygdrive/", "/"];

/// The path with forward slashes. If it names a drive or a share, it starts with `C:` or `//server`.
pub fn plain(path: &str) -> String {
    let path = path.replace('\\', "/");
    if let Some(rest) = VERBATIM.iter().find_map(|start| path.strip_prefix(start)) {
        return match without_start(rest, "UNC/") {
            Some(share) => format!("//{share}"),
            None if has_drive(rest) => rest.into(),
            None => path,
        };
    }
    if path.strip_prefix('/').is_some_and(has_drive) {
        return path[1..].into();
    }
    let on_drive = |start: &&str| {
        let rest = path.strip_prefix(start)?;
        let (letter, below) = rest.split_once('/').unwrap_or((rest, ""));
        matches!(letter.as_bytes(), [letter] if letter.is_ascii_alphabetic())
            .then(|| format!("{letter}:/{below}"))
    };
    ABOVE_DRIVES.iter().find_map(on_drive).unwrap_or(path)
}

/// The path of a `file:` URL, whose host is a share's server.
pub fn file_url_path(url: &str) -> Option<String> {
    let rest = percent_decode_str(without_start(url, "file:")?).decode_utf8().ok()?.replace('\\', "/");
    let rest = without_start(&rest, "//localhost/").map_or(rest.clone(), |path| format!("/{path}"));
    let bare = rest.trim_start_matches('/');
    match rest.len() - bare.len() {
        _ if has_drive(bare) => Some(bare.into()),
        0 => None,
        1 | 3 => Some(format!("/{bare}")),
        _ => Some(format!("//{bare}")),
    }
}

pub fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':', ..] if letter.is_ascii_alphabetic())
}

/// Whether a [`plain`] path starts in a drive's current folder, as `C:notes` does.
pub fn is_drive_relative(path: &str) -> bool {
    has_drive(path) && !path[2..].starts_with('/')
}

/// Windows compares letter by letter, so `ß` is not `SS`.
pub fn is_same_name(one: &str, other: &str) -> bool {
    let upper = |letter: char| Some(letter.to_uppercase()).filter(|upper| upper.len() == 1)?.next();
    let fold = |letter| upper(letter).unwrap_or(letter);
    one.chars().map(fold).eq(other.chars().map(fold))
}

fn without_start<'a>(text: &'a str, start: &str) -> Option<&'a str> {
    Some(text.split_at_checked(start.len()).filter(|(found, _)| found.eq_ignore_ascii_case(start))?.1)
}
