//! The host of a link. It cannot hold escapes, so it is either valid or refused.

use std::net::Ipv6Addr;

use idna::punycode;

const MAX_NAME: usize = 253;
const MAX_LABEL: usize = 63;

pub fn with_port(text: &str) -> Option<String> {
    let (host, port) = text.rsplit_once(':').filter(|_| !text.ends_with(']')).unwrap_or((text, ""));
    let host = match host.strip_prefix('[') {
        Some(literal) => format!("[{}]", literal.strip_suffix(']')?.parse::<Ipv6Addr>().ok()?),
        None => name(host)?,
    };
    if port.is_empty() {
        return Some(host);
    }
    let port: u16 = port.parse().ok().filter(|_| !port.starts_with('+'))?;
    Some(format!("{host}:{port}"))
}

/// A domain name or an IPv4 address, in ASCII.
pub fn name(text: &str) -> Option<String> {
    let (labels, root) = text.strip_suffix('.').map_or((text, ""), |labels| (labels, "."));
    let labels: Vec<_> = labels.split('.').map(label).collect::<Option<_>>()?;
    let name = labels.join(".") + root;
    (name.len() <= MAX_NAME).then_some(name)
}

fn label(text: &str) -> Option<String> {
    // Browsers map ligatures and wide letters to plain ones first, so their Punycode would name another host.
    let is_letter = |character: char| character.is_alphanumeric() && !matches!(character, '\u{F900}'..);
    let is_valid = text.starts_with(is_letter)
        && text.chars().all(|character| is_letter(character) || matches!(character, '-' | '_'))
        && text.chars().count() <= MAX_LABEL;
    if !is_valid {
        return None;
    }
    let label = if text.is_ascii() {
        text.into()
    } else {
        format!("xn--{}", punycode::encode_str(&text.to_lowercase())?)
    };
    (label.len() <= MAX_LABEL).then_some(label)
}
