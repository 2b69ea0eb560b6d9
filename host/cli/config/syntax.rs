//! A YAML or JSON file, however it was saved, as a tree that remembers its keys' lines.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::Spanned;

use crate::values::escape;

pub enum Node {
    Null,
    /// Any other single value, as it was written. The key says what is meant: to YAML, the pattern
    /// `1.10` is the number 1.1, and `no` is false.
    Text(String),
    List(Vec<Spanned<Node>>),
    Map(Vec<(Spanned<String>, Spanned<Node>)>),
    /// A number or flag whose spelling has yet to be looked up.
    Interpreted,
}

impl Node {
    pub fn has_variables(&self) -> bool {
        match self {
            Self::Text(text) => text.contains("${"),
            Self::Map(entries) => entries.iter().any(|(_, node)| node.value.has_variables()),
            _ => false,
        }
    }

    pub fn escape_variables(&mut self) {
        match self {
            Self::Text(text) => *text = escape(text),
            Self::List(items) => items.iter_mut().for_each(|item| item.value.escape_variables()),
            Self::Map(entries) => entries.iter_mut().for_each(|(_, node)| node.value.escape_variables()),
            Self::Null | Self::Interpreted => {}
        }
    }
}

pub fn parse(path: &Path) -> Result<Node> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read the config {}", path.display()))?;
    // This heeds a byte order mark, which Windows PowerShell's UTF-16 has.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_malformed, "{} is not UTF-8 or UTF-16 text", path.display());
    parse_text(path, &text)
}

/// `path` is what errors call the text.
pub fn parse_text(path: &Path, text: &str) -> Result<Node> {
    let text = without_json_comments(text).map_or_else(|| text.into(), |json| json_as_yaml(&json));
    let mut tree: Node = serde_saphyr::from_str(&text).map_err(|error| {
        let line = error.location().map_or(1, |location| location.line());
        anyhow!("{}:{line}: not valid YAML or JSON: {}", path.display(), error.without_snippet())
    })?;
    restore_spellings(&mut tree, &text);
    Ok(tree)
}

fn restore_spellings(node: &mut Node, source: &str) {
    let children: Vec<_> = match node {
        Node::List(items) => items.iter_mut().collect(),
        Node::Map(entries) => entries.iter_mut().map(|(_, value)| value).collect(),
        _ => Vec::new(),
    };
    for child in children {
        if matches!(child.value, Node::Interpreted) {
            let span = child.defined.span();
            child.value =
                Node::Text(source.chars().skip(span.offset() as usize).take(span.len() as usize).collect());
        }
        restore_spellings(&mut child.value, source);
    }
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

/// JSON's strings may hold a few characters that YAML takes only as escapes.
fn json_as_yaml(json: &str) -> String {
    let mut yaml = String::new();
    for character in json.chars() {
        match character {
            '\u{7f}'..='\u{9f}' | '\u{fffe}' | '\u{ffff}' => {
                yaml += &format!("\\u{:04x}", u32::from(character))
            }
            _ => yaml.push(character),
        }
    }
    yaml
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

    fn visit_bool<E>(self, _: bool) -> Result<Node, E> {
        Ok(Node::Interpreted)
    }

    fn visit_i64<E>(self, _: i64) -> Result<Node, E> {
        Ok(Node::Interpreted)
    }

    fn visit_u64<E>(self, _: u64) -> Result<Node, E> {
        Ok(Node::Interpreted)
    }

    fn visit_f64<E>(self, _: f64) -> Result<Node, E> {
        Ok(Node::Interpreted)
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
