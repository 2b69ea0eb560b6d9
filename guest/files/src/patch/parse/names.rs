//! File names as git and diff write them.

use crate::patch::section::Side;

/// What follows `---` or `+++`. Returns `None` for a file that does not exist.
pub fn side(line: &str) -> Option<Side> {
    let (name, time) = match line.split_once('\t') {
        Some((name, time)) => (name, time),
        None => line.trim().split_at(time_start(line.trim()).unwrap_or(line.trim().len())),
    };
    let name = plain(name);
    let time = (!time.trim().is_empty()).then(|| time.trim().into());
    (!matches!(&*name, "/dev/null" | "a/dev/null" | "b/dev/null")).then_some(Side { name, time })
}

/// Where the spaces before a date and time start. A tab does not survive every copy and paste.
fn time_start(line: &str) -> Option<usize> {
    let shape = |byte: u8| if byte.is_ascii_digit() { b'0' } else { byte };
    let is_time = |at: &usize| line[*at..].bytes().take(17).map(shape).eq(*b" 0000-00-00 00:00");
    let at = line.match_indices(' ').map(|(at, _)| at).find(is_time)?;
    let has_only_time_after = !line[at..].contains(char::is_alphabetic);
    has_only_time_after.then(|| line[..at].trim_end().len())
}

/// The name without its quotes, if it has any.
pub fn plain(name: &str) -> String {
    match unquote(name) {
        Some((inner, "")) => inner,
        _ => name.into(),
    }
}

/// The path that both names of a `diff --git` line stand for. Spaces are not quoted there, so only
/// their being the same tells where one ends.
pub fn shared_by_both(names: &str) -> Option<String> {
    let (old, new) = match unquote(names) {
        Some((old, rest)) => (old, plain(rest.trim_start())),
        None => {
            let (old, new) = names.split_at_checked(names.len() / 2)?;
            (old.into(), new.strip_prefix(' ')?.into())
        }
    };
    if old == new {
        return Some(old);
    }
    after_prefix(&old, &new).map(String::from)
}

/// What two names share after first folders that differ, such as `a` and `b`.
pub fn after_prefix<'a>(old: &'a str, new: &str) -> Option<&'a str> {
    let ((old_top, rest), (new_top, new_rest)) = old.split_once('/').zip(new.split_once('/'))?;
    (old_top != new_top && rest == new_rest).then_some(rest)
}

/// Whether `name` is `path`, with or without a first folder such as `a`.
pub fn is_prefixed(name: &str, path: &str) -> bool {
    name == path || name.split_once('/').is_some_and(|(_, rest)| rest == path)
}

/// Reads a string in C's quotes, and returns it with what follows. A name that is not UTF-8 is none.
fn unquote(text: &str) -> Option<(String, &str)> {
    let inner = text.strip_prefix('"')?;
    let mut bytes = inner.bytes().enumerate();
    let mut name = Vec::new();
    loop {
        match bytes.next()? {
            (at, b'"') => return Some((String::from_utf8(name).ok()?, &inner[at + 1..])),
            (_, b'\\') => name.push(match bytes.next()? {
                (at, b'0'..=b'3') => {
                    bytes.nth(1);
                    u8::from_str_radix(inner.get(at..at + 3)?, 8).ok()?
                }
                (_, letter) => {
                    b"\x07\x08\t\n\x0B\x0C\r\"\\"[b"abtnvfr\"\\".iter().position(|known| *known == letter)?]
                }
            }),
            (_, byte) => name.push(byte),
        }
    }
}

/// Whether the line has a name in quotes that cannot be read, since it is not UTF-8.
pub fn is_unreadable(line: &str) -> bool {
    let names = line.trim_start_matches("diff --git ").trim_start_matches(['-', '+', ' ']);
    let first_unread = match unquote(names) {
        Some((_, rest)) => rest.trim_start(),
        None => names.find('"').map_or("", |quote| &names[quote..]),
    };
    first_unread.starts_with('"') && first_unread.contains('\\') && unquote(first_unread).is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_come_out_of_quotes_and_spaces() {
        assert_eq!(plain(r#""a/Zo\303\253\t\"x\"\\""#), "a/Zoë\t\"x\"\\");
        assert_eq!(shared_by_both("a/x b/y b/x b/y").unwrap(), "x b/y");
        assert_eq!(shared_by_both(r#""i/\303\251" "w/\303\251""#).unwrap(), "é");
        assert_eq!(shared_by_both("b/x b/x").unwrap(), "b/x");
        assert_eq!(shared_by_both("a/x b/y"), None);
        assert!(is_unreadable(r#"diff --git a/x "b/\351""#) && !is_unreadable(r#"+++ "b/\303\251""#));
    }
}
