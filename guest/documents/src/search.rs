//! `grep` with `documents`. The component below searches, and this supplies the text that it asks for.

use rootbound_kit::{Code, Result};
use serde_json::{Value, json};

use crate::files::Files;
use crate::read::{Extract, extract, limits};

pub const TOOL: &str = "grep";

/// A call has no clock, so its page ends after so many documents, bytes of files or bytes of text.
const MAX_DOCUMENTS: usize = 1000;
const MAX_FILE_BYTES: usize = 16 << 20;
const MAX_TEXT_BYTES: usize = 4 << 20;

/// Asking for few at first spares converting what a page has no room for. Asking for more each time keeps
/// the searches few.
const FIRST_BATCH: usize = 4;
const BATCH_GROWTH: usize = 3;

pub struct Document {
    pub path: String,
    pub extract: Extract,
}

pub enum Progress<Output> {
    Done(Output),
    Needs(Vec<String>),
}

#[derive(Default)]
struct Supplied {
    documents: Vec<Document>,
    file_bytes: usize,
    text_bytes: usize,
}

/// The schema of a tool below, with any argument that only this layer can honour.
pub fn schema_above(tool: &str, schema: String) -> String {
    let Some(Ok(mut schema)) = (tool == TOOL).then(|| serde_json::from_str::<Value>(&schema)) else {
        return schema;
    };
    if let Some(Value::Object(arguments)) = schema.get_mut("properties") {
        let argument = json!({"type": "boolean", "description": "Also search in PDF and office files"});
        arguments.insert("documents".into(), argument);
    }
    schema.to_string()
}

/// `search` is given the documents so far, and how many more it may ask for.
pub fn grep<Output>(
    files: &dyn Files,
    mut search: impl FnMut(&[Document], usize) -> Result<Progress<Output>>,
) -> Result<Output> {
    let mut supplied = Supplied::default();
    loop {
        let paths = match search(&supplied.documents, supplied.next_batch())? {
            Progress::Done(output) => return Ok(output),
            Progress::Needs(paths) => paths,
        };
        for path in paths {
            if supplied.is_full() {
                break;
            }
            supplied.add(files, path);
        }
    }
}

impl Supplied {
    fn is_full(&self) -> bool {
        self.documents.len() >= MAX_DOCUMENTS
            || self.file_bytes >= MAX_FILE_BYTES
            || self.text_bytes >= MAX_TEXT_BYTES
    }

    fn next_batch(&self) -> usize {
        if self.is_full() { 0 } else { FIRST_BATCH.max(self.documents.len() * BATCH_GROWTH) }
    }

    fn add(&mut self, files: &dyn Files, path: String) {
        let extract = match files.read_whole(&path, limits::FILE) {
            Ok(bytes) => {
                self.file_bytes += bytes.len();
                extract(bytes)
            }
            Err(error) if error.code == Code::TOO_LARGE => Extract::none("too large"),
            Err(_) => Extract::none("unreadable"),
        };
        self.text_bytes += extract.cost;
        self.documents.push(Document { path, extract });
    }
}
