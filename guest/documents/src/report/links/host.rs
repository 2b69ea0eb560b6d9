//! The host of a link. It cannot hold escapes, so it is either valid or refused.

use std::net::Ipv6Addr;

const MAX_NAME: usize = 253;
const MAX_LABEL: usize = 63;

/// The parameters of Punycode, from RFC 3492.
const DIGITS: &[u8; BASE] = b"abcdefghijklmnopqrstuvwxyz0123456789";
const BASE: usize = 36;
const LEAST_THRESHOLD: usize = 1;
const MOST_THRESHOLD: usize = 26;
const SKEW: usize = 38;
const FIRST_DAMPING: usize = 700;
const FIRST_BIAS: usize = 72;
const FIRST_CODE: usize = 128;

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
    let label = if text.is_ascii() { text.into() } else { punycode(&text.to_lowercase()) };
    (label.len() <= MAX_LABEL).then_some(label)
}

/// The crates for this bring Unicode tables that are larger than the rest of the report writer. A label is
/// too short for the numbers to overflow.
fn punycode(label: &str) -> String {
    let codes: Vec<_> = label.chars().map(|character| character as usize).collect();
    let plain: String = label.chars().filter(char::is_ascii).collect();
    let mut encoded = format!("xn--{plain}{}", if plain.is_empty() { "" } else { "-" });
    let (mut current, mut delta, mut bias, mut done) = (FIRST_CODE, 0, FIRST_BIAS, plain.len());
    while let Some(next) = codes.iter().copied().filter(|code| *code >= current).min() {
        delta += (next - current) * (done + 1);
        for &code in &codes {
            if code < next {
                delta += 1;
            } else if code == next {
                push_number(&mut encoded, delta, bias);
                let damping = if done == plain.len() { FIRST_DAMPING } else { 2 };
                done += 1;
                bias = adapted_bias(delta / damping, done);
                delta = 0;
            }
        }
        delta += 1;
        current = next + 1;
    }
    encoded
}

fn push_number(encoded: &mut String, mut number: usize, bias: usize) {
    for place in (BASE..).step_by(BASE) {
        let threshold = place.saturating_sub(bias).clamp(LEAST_THRESHOLD, MOST_THRESHOLD);
        if number < threshold {
            break;
        }
        encoded.push(DIGITS[threshold + (number - threshold) % (BASE - threshold)].into());
        number = (number - threshold) / (BASE - threshold);
    }
    encoded.push(DIGITS[number].into());
}

fn adapted_bias(mut delta: usize, done: usize) -> usize {
    let span = BASE - LEAST_THRESHOLD;
    let mut bias = 0;
    delta += delta / done;
    while delta > span * MOST_THRESHOLD / 2 {
        delta /= span;
        bias += BASE;
    }
    bias + (span + 1) * delta / (delta + SKEW)
}
