//! Converts between the `layer` world and plain Rust.

#![cfg_attr(not(target_arch = "wasm32"), allow(dead_code, reason = "only the component exports this"))]

use rootbound_documents::files::{Chunk, Files, Location, Metadata, NewFile, Old, Root};
use rootbound_kit::{Code, Error, Result, Settings};

use self::exports::rootbound::files::tools::{Attachment, Guest, Output, Tool};
use self::rootbound::files::{batch, read, tools as inner, types, write};
use crate::TOOLBOX;
use crate::tree::{Details, Entry, Found, Tree};

wit_bindgen::generate!({ path: "../../wit", world: "layer" });

#[cfg(target_arch = "wasm32")]
export!(Component);

/// The caller's `maxBytes` caps an answer's page. A written table has a limit of its own, below this.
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
        let own = Settings::parse(&settings).map(|settings| crate::definitions(&settings));
        let own = own.into_iter().flatten().map(|tool| Tool {
            name: tool.name,
            description: tool.description,
            input_schema: tool.input_schema,
            hints: tool.hints,
        });
        inner.chain(own).collect()
    }

    fn call_tool(
        settings: types::Settings,
        name: String,
        arguments: String,
    ) -> std::result::Result<Output, types::Error> {
        if !TOOLBOX.handles(&name, &arguments) {
            return Ok(inner::call_tool(&settings, &name, &arguments)?.into());
        }
        let parsed = Settings::parse(&settings)?;
        let output = crate::call(Imported::new(settings), &parsed, &name, &arguments)?;
        Ok(Output { text: output.text, attachments: Vec::new(), cursor: output.cursor })
    }
}

/// The component below, with the settings to call it with.
struct Imported(types::Settings);

impl Imported {
    fn new(mut settings: types::Settings) -> Self {
        settings.push(("maxBytes".into(), INNER_MAX_BYTES.to_string()));
        Self(settings)
    }
}

impl Files for Imported {
    fn roots(&self) -> Vec<Root> {
        read::roots(&self.0).into_iter().map(Root::from).collect()
    }

    fn locate(&self, path: &str) -> Result<Location> {
        let read::Location { root, path } = read::locate(&self.0, path)?;
        Ok(Location { root: root.into(), path })
    }

    fn stat(&self, path: &str) -> Result<Metadata> {
        let read::Metadata { size, modified, .. } = read::stat(&self.0, path)?;
        Ok(Metadata { size, modified })
    }

    fn read_bytes(&self, path: &str, offset: u64, length: u64) -> Result<Chunk> {
        let read::PackedChunk { words, length, end } = read::read_packed(&self.0, path, offset, length)?;
        let mut bytes = words.into_iter().map(u64::to_le_bytes).collect::<Vec<_>>().into_flattened();
        bytes.truncate(length as usize);
        Ok(Chunk { bytes, end })
    }

    fn hash(&self, path: &str) -> Result<String> {
        Ok(read::inspect(&self.0, path)?.hash)
    }

    fn write(&self, files: Vec<NewFile>, dry_run: bool) -> Result<Option<String>> {
        let convert = |NewFile { path, content, old }| {
            let mode = if matches!(old, Old::Nothing) { write::Mode::Create } else { write::Mode::Overwrite };
            let if_hash = if let Old::Hash(hash) = old { Some(hash) } else { None };
            batch::NewFile { path, content, mode, if_hash }
        };
        Ok(batch::write_files(&self.0, &files.into_iter().map(convert).collect::<Vec<_>>(), dry_run)?)
    }
}

impl Tree for Imported {
    fn list(&self, folder: &str, include_ignored: bool, resume: Option<&str>) -> Result<Found<Entry>> {
        let (entries, end) = read::list_dir(&self.0, folder, u32::MAX, include_ignored, resume)?;
        let convert = |read::Entry { name, kind, size }| {
            let kind = match kind {
                read::Kind::File => "file",
                read::Kind::Directory => "dir",
                read::Kind::Link => "link",
                read::Kind::Other => "other",
            };
            Entry { name, kind, size }
        };
        Ok(Found { items: entries.into_iter().map(convert).collect(), resume: end.resume, note: end.note })
    }

    fn glob(&self, folder: &str, pattern: &str, resume: Option<&str>) -> Result<Found<String>> {
        let (items, end) = read::glob(&self.0, folder, pattern, true, resume)?;
        Ok(Found { items, resume: end.resume, note: end.note })
    }

    fn inspect(&self, path: &str) -> Result<Details> {
        let read::Details { hash, text } = read::inspect(&self.0, path)?;
        let (lines, encoding) = text.map(|text| (text.lines, text.encoding)).unzip();
        Ok(Details { hash, lines, encoding })
    }
}

impl From<inner::Output> for Output {
    fn from(inner::Output { text, attachments, cursor }: inner::Output) -> Self {
        let convert = |inner::Attachment { media_type, bytes }| Attachment { media_type, bytes };
        Self { text, attachments: attachments.into_iter().map(convert).collect(), cursor }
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
