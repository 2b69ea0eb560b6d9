//! The text of a document's version, as `read_document` gives it. No parser runs outside the sandbox.

use serde::Deserialize;
use serde_json::json;

use crate::history::node::MAX_TEXT;
use crate::{Grant, Runtime};

const ENDINGS: [&str; 11] =
    ["docx", "docm", "xlsx", "xlsm", "xls", "pptx", "odt", "ods", "odp", "pdf", "epub"];

#[derive(Deserialize)]
struct Page {
    content: String,
}

/// Returns `None` if `path` names no document, or if `bytes` cannot be read as one.
pub fn text(runtime: &Runtime, path: &str, bytes: &[u8]) -> Option<Vec<u8>> {
    let ending = path.rsplit_once('.')?.1.to_ascii_lowercase();
    let name = ENDINGS.contains(&ending.as_str()).then(|| format!("document.{ending}"))?;
    let folder = tempfile::tempdir().ok()?;
    // The folder's own mode follows the umask.
    let private = crate::sys::OwnFolder::make(&folder.path().join("private")).ok()?;
    private.put(&name, bytes).ok()?;
    let sandbox =
        runtime.sandbox(Grant::new().root(folder.path().join("private")).read_only(true).json(true)).ok()?;
    let (mut text, mut call) = (Vec::new(), ("read_document", json!({"path": name, "images": false})));
    while text.len() as u64 <= MAX_TEXT {
        let output = sandbox.call(call.0, &call.1.to_string()).ok()?;
        text.extend(
            serde_json::from_str::<Page>(&output.text).ok()?.content.bytes().filter(|byte| *byte != 0),
        );
        let Some(cursor) = output.cursor else {
            text.extend(text.last().is_some_and(|last| *last != b'\n').then_some(b'\n'));
            return Some(text);
        };
        call = ("fetch_full_result", json!({"cursor": cursor}));
    }
    None
}
