//! YAML, with its numbers and flags spelled as they were written.

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::Spanned;

use super::tree::{Node, OnLine, Parsed};

enum Yaml {
    Null,
    Text(String),
    List(Vec<Spanned<Yaml>>),
    Map(Vec<(Spanned<String>, Spanned<Yaml>)>),
    /// A number or flag, whose spelling is in the source.
    Interpreted,
}

pub fn parse(source: &str) -> Parsed {
    let top = serde_saphyr::from_str(source).map_err(|error| OnLine {
        line: error.location().map_or(1, |location| location.line()),
        value: error.without_snippet().to_string(),
    })?;
    Ok(node(top, source, || source.into()))
}

fn node(yaml: Yaml, source: &str, spelling: impl FnOnce() -> String) -> Node {
    match yaml {
        Yaml::Null => Node::Null,
        Yaml::Text(text) => Node::Text(text),
        Yaml::Interpreted => Node::Text(spelling()),
        Yaml::List(items) => Node::List(items.into_iter().map(|item| child(item, source)).collect()),
        Yaml::Map(entries) => {
            let key = |key: Spanned<String>| OnLine { line: key.referenced.line(), value: key.value };
            Node::Map(
                entries.into_iter().map(|(name, value)| (key(name), child(value, source).value)).collect(),
            )
        }
    }
}

fn child(yaml: Spanned<Yaml>, source: &str) -> OnLine<Node> {
    let span = yaml.defined.span();
    let spelling = move || source.chars().skip(span.offset() as usize).take(span.len() as usize).collect();
    OnLine { line: yaml.referenced.line(), value: node(yaml.value, source, spelling) }
}

impl<'de> Deserialize<'de> for Yaml {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

impl<'de> Visitor<'de> for AnyValue {
    type Value = Yaml;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("a YAML value")
    }

    fn visit_unit<E>(self) -> Result<Yaml, E> {
        Ok(Yaml::Null)
    }

    fn visit_none<E>(self) -> Result<Yaml, E> {
        Ok(Yaml::Null)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Yaml, E> {
        Ok(Yaml::Interpreted)
    }

    fn visit_i64<E>(self, _: i64) -> Result<Yaml, E> {
        Ok(Yaml::Interpreted)
    }

    fn visit_u64<E>(self, _: u64) -> Result<Yaml, E> {
        Ok(Yaml::Interpreted)
    }

    fn visit_f64<E>(self, _: f64) -> Result<Yaml, E> {
        Ok(Yaml::Interpreted)
    }

    fn visit_str<E>(self, text: &str) -> Result<Yaml, E> {
        Ok(Yaml::Text(text.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Yaml, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Yaml::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Yaml, A::Error> {
        std::iter::from_fn(|| entries.next_entry().transpose()).collect::<Result<_, _>>().map(Yaml::Map)
    }
}
