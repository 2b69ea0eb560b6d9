//! A place in a config file's tree, which serde reads from. Every error names the file, the line and
//! the key, and single values are handed over as they were written, with variables filled in.

use std::fmt::Display;
use std::path::Path;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, IntoDeserializer, MapAccess, SeqAccess, Visitor};

use super::syntax::Node;
use crate::values::expand;

#[derive(Clone)]
pub struct Field<'a> {
    file: &'a Path,
    line: u64,
    /// The keys that lead to it, such as `limits.memory`.
    keys: String,
    pub key: &'a str,
    node: &'a Node,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// It completes a sentence about a field that has yet to be named.
    #[error("{0}")]
    Predicate(String),
    #[error("{0}")]
    Located(String),
}

/// The entries of a map or the items of a list, on their way to serde.
struct Children<'a> {
    rest: std::vec::IntoIter<Field<'a>>,
    current: Option<Field<'a>>,
}

impl<'a> Field<'a> {
    pub fn top(file: &'a Path, node: &'a Node) -> Self {
        Self { file, line: 1, keys: String::new(), key: "", node }
    }

    pub fn error(&self, predicate: impl Display) -> Error {
        let subject =
            if self.keys.is_empty() { "the file".into() } else { format!("`{}`", self.keys.escape_debug()) };
        Error::Located(format!("{}:{}: {subject} {predicate}", self.file.display(), self.line))
    }

    pub fn is(&self, text: &str) -> bool {
        matches!(self.node, Node::Text(own) if own == text)
    }

    /// There are none if it is not a list.
    pub fn items(&self) -> Vec<Self> {
        let Node::List(items) = self.node else { return Vec::new() };
        items.iter().map(|item| Self { line: item.line, node: &item.value, ..self.clone() }).collect()
    }

    pub fn entries(&self) -> Result<Vec<Self>, Error> {
        let entries = match self.node {
            Node::Map(entries) => entries.as_slice(),
            Node::Null => &[],
            _ => return Err(self.error("must hold keys and values")),
        };
        let dot = if self.keys.is_empty() { "" } else { "." };
        let entry = |key: &'a str, line, node| Self {
            file: self.file,
            line,
            keys: [&self.keys, dot, key].concat(),
            key,
            node,
        };
        Ok(entries.iter().map(|(key, node)| entry(&key.value, key.line, node)).collect())
    }

    pub fn get(&self, key: &str) -> Option<Self> {
        self.entries().ok()?.into_iter().find(|entry| entry.key == key)
    }

    fn locate(&self, error: Error) -> Error {
        match error {
            Error::Predicate(predicate) => self.error(predicate),
            located => located,
        }
    }
}

/// Reads entries, which need not be of one map, as a `T`.
pub fn read<T: DeserializeOwned>(entries: Vec<Field<'_>>) -> Result<T, Error> {
    T::deserialize(MapAccessDeserializer::new(Children::new(entries)))
}

impl de::Error for Error {
    fn custom<T: Display>(predicate: T) -> Self {
        Self::Predicate(predicate.to_string())
    }

    fn unknown_field(given: &str, known: &'static [&'static str]) -> Self {
        let likeness = |key: &str| strsim::jaro_winkler(&key.to_lowercase(), &given.to_lowercase());
        let nearest = known.iter().max_by(|one, other| likeness(one).total_cmp(&likeness(other)));
        Self::custom(format_args!("is not a known key. The nearest is `{}`", nearest.unwrap_or(&"")))
    }

    /// A mount's path is the only key that must be there.
    fn missing_field(key: &'static str) -> Self {
        Self::custom(format_args!("needs a plain name and a `{key}`"))
    }
}

impl<'de> de::Deserializer<'de> for Field<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.node {
            Node::Text(text) => visitor.visit_string(expand(text).map_err(Error::Predicate)?),
            Node::List(_) => visitor.visit_seq(Children::new(self.items())),
            Node::Map(_) => self.deserialize_map(visitor),
            Node::Null => visitor.visit_unit(),
        }
    }

    /// A key with nothing after it is not an absent key: `readOnly:` must not mean false.
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    /// One value stands for a list of one.
    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let items = if matches!(self.node, Node::List(_) | Node::Null) { self.items() } else { vec![self] };
        visitor.visit_seq(Children::new(items))
    }

    /// What is not a single value reads as empty, so that the type which wants one can say what it takes.
    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if matches!(self.node, Node::Text(_)) { self.deserialize_any(visitor) } else { visitor.visit_str("") }
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_map(Children::new(self.entries()?))
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Error> {
        self.deserialize_map(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str bytes byte_buf unit unit_struct newtype_struct tuple
        tuple_struct enum identifier ignored_any
    }
}

impl<'a> Children<'a> {
    fn new(fields: Vec<Field<'a>>) -> Self {
        Self { rest: fields.into_iter(), current: None }
    }
}

impl<'de> MapAccess<'de> for Children<'_> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, Error> {
        self.current = self.rest.next();
        let Some(field) = &self.current else { return Ok(None) };
        seed.deserialize(field.key.into_deserializer()).map(Some).map_err(|error| field.locate(error))
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, Error> {
        let field = self.current.take().expect("serde asks for a key first");
        seed.deserialize(field.clone()).map_err(|error| field.locate(error))
    }
}

impl<'de> SeqAccess<'de> for Children<'_> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<Option<T::Value>, Error> {
        let Some(field) = self.rest.next() else { return Ok(None) };
        seed.deserialize(field.clone()).map(Some).map_err(|error| field.locate(error))
    }
}
