//! A YAML or JSON file, however it was saved, as a tree that remembers its keys' lines.

mod json;
mod tree;
mod yaml;

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};

pub use self::tree::Node;

pub fn parse(path: &Path) -> Result<Node> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read the config {}", path.display()))?;
    // This heeds a byte order mark, which Windows PowerShell's UTF-16 has.
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_malformed, "{} is not UTF-8 or UTF-16 text", path.display());
    parse_text(path, &text)
}

/// `path` is what errors call the text.
pub fn parse_text(path: &Path, text: &str) -> Result<Node> {
    let parsed = json::parse(text).unwrap_or_else(|| yaml::parse(text));
    parsed.map_err(|error| {
        anyhow!("{}:{}: not valid YAML or JSON: {}", path.display(), error.line, error.value)
    })
}
