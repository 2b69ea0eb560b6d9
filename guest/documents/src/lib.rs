//! The tools `write_report` and `read_document`, and `grep` in documents, as a layer over the files component.
//!
//! Converters follow links and parsers have bugs, so this component imports no filesystem and no
//! network. All that it can reach is the `Files` trait.

#![cfg_attr(not(feature = "component"), allow(unused, reason = "only the component searches"))]

mod archive;
#[cfg(feature = "component")]
#[allow(unsafe_code, reason = "the generated bindings cross the component boundary")]
mod bindings;
mod direction;
mod edit;
pub mod files;
mod read;
mod report;
mod search;
#[cfg(test)]
mod testing;
mod unpack;

use std::cell::OnceCell;

use rootbound_kit::{Definition, Settings, Toolbox};

pub use self::read::cells;
#[cfg(fuzzing)]
pub use self::read::is_readable;
pub use self::search::schema_above;

const TOOLBOX: Toolbox<Env> = Toolbox(&[read::TOOL, edit::TOOL, report::TOOL, unpack::TOOL]);

/// This layer's own tools, as far as `settings` offer them.
pub fn definitions(settings: &Settings) -> Vec<Definition> {
    TOOLBOX.definitions(settings)
}

/// What one call works on.
struct Env {
    files: Box<dyn files::Files>,
    render: read::Render,
    /// The kit may run `read_document` again to fit a page, which must not convert it again.
    document: OnceCell<read::Document>,
}

impl Env {
    fn new(files: impl files::Files + 'static, render: read::Render) -> Self {
        Self { files: Box::new(files), render, document: OnceCell::new() }
    }
}

#[cfg(test)]
mod tests {
    use rootbound_kit::Settings;

    #[test]
    fn the_definitions_cost_little_context() {
        let size = |tool: &rootbound_kit::Definition| {
            let frame = r#"{"name":"","description":"","inputSchema":},"#;
            frame.len() + tool.name.len() + tool.description.len() + tool.input_schema.len()
        };
        let total: usize = super::TOOLBOX.definitions(&Settings::default()).iter().map(size).sum();
        assert!(total < 4160, "{total}");
    }
}
