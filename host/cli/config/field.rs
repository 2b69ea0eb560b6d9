//! One value of a config file, read as a type. Every error names the file, the line and the key.

use std::path::{Path, PathBuf};

use anyhow::{Error, Result, anyhow};

use super::parse_size;
use super::syntax::Node;

pub struct Field<'a> {
    file: &'a Path,
    line: u64,
    /// The way to it, such as `limits.memory`.
    way: String,
    pub key: &'a str,
    node: &'a Node,
}

/// A key, and what to do with its value.
pub type Key<T> = (&'static str, fn(&mut T, &Field<'_>) -> Result<()>);

impl<'a> Field<'a> {
    pub fn top(file: &'a Path, node: &'a Node) -> Self {
        Self { file, line: 1, way: String::new(), key: "", node }
    }

    pub fn error(&self, predicate: impl std::fmt::Display) -> Error {
        let subject =
            if self.way.is_empty() { "the file".into() } else { format!("`{}`", self.way.escape_debug()) };
        anyhow!("{}:{}: {subject} {predicate}", self.file.display(), self.line)
    }

    pub fn flag(&self) -> Result<bool> {
        match self.text().unwrap_or_default().to_lowercase().as_str() {
            "true" | "yes" | "on" => Ok(true),
            "false" | "no" | "off" => Ok(false),
            _ => Err(self.error("must be true or false")),
        }
    }

    pub fn text(&self) -> Result<&'a str> {
        match self.node {
            Node::Text(text) if !text.is_empty() => Ok(text),
            _ => Err(self.error("must be text. Put it in quotes if it starts with * or !")),
        }
    }

    /// The bound keeps later sums of times and counts from overflowing.
    pub fn count(&self) -> Result<u64> {
        let count = self
            .text()
            .ok()
            .and_then(|text| text.parse().ok())
            .filter(|count| (1..=1_000_000_000).contains(count));
        count.ok_or_else(|| self.error("must be a whole number from 1 to 1000000000"))
    }

    pub fn size(&self) -> Result<u64> {
        parse_size(self.text().unwrap_or_default()).map_err(|why| self.error(format_args!("is wrong: {why}")))
    }

    /// A server's working folder is up to its client, so a relative path would be a gamble.
    pub fn path(&self) -> Result<PathBuf> {
        let path = self.text().ok().map(PathBuf::from).filter(|path| path.is_absolute());
        path.ok_or_else(|| self.error("must be an absolute path"))
    }

    /// A list, or one value for a list of one.
    pub fn texts(&self) -> Result<Vec<String>> {
        match self.node {
            Node::List(_) => self.items().iter().map(|item| item.text().map(String::from)).collect(),
            Node::Null => Ok(Vec::new()),
            _ => Ok(vec![self.text()?.into()]),
        }
    }

    /// Empty if it is not a list.
    pub fn items(&self) -> Vec<Self> {
        let Node::List(items) = self.node else { return Vec::new() };
        let item = |node, line| Self { line, way: self.way.clone(), node, ..*self };
        items.iter().map(|entry| item(&entry.value, entry.referenced.line())).collect()
    }

    pub fn entries(&self) -> Result<Vec<Self>> {
        let entries = match self.node {
            Node::Map(entries) => entries.as_slice(),
            Node::Null => &[],
            _ => return Err(self.error("must hold keys and values")),
        };
        let dot = if self.way.is_empty() { "" } else { "." };
        let entry = |key: &'a str, line, node| Self {
            file: self.file,
            line,
            way: [&self.way, dot, key].concat(),
            key,
            node,
        };
        Ok(entries.iter().map(|(key, node)| entry(&key.value, key.referenced.line(), &node.value)).collect())
    }

    pub fn get(&self, key: &str) -> Option<Self> {
        self.entries().ok()?.into_iter().find(|entry| entry.key == key)
    }

    /// Reads every entry into `target`.
    pub fn read<T>(&self, keys: &[Key<T>], target: &mut T) -> Result<()> {
        self.entries()?.iter().try_for_each(|entry| entry.read_entry(keys, target))
    }

    /// An unknown key is an error: ignoring `readonly` would start a writable server.
    pub fn read_entry<T>(&self, keys: &[Key<T>], target: &mut T) -> Result<()> {
        if let Some((_, read)) = keys.iter().find(|(key, _)| *key == self.key) {
            return read(target, self);
        }
        let likeness = |key: &str| strsim::jaro_winkler(&key.to_lowercase(), &self.key.to_lowercase());
        let nearest =
            keys.iter().map(|(key, _)| *key).max_by(|one, other| likeness(one).total_cmp(&likeness(other)));
        Err(self.error(format_args!("is not a known key. The nearest is `{}`", nearest.unwrap_or_default())))
    }
}
