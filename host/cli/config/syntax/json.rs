//! JSON, with or without comments.

use std::collections::HashSet;
use std::io::Read;

use serde::Deserializer as _;
use serde::de::{MapAccess, Visitor};
use serde_json::value::RawValue;

use super::tree::{Node, OnLine, Parsed};

/// Valid JSON, in which comments have become spaces, byte for byte.
struct Source {
    json: String,
    line_ends: Vec<usize>,
}

/// Reads an object without dropping a key that it has twice.
struct Entries;

/// Returns `None` if `text` is not JSON. It may be YAML then, where `/*` can be part of a pattern.
pub fn parse(text: &str) -> Option<Parsed> {
    let mut json = String::new();
    json_comments::StripComments::new(text.as_bytes()).read_to_string(&mut json).ok()?;
    // This also bounds the depth of the recursion below.
    serde_json::from_str::<serde_json::Value>(&json).ok()?;
    let source = Source { json, line_ends: text.match_indices('\n').map(|(at, _)| at).collect() };
    Some(source.node(source.json.trim()))
}

impl Source {
    /// `part` is one value of the source.
    fn node(&self, part: &str) -> Parsed {
        let failed = |error: serde_json::Error| self.on_line(part, error.to_string());
        Ok(match part.as_bytes() {
            b"null" => Node::Null,
            [b'"', ..] => Node::Text(serde_json::from_str(part).map_err(failed)?),
            [b'[', ..] => {
                let items: Vec<&RawValue> = serde_json::from_str(part).map_err(failed)?;
                let item = |item: &RawValue| Ok(self.on_line(item.get(), self.node(item.get())?));
                Node::List(items.into_iter().map(item).collect::<Result<_, _>>()?)
            }
            [b'{', ..] => {
                let mut keys = HashSet::new();
                let mut entries = Vec::new();
                for (key, value) in
                    serde_json::Deserializer::from_str(part).deserialize_map(Entries).map_err(failed)?
                {
                    let name: String = serde_json::from_str(key.get()).map_err(failed)?;
                    if !keys.insert(name.clone()) {
                        return Err(self.on_line(key.get(), format!("duplicate key: {name}")));
                    }
                    entries.push((self.on_line(key.get(), name), self.node(value.get())?));
                }
                Node::Map(entries)
            }
            _ => Node::Text(part.into()),
        })
    }

    fn on_line<T>(&self, part: &str, value: T) -> OnLine<T> {
        let offset = part.as_ptr().addr() - self.json.as_ptr().addr();
        OnLine { line: self.line_ends.partition_point(|end| *end < offset) as u64 + 1, value }
    }
}

impl<'de> Visitor<'de> for Entries {
    type Value = Vec<(&'de RawValue, &'de RawValue)>;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| entries.next_entry().transpose()).collect()
    }
}
