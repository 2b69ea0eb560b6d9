//! A YAML or JSON file, however it was saved, as a tree that remembers its keys' lines.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::Spanned;

pub enum Node {
    Null,
    Flag(bool),
    /// Strings and numbers alike, since the key says which is meant.
    Text(String),
    List(Vec<Spanned<Node>>),
    Map(Vec<(Spanned<String>, Node)>),
}

pub fn parse(path: &Path) -> Result<Node> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read the config {}", path.display()))?;
    let text = decode(&bytes).with_context(|| format!("{} is not UTF-8 or UTF-16 text", path.display()))?;
    let text = text.trim_start_matches('\u{FEFF}');
    serde_saphyr::from_str(without_json_comments(text).as_deref().unwrap_or(text)).map_err(|error| {
        let line = error.location().map_or(1, |location| location.line());
        anyhow!("{}:{line}: not valid YAML or JSON: {}", path.display(), error.without_snippet())
    })
}

/// Windows PowerShell writes UTF-16.
fn decode(bytes: &[u8]) -> Option<String> {
    let unit = match bytes {
        [0xFF, 0xFE, ..] => u16::from_le_bytes,
        [0xFE, 0xFF, ..] => u16::from_be_bytes,
        _ => return String::from_utf8(bytes.into()).ok(),
    };
    char::decode_utf16(bytes.as_chunks().0.iter().map(|pair| unit(*pair))).collect::<Result<_, _>>().ok()
}

/// `None` unless it is JSON without them, because in YAML `/*` can be part of a pattern.
fn without_json_comments(text: &str) -> Option<String> {
    let mut stripped = Vec::new();
    json_comments::StripComments::new(text.as_bytes()).read_to_end(&mut stripped).ok()?;
    serde_json::from_slice::<serde::de::IgnoredAny>(&stripped).ok()?;
    // Comments became spaces, byte for byte. Their line breaks go back in, to keep line numbers.
    let bytes = stripped.iter().zip(text.bytes()).map(|(new, old)| if old == b'\n' { old } else { *new });
    String::from_utf8(bytes.collect()).ok()
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyNode)
    }
}

struct AnyNode;

impl<'de> Visitor<'de> for AnyNode {
    type Value = Node;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("a YAML value")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_none<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Node, E> {
        Ok(Node::Flag(flag))
    }

    fn visit_i64<E>(self, number: i64) -> Result<Node, E> {
        Ok(Node::Text(number.to_string()))
    }

    fn visit_u64<E>(self, number: u64) -> Result<Node, E> {
        Ok(Node::Text(number.to_string()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Node, E> {
        Ok(Node::Text(number.to_string()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Node, E> {
        Ok(Node::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Node::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Node, A::Error> {
        std::iter::from_fn(|| entries.next_entry().transpose()).collect::<Result<_, _>>().map(Node::Map)
    }
}
