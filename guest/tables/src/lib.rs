//! The tools `query` and `write_table`, as a layer over the files component.
//!
//! SQLite and the parsers run here without a filesystem, a clock or a network. All that they can reach is the
//! `Tree` trait.
//!
//! `source` reads a file as rows of text, `table` gives their columns types, and `sql` runs a query on tables.

#[allow(unsafe_code, reason = "the generated bindings cross the component boundary")]
mod bindings;
mod options;
mod platform;
mod query;
mod source;
mod sql;
mod table;
#[cfg(test)]
mod tests;
pub mod tree;
mod values;
mod write;

use std::cell::OnceCell;
use std::sync::Arc;

use rootbound_kit::{Definition, Output, Result, Settings, Toolbox};

const TOOLBOX: Toolbox<Env> = Toolbox(&[query::TOOL, write::TOOL]);

/// The tools that this layer adds under these settings.
pub fn definitions(settings: &Settings) -> Vec<Definition> {
    TOOLBOX.definitions(settings)
}

/// Calls one of this layer's own tools.
pub fn call(
    tree: impl tree::Tree + 'static,
    settings: &Settings,
    name: &str,
    arguments: &str,
) -> Result<Output> {
    TOOLBOX.call(&Env { tree: Arc::new(tree), answer: OnceCell::new() }, settings, name, arguments)
}

/// What one call works on.
struct Env {
    tree: Arc<dyn tree::Tree>,
    /// The kit may run `query` again to fit a page, which must not read the files again.
    answer: OnceCell<query::Answer>,
}
