//! How names compare, and which of them are reserved for unfinished writes and for histories.

use std::borrow::Cow;
use std::path::Path;

use caseless::Caseless;
use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

const RESERVED: &str = ".rootbound-tmp-";
/// The file by which machines take turns in a root. Its name is reserved, so every release hides it.
pub const LOCK: &str = ".rootbound-tmp-lock";
/// A killed call of the first release left this at the top of its root, and more in any folder.
pub const OLD_BATCH: &str = ".rootbound-tmp-batch-0";
/// Every history's folder has this ending, so that a grant need not know of one to be kept out of it.
const HISTORY_ENDING: &str = ".rootbound-history";

/// One spelling for all names that some filesystem takes to be the same.
pub fn fold(name: &str) -> Cow<'_, str> {
    if name.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
        return name.into();
    }
    if name.is_ascii() {
        return name.to_ascii_lowercase().into();
    }
    name.chars().filter(|character| !is_invisible(*character)).nfd().default_case_fold().nfc().collect()
}

fn is_invisible(character: char) -> bool {
    matches!(
        character,
        '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{206F}' | '\u{FEFF}'
    )
}

/// Whether some filesystem would take this for a reserved name.
pub fn is_reserved(name: &str) -> bool {
    let could_be = name.starts_with(|first: char| first == '.' || is_invisible(first));
    could_be && fold(name).starts_with(RESERVED)
}

/// Whether some filesystem would take this for the name of a history's folder.
pub fn is_history(name: &str) -> bool {
    // FAT and SMB drop dots and spaces at the end of a name.
    let name = name.trim_end_matches(['.', ' ']);
    let could_be = name.ends_with(|last: char| matches!(last, 'y' | 'Y') || is_invisible(last));
    could_be && fold(name).ends_with(HISTORY_ENDING)
}

/// The root's own name is there for people, and the hash of `key` tells roots apart.
pub fn history_folder(root: &Path, key: &[u8]) -> String {
    let own = root.file_name().unwrap_or_default().to_string_lossy();
    let own: String = own.chars().filter(char::is_ascii_alphanumeric).take(32).collect();
    let hash = format!("{:x}", Sha256::digest(key));
    format!("{own}_{}{HISTORY_ENDING}", &hash[..32])
}

/// Whose a temporary name is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Temporary {
    /// A journal's, or one that a journal lists.
    Journaled,
    /// The first release's, or the adapter's in another host.
    Loose,
}

pub fn temporary(token: u64, number: usize) -> String {
    format!("{RESERVED}{token:016x}-{number}")
}

/// Where the old file waits amid a replacement, on a disk that cannot exchange two names.
pub fn spare(temporary: &str) -> String {
    format!("{temporary}-old")
}

pub fn journal(key: u64) -> String {
    format!("{RESERVED}{key:016x}-journal")
}

/// The name for what could not go back to `name`. It is never removed as a leftover.
pub fn kept(token: u64, number: usize, name: &str) -> String {
    format!("{RESERVED}kept-{:04x}{number}-{}", token as u16, &name[..name.floor_char_boundary(200)])
}

/// Returns `None` unless Rootbound gives out exactly this name. No other is ever removed as a leftover.
pub fn as_temporary(name: &str) -> Option<Temporary> {
    let is_number = |word: &str| word.parse::<u64>().is_ok();
    let is_token = |word: &str| word.len() == 16 && u64::from_str_radix(word, 16).is_ok();
    match name.strip_prefix(RESERVED)?.split('-').collect::<Vec<_>>()[..] {
        [token, "journal"] if is_token(token) => Some(Temporary::Journaled),
        [token, number] | [token, number, "old"] if is_token(token) && is_number(number) => {
            Some(Temporary::Journaled)
        }
        ["mode"] => Some(Temporary::Loose),
        [number]
        | ["copy" | "new" | "old" | "batch" | "gone", number]
        | ["copy", _, "of" | "from", number] => is_number(number).then_some(Temporary::Loose),
        _ => None,
    }
}

/// Whether this is Rootbound's own, and nothing of the user's.
pub fn is_ours(name: &str) -> bool {
    name == LOCK || as_temporary(name).is_some()
}

/// Whether this is what could not go back, or the journal of a killed call whose root lies inside another's.
pub fn holds_old_content(name: &str) -> bool {
    name.strip_prefix(RESERVED).is_some_and(|rest| rest.starts_with("kept-") || rest.ends_with("-journal"))
}
