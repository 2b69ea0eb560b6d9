//! What is learned from a mail's lines before it is parsed.

use std::borrow::Cow;

use encoding_rs::Encoding;
use memchr::memmem;

use crate::read::problem::{Outcome, Problem};

/// Each mail of an mbox file starts with such a line.
const SEPARATOR: &[u8] = b"From ";
/// The parser holds every header and part, at many times its size.
const MAX_HEADERS: usize = 500_000;
const MAX_PARTS: usize = 2000;

/// `file` from its first header on, also if an editor has saved it with a byte order mark or as UTF-16.
pub fn from_first_header(file: &[u8]) -> Cow<'_, [u8]> {
    match Encoding::for_bom(file) {
        Some((encoding, mark)) if encoding.is_ascii_compatible() => file[mark..].trim_ascii_start().into(),
        Some((encoding, _)) => encoding.decode(file).0.trim_ascii_start().as_bytes().to_vec().into(),
        None => file.trim_ascii_start().into(),
    }
}

/// Whether `head` starts with headers that are a mail's, and not those of HTTP or a file of settings. Under
/// the `name` of a mail, any header will do.
pub fn could_be(head: &[u8], name: &str) -> bool {
    let head = &*from_first_header(head);
    let lines = head.split(|byte| *byte == b'\n').skip(usize::from(head.starts_with(SEPARATOR)));
    let mut fields = lines.take_while(|line| !line.trim_ascii().is_empty()).map(field).peekable();
    if !matches!(fields.peek(), Some(Some(_))) {
        return false;
    }
    let (mut usual, mut is_telling) = (0, false);
    for (name, value) in fields.flatten() {
        match &*name.to_ascii_lowercase() {
            b"mime-version" | b"message-id" | b"received" | b"return-path" | b"delivered-to" => {
                is_telling = true
            }
            b"from" | b"to" | b"cc" => is_telling |= value.contains(&b'@'),
            b"subject" | b"date" | b"content-type" => {}
            _ => continue,
        }
        usual += 1;
    }
    let ending = name.rsplit_once('.').map(|(_, ending)| ending.to_ascii_lowercase()).unwrap_or_default();
    (usual >= 2 && is_telling) || usual >= 4 || matches!(&*ending, "eml" | "mbox" | "mht" | "mhtml")
}

/// The first mail of an mbox file, or else all of `file`.
pub fn first_mail(file: &[u8]) -> &[u8] {
    if !file.starts_with(SEPARATOR) {
        return file;
    }
    // Not every program escapes a line of the body that starts with "From".
    let starts_mail = |start: &usize| {
        let is_after_gap = file[..*start].ends_with(b"\n\n") || file[..*start].ends_with(b"\n\r\n");
        let mut lines = file[*start..].split(|byte| *byte == b'\n');
        is_after_gap
            && lines.next().is_some_and(|line| line.contains(&b':'))
            && lines.next().and_then(field).is_some()
    };
    &file[..memmem::find_iter(file, SEPARATOR).find(starts_mail).unwrap_or(file.len())]
}

pub fn check_size(mail: &[u8]) -> Outcome<()> {
    let (mut headers, mut parts) = (0, 0);
    for line in mail.split(|byte| *byte == b'\n') {
        let name = field(line).map(|(name, _)| name);
        // A part without headers costs as much as a header.
        headers += usize::from(name.is_some() || line.starts_with(b"--"));
        parts += usize::from(name.is_some_and(|name| name.eq_ignore_ascii_case(b"content-type")));
    }
    if headers > MAX_HEADERS || parts > MAX_PARTS {
        return Err(Problem::TooLarge("a mail in it has over 2,000 parts or 500,000 headers"));
    }
    Ok(())
}

/// The name and value, if `line` could start a header.
fn field(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let (name, value) = line.split_at(memchr::memchr(b':', line)?);
    let name = name.trim_ascii_end();
    let is_name =
        !name.is_empty() && name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(byte));
    is_name.then_some((name, value))
}
