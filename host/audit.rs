//! One JSON line for each call. It holds paths and counts, never content.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use serde_json::json;
use serde_json::value::RawValue;

use crate::error::{Code, SetupError, bounded};
use crate::path_change::PathChange;
use crate::sys::start;
use crate::wall::Activity;

/// The arguments that name paths. They show attempts that the guest refused without the wall.
const PATH_ARGUMENTS: [&str; 6] = ["path", "file_path", "filePath", "paths", "source", "destination"];
const MAX_REQUESTED: usize = 64;
/// How often a busy lock on the log is tried, a millisecond apart.
const LOCK_ATTEMPTS: usize = 100;

/// A file that calls are appended to. Clones share it, and so can several processes.
#[derive(Clone, Debug)]
pub struct AuditLog {
    path: PathBuf,
    file: Arc<Mutex<Option<File>>>,
}

pub(crate) struct Record<'a> {
    pub tenant: Option<&'a str>,
    pub tool: &'a str,
    pub requested: &'a [String],
    pub activity: &'a Activity,
    pub failure: Option<Code>,
    pub duration: Duration,
}

impl AuditLog {
    /// The file is opened, for its owner alone, by the first sandbox that uses it.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), file: Arc::default() }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn open(&self) -> Result<(), SetupError> {
        let mut file = self.file();
        if file.is_none() {
            let failed =
                |source| SetupError::Io { action: "open the audit log", path: self.path.clone(), source };
            *file = Some(start::open_private_log(&self.path).map_err(failed)?);
        }
        Ok(())
    }

    pub(crate) fn append(&self, record: &Record<'_>) {
        let activity = record.activity;
        let line = json!({
            "time": humantime::format_rfc3339_millis(SystemTime::now()).to_string(),
            "tenant": record.tenant,
            "tool": bounded(record.tool),
            "outcome": record.failure.map_or("ok", Code::as_str),
            "requested": record.requested,
            "paths": activity.touched,
            "refused": activity.refused,
            "morePaths": activity.unlisted,
            "bytesRead": activity.bytes_read,
            "bytesWritten": activity.bytes_written,
            "micros": record.duration.as_micros() as u64,
            "changes": activity.changes.listed.iter().map(PathChange::to_json).collect::<Vec<_>>(),
            "moreChanges": activity.changes.unlisted,
            "entry": activity.changes.entry,
        });
        if let Some(Err(error)) = self.file().as_ref().map(|file| append_line(file, &line.to_string())) {
            tracing::error!(%error, "a call is missing from the audit log");
        }
    }

    fn file(&self) -> MutexGuard<'_, Option<File>> {
        self.file.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A full disk can cut a line short, in any process. The next one then starts on a line of its own.
fn append_line(mut file: &File, line: &str) -> io::Result<()> {
    // Without the lock, another process's write that is under way could pass for a cut line. That
    // would only add an empty line, so the lock is not worth a long wait.
    for _ in 0..LOCK_ATTEMPTS {
        if !matches!(file.try_lock(), Err(std::fs::TryLockError::WouldBlock)) {
            break;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    // A pipe or a terminal has no end to look at.
    let line_break = if start::ends_whole(file).unwrap_or(true) { "" } else { "\n" };
    // One write, so that lines from several processes do not mix.
    let written = file.write_all(format!("{line_break}{line}\n").as_bytes());
    let _ = file.unlock();
    written
}

/// The paths that a tool's arguments name. The other arguments can be large, and are not copied.
pub(crate) fn requested_paths(arguments: &str) -> Vec<String> {
    let arguments: BTreeMap<String, &RawValue> = serde_json::from_str(arguments).unwrap_or_default();
    let values = PATH_ARGUMENTS.iter().filter_map(|name| arguments.get(*name));
    let items = values.flat_map(|value| serde_json::from_str(value.get()).unwrap_or_else(|_| vec![*value]));
    let paths = items.filter_map(|item| serde_json::from_str::<String>(item.get()).ok());
    paths.take(MAX_REQUESTED).map(|path| bounded(&path)).collect()
}
