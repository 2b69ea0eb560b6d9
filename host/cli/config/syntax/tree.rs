//! What both formats are read into.

use crate::values::escape;

pub struct OnLine<T> {
    pub line: u64,
    pub value: T,
}

/// A tree, or why the text is not one.
pub type Parsed = Result<Node, OnLine<String>>;

pub enum Node {
    Null,
    /// Any other single value, as it was written. The key says what is meant: to YAML, the pattern
    /// `1.10` is the number 1.1, and `no` is false.
    Text(String),
    List(Vec<OnLine<Node>>),
    Map(Vec<(OnLine<String>, Node)>),
}

impl Node {
    pub fn has_variables(&self) -> bool {
        match self {
            Self::Text(text) => text.contains("${"),
            Self::Map(entries) => entries.iter().any(|(_, node)| node.has_variables()),
            _ => false,
        }
    }

    pub fn escape_variables(&mut self) {
        match self {
            Self::Text(text) => *text = escape(text),
            Self::List(items) => items.iter_mut().for_each(|item| item.value.escape_variables()),
            Self::Map(entries) => entries.iter_mut().for_each(|(_, node)| node.escape_variables()),
            Self::Null => {}
        }
    }
}
