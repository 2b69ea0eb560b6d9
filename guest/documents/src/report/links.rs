//! Hyperlinks, the only references that a report makes to anything outside itself.
//!
//! Word calls a whole file damaged if one target is not a URI as .NET parses them. So a target is taken
//! apart, and put together again from parts that are checked or escaped.

mod host;
#[cfg(test)]
mod tests;

use percent_encoding::percent_encode_byte;

/// Word does not follow longer links.
const MAX_URL: usize = 2048;

/// What may stand unescaped before the host, and after it, beside letters and digits.
const IN_USER: &[u8] = b"-._~!$&'()*+,;=:";
const IN_MAILBOX: &[u8] = b"-._~!$'*+=";
const IN_PATH: &[u8] = b"-._~!$&'()*+,;=:@/?";

/// A web or mail address. The package accepts no other external target.
pub struct Hyperlink(String);

impl Hyperlink {
    pub fn new(url: &str) -> Option<Self> {
        if url.len() > MAX_URL {
            return None;
        }
        let (scheme, rest) = url.trim_end().split_once(':')?;
        let scheme = scheme.to_ascii_lowercase();
        let rest = match &*scheme {
            "http" | "https" => web_address(rest.strip_prefix("//")?)?,
            "mailto" => mail_address(rest)?,
            _ => return None,
        };
        let url = format!("{scheme}:{rest}");
        (url.len() <= MAX_URL).then_some(Self(url))
    }

    pub fn url(&self) -> &str {
        &self.0
    }
}

fn web_address(text: &str) -> Option<String> {
    let (authority, rest) = text.split_at(text.find(['/', '?', '#']).unwrap_or(text.len()));
    // Browsers end the host at a backslash, and other programs do not.
    if authority.contains('\\') {
        return None;
    }
    let mut address = String::from("//");
    let server = match authority.rsplit_once('@') {
        Some((user, server)) => {
            address += &escape(user, IN_USER);
            address.push('@');
            server
        }
        None => authority,
    };
    address += &host::with_port(server)?;
    let pieces: Vec<_> = rest.splitn(2, '#').map(|piece| escape(piece, IN_PATH)).collect();
    Some(address + &pieces.join("#"))
}

/// .NET takes what follows the first `@` for a host, so there can be only one recipient.
fn mail_address(text: &str) -> Option<String> {
    let (recipient, headers) = text.split_at(text.find('?').unwrap_or(text.len()));
    let headers = escape(headers, IN_PATH);
    if recipient.is_empty() && headers.contains('=') {
        return Some(headers);
    }
    let (mailbox, domain) = recipient.trim().split_once('@').filter(|(mailbox, _)| !mailbox.is_empty())?;
    Some(format!("{}@{}{headers}", escape(mailbox, IN_MAILBOX), host::name(domain)?))
}

/// Escapes that are already there stay, and any other `%` is escaped.
fn escape(text: &str, allowed: &[u8]) -> String {
    let bytes = text.as_bytes();
    let mut escaped = String::with_capacity(bytes.len());
    for (index, &byte) in bytes.iter().enumerate() {
        let digits = bytes.get(index + 1..index + 3);
        let starts_escape = byte == b'%' && digits.is_some_and(|two| two.iter().all(u8::is_ascii_hexdigit));
        if byte.is_ascii_alphanumeric() || allowed.contains(&byte) || starts_escape {
            escaped.push(byte.into());
        } else {
            escaped += percent_encode_byte(byte);
        }
    }
    escaped
}
