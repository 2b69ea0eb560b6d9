//! Converts between the `documents` world and plain Rust.

#![cfg_attr(not(target_arch = "wasm32"), allow(dead_code, reason = "only the component exports this"))]

use rootbound_kit::{Code, Error, Result, Settings, tool_called};

use self::exports::rootbound::files::tools::{Attachment, Guest, Output, Tool};
use self::rootbound::files::{batch, pages, read, search as inner_search, tools as inner, types, write};
use crate::files::{Chunk, Files, Location, Metadata, NewFile, Old, Root};
use crate::read::{Image, Passage};
use crate::search::{self, Progress};
use crate::{Env, TOOLBOX};

wit_bindgen::generate!({ path: "../../wit", world: "documents" });

#[cfg(target_arch = "wasm32")]
export!(Component);

/// The caller's `maxBytes` caps Markdown. The files behind it have limits of their own, below this.
const INNER_MAX_BYTES: usize = 128 << 20;

struct Component;

impl Guest for Component {
    fn list_tools(settings: types::Settings) -> Vec<Tool> {
        let inner = inner::list_tools(&settings).into_iter().map(|tool| Tool {
            input_schema: search::schema_above(&tool.name, tool.input_schema),
            name: tool.name,
            description: tool.description,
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
        settings: types::Settings,
        name: String,
        arguments: String,
    ) -> std::result::Result<Output, types::Error> {
        let tool = tool_called(&name, &arguments).unwrap_or_default();
        if tool == search::TOOL {
            let inner_search::Output { text, cursor } = grep(&settings, &name, &arguments)?;
            return Ok(Output { text, attachments: Vec::new(), cursor });
        }
        if !TOOLBOX.handles(&tool, &arguments) {
            return Ok(inner::call_tool(&settings, &name, &arguments)?.into());
        }
        let parsed = Settings::parse(&settings)?;
        let output = TOOLBOX.call(&Env::new(Imported::new(settings), render), &parsed, &name, &arguments)?;
        let convert = |rootbound_kit::Attachment { media_type, bytes }| Attachment { media_type, bytes };
        let attachments = output.attachments.into_iter().map(convert).collect();
        Ok(Output { text: output.text, attachments, cursor: output.cursor })
    }
}

fn grep(settings: &types::Settings, name: &str, arguments: &str) -> Result<inner_search::Output> {
    search::grep(&Imported::new(settings.clone()), |documents, most_needed| {
        let documents: Vec<_> = documents.iter().map(inner_search::Document::from).collect();
        Ok(match inner_search::grep(settings, name, arguments, &documents, most_needed as u32)? {
            inner_search::Progress::Done(output) => Progress::Done(output),
            inner_search::Progress::Needs(paths) => Progress::Needs(paths),
        })
    })
}

fn render(pdf: &[u8], numbers: &[u32], most_bytes: u32) -> Vec<Option<Image>> {
    let convert = |pages::Image { media_type, bytes, is_whole }| Image {
        file: rootbound_kit::Attachment { media_type, bytes },
        is_whole,
    };
    pages::render(pdf, numbers, most_bytes).into_iter().map(|image| image.map(convert)).collect()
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

impl From<inner::Output> for Output {
    fn from(inner::Output { text, attachments, cursor }: inner::Output) -> Self {
        let convert = |inner::Attachment { media_type, bytes }| Attachment { media_type, bytes };
        Self { text, attachments: attachments.into_iter().map(convert).collect(), cursor }
    }
}

impl From<&search::Document> for inner_search::Document {
    fn from(search::Document { path, extract }: &search::Document) -> Self {
        let convert = |Passage { place, text }: &Passage| inner_search::Passage {
            place: place.clone(),
            text: text.clone(),
        };
        Self {
            path: path.clone(),
            passages: extract.passages.as_ref().map(|passages| passages.iter().map(convert).collect()),
            gap: extract.gap.map(String::from),
        }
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
