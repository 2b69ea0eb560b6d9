//! One JSON line for each call. It holds paths and counts, never content.

use std::fs::{File, OpenOptions};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::wall::Trail;
use crate::{Code, SetupError};

/// The arguments that name paths. They show attempts that the guest refused without the wall.
const PATH_ARGUMENTS: [&str; 6] = ["path", "file_path", "filePath", "paths", "source", "destination"];
const MAX_REQUESTED: usize = 64;
const MAX_TEXT: usize = 1024;

/// A file that calls are appended to. Clones share it, and so can several processes.
#[derive(Clone, Debug)]
pub struct AuditLog(Arc<(PathBuf, OnceLock<File>)>);

pub(crate) struct Record<'a> {
    pub tenant: Option<&'a str>,
    pub tool: &'a str,
    pub requested: &'a [String],
    pub trail: &'a Trail,
    pub failure: Option<Code>,
    pub duration: Duration,
}

impl AuditLog {
    /// The file is opened, for its owner alone, by the first sandbox that uses it.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(Arc::new((path.into(), OnceLock::new())))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0.0
    }

    pub(crate) fn open(&self) -> Result<(), SetupError> {
        if self.0.1.get().is_none() {
            let opened = OpenOptions::new().append(true).create(true).mode(0o600).open(self.path());
            let failed =
                |source| SetupError::Io { action: "open the audit log", path: self.path().into(), source };
            let _ = self.0.1.set(opened.map_err(failed)?);
        }
        Ok(())
    }

    pub(crate) fn append(&self, record: &Record<'_>) {
        let trail = record.trail;
        let line = json!({
            "time": humantime::format_rfc3339_millis(SystemTime::now()).to_string(),
            "tenant": record.tenant,
            "tool": bounded(record.tool),
            "outcome": record.failure.map_or("ok", Code::as_str),
            "requested": record.requested,
            "paths": trail.touched,
            "refused": trail.refused,
            "morePaths": trail.unlisted,
            "bytesRead": trail.bytes_read,
            "bytesWritten": trail.bytes_written,
            "micros": record.duration.as_micros() as u64,
        });
        // One write, so that lines from several processes do not mix.
        if let Some(Err(error)) =
            self.0.1.get().map(|mut file| file.write_all(format!("{line}\n").as_bytes()))
        {
            tracing::error!(%error, "a call is missing from the audit log");
        }
    }
}

/// The paths that a tool's arguments name.
pub(crate) fn requested_paths(arguments: &str) -> Vec<String> {
    let arguments: Value = serde_json::from_str(arguments).unwrap_or_default();
    let values = PATH_ARGUMENTS.iter().map(|name| &arguments[name]);
    let values = values.flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    values.filter_map(Value::as_str).take(MAX_REQUESTED).map(bounded).collect()
}

pub(crate) fn bounded(text: &str) -> String {
    text[..text.floor_char_boundary(MAX_TEXT)].into()
}
