//! The tools `write_report` and `read_document`, and `grep` in documents, as a layer over the files component.
//!
//! Converters follow links and parsers have bugs, so this component imports no filesystem and no
//! network. All that it can reach is the `Files` trait.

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

use std::cell::OnceCell;

use rootbound_kit::{Output, Result, Settings, Toolbox};

#[cfg(fuzzing)]
pub use self::read::is_readable;

const TOOLBOX: Toolbox<Env> = Toolbox(&[read::TOOL, edit::TOOL, report::TOOL]);

/// Calls one of this layer's own tools.
pub fn call(
    files: impl files::Files + 'static,
    settings: &Settings,
    name: &str,
    arguments: &str,
) -> Result<Output> {
    TOOLBOX.call(&Env::new(files), settings, name, arguments)
}

/// What one call works on.
struct Env {
    files: Box<dyn files::Files>,
    /// The kit may run `read_document` again to fit a page, which must not convert it again.
    document: OnceCell<read::Document>,
}

impl Env {
    fn new(files: impl files::Files + 'static) -> Self {
        Self { files: Box::new(files), document: OnceCell::new() }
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
