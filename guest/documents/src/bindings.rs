//! Converts between the `layer` world and plain Rust.

#![cfg_attr(not(target_arch = "wasm32"), allow(dead_code, reason = "only the component exports this"))]

use rootbound_kit::{Code, Error, Result, Settings};

use self::exports::rootbound::files::tools::{Attachment, Guest, Output, Tool};
use self::rootbound::files::{read, tools as inner, types, write};
use crate::files::{Chunk, Files, Location, Root};
use crate::{Env, TOOLBOX};

wit_bindgen::generate!({ path: "../../wit", world: "layer" });

#[cfg(target_arch = "wasm32")]
export!(Component);

/// The caller's `maxBytes` caps Markdown. The files behind it have limits of their own, below this.
const INNER_MAX_BYTES: usize = 128 << 20;

struct Component;

impl Guest for Component {
    fn list_tools(settings: types::Settings) -> Vec<Tool> {
        let inner = inner::list_tools(&settings).into_iter().map(|tool| Tool {
            name: tool.name,
            description: tool.description,
            input_schema: tool.input_schema,
            hints: tool.hints,
        });
        // This function cannot fail. Wrong settings are reported by the first call.
        let own = Settings::parse(&settings).map(|settings| TOOLBOX.definitions(&settings));
        let own = own.into_iter().flatten().map(|tool| Tool {
            name: tool.name,
            description: tool.description,
            input_schema: tool.input_schema,
            hints: tool.hints,
        });
        inner.chain(own).collect()
    }

    fn call_tool(
        mut settings: types::Settings,
        name: String,
        arguments: String,
    ) -> std::result::Result<Output, types::Error> {
        if !TOOLBOX.handles(&name, &arguments) {
            let inner::Output { text, attachments, cursor } = inner::call_tool(&settings, &name, &arguments)?;
            let convert = |inner::Attachment { media_type, bytes }| Attachment { media_type, bytes };
            return Ok(Output { text, attachments: attachments.into_iter().map(convert).collect(), cursor });
        }
        let parsed = Settings::parse(&settings)?;
        settings.push(("maxBytes".into(), INNER_MAX_BYTES.to_string()));
        let output = TOOLBOX.call(&Env::new(Imported(settings)), &parsed, &name, &arguments)?;
        let convert = |rootbound_kit::Attachment { media_type, bytes }| Attachment { media_type, bytes };
        let attachments = output.attachments.into_iter().map(convert).collect();
        Ok(Output { text: output.text, attachments, cursor: output.cursor })
    }
}

/// The component below, with the settings to call it with.
struct Imported(types::Settings);

impl Files for Imported {
    fn roots(&self) -> Vec<Root> {
        read::roots(&self.0).into_iter().map(Root::from).collect()
    }

    fn locate(&self, path: &str) -> Result<Location> {
        let read::Location { root, path } = read::locate(&self.0, path)?;
        Ok(Location { root: root.into(), path })
    }

    fn size(&self, path: &str) -> Result<u64> {
        Ok(read::stat(&self.0, path)?.size)
    }

    fn read_bytes(&self, path: &str, offset: u64, length: u64) -> Result<Chunk> {
        let read::Chunk { bytes, end } = read::read_bytes(&self.0, path, offset, length)?;
        Ok(Chunk { bytes, end })
    }

    fn write(&self, path: &str, content: &[u8], overwrite: bool) -> Result<()> {
        let mode = if overwrite { write::Mode::Overwrite } else { write::Mode::Create };
        Ok(write::write_file(&self.0, path, content, mode, None)?)
    }
}

impl From<read::Root> for Root {
    fn from(root: read::Root) -> Self {
        Self { name: root.name, writable: root.writable }
    }
}

impl From<types::Error> for Error {
    fn from(error: types::Error) -> Self {
        Self::new(Code(error.code.into()), error.message)
    }
}

impl From<Error> for types::Error {
    fn from(error: Error) -> Self {
        Self { code: error.code.0.into(), message: error.message }
    }
}
