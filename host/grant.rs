//! What an agent is given. This is plain data; the wall checks and enforces it.

use std::path::PathBuf;
use std::time::Duration;

use crate::AuditLog;

const DEFAULT_MAX_BYTES: u64 = 1 << 20;

/// The folders that a [`Sandbox`](crate::Sandbox) reaches, and the rules in them. A new grant gives
/// nothing: it needs a root or a mount. Built-in guards hide secrets in them and protect the files that other
/// programs run unasked, unless [`Self::allow`] lifts that.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Grant {
    pub(crate) folders: Vec<Folder>,
    pub(crate) read_only: bool,
    pub(crate) max_bytes: Option<u64>,
    pub(crate) max_chars: Option<u64>,
    pub(crate) deny: Vec<String>,
    pub(crate) deny_write: Vec<String>,
    pub(crate) ask: Vec<String>,
    pub(crate) allow: Vec<String>,
    pub(crate) quota: Option<u64>,
    pub(crate) tools: Option<Vec<String>>,
    pub(crate) json: bool,
    pub(crate) limits: Option<Limits>,
    pub(crate) protected: Vec<PathBuf>,
    pub(crate) audit: Option<AuditLog>,
    pub(crate) history: Option<History>,
    pub(crate) tenant: Option<String>,
    /// Whether a missing root's missing parents are made too.
    pub(crate) makes_parents: bool,
    /// Whether the sandbox is made only to check the grant, and so must leave no lock file.
    pub(crate) is_trial: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Folder {
    /// `.` for the root.
    pub name: String,
    pub path: PathBuf,
    pub writable: bool,
}

/// What one call may use, whatever the component. Past any of these it ends with `limit`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Time, including the wait for other writers. 30 seconds by default.
    pub timeout: Duration,
    /// Bytes of guest memory. 256 MiB by default, or 16 times `max_bytes` if that is more.
    pub memory: u64,
    /// Open files, folders and streams. 256 by default.
    pub handles: usize,
    /// Bytes in a path. 4096 by default.
    pub path_length: usize,
    /// Entries read from one folder. 250,000 by default.
    pub directory_entries: usize,
    /// Bytes written, with 4 KiB for each new entry. 1 GiB by default.
    pub bytes_written: u64,
    /// Bytes in a result. 16 MiB by default, or 8 times `max_bytes` if that is more.
    pub bytes_returned: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            timeout: Duration::from_secs(30),
            memory: 256 << 20,
            handles: 256,
            path_length: 4096,
            directory_entries: 250_000,
            bytes_written: 1 << 30,
            bytes_returned: 16 << 20,
        }
    }
}

impl Grant {
    /// A grant of nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// The folder in which relative paths start. If it is writable and missing, it is created.
    pub fn root(self, path: impl Into<PathBuf>) -> Self {
        self.mount(".", path)
    }

    /// A folder that paths starting with `name/` lead to. It replaces an earlier mount of that name.
    pub fn mount(self, name: impl Into<String>, path: impl Into<PathBuf>) -> Self {
        self.with(Folder { name: name.into(), path: path.into(), writable: true })
    }

    /// Like [`Self::mount`], for a folder that cannot be changed.
    pub fn mount_read_only(self, name: impl Into<String>, path: impl Into<PathBuf>) -> Self {
        self.with(Folder { name: name.into(), path: path.into(), writable: false })
    }

    fn with(mut self, folder: Folder) -> Self {
        self.folders.retain(|other| other.name != folder.name);
        self.folders.push(folder);
        self
    }

    /// Makes every folder read-only, and leaves the writing tools out.
    pub fn read_only(self, read_only: bool) -> Self {
        Self { read_only, ..self }
    }

    /// Where a result's content is cut, and the most that one write takes. 1 MiB by default.
    pub fn max_bytes(self, bytes: u64) -> Self {
        Self { max_bytes: Some(bytes), ..self }
    }

    /// A cap in characters on a tool's whole text, notice included.
    pub fn max_chars(self, chars: u64) -> Self {
        Self { max_chars: Some(chars), ..self }
    }

    /// Hides the paths that match `pattern`, in gitignore syntax. It adds to earlier patterns.
    pub fn deny(mut self, pattern: impl Into<String>) -> Self {
        self.deny.push(pattern.into());
        self
    }

    /// Lets the paths that match `pattern` be read, but not made, changed, moved or removed. It is
    /// matched as in [`Self::deny`], and adds to earlier patterns.
    pub fn deny_write(mut self, pattern: impl Into<String>) -> Self {
        self.deny_write.push(pattern.into());
        self
    }

    /// Has a change to a path that matches `pattern` wait until a person [approves](crate::Sandbox::approve) it, as one to
    /// a file that runs unasked does. Without a [history](Self::history), it is refused. It is matched as in [`Self::deny`].
    pub fn ask(mut self, pattern: impl Into<String>) -> Self {
        self.ask.push(pattern.into());
        self
    }

    /// Lifts the built-in guards and the ignore files for the paths that match `pattern`, but never a
    /// [`Self::deny`] or [`Self::deny_write`]. It is matched as those are, and `*` lifts all.
    pub fn allow(mut self, pattern: impl Into<String>) -> Self {
        self.allow.push(pattern.into());
        self
    }

    /// The most that the writable folders may hold, each entry counting at least 4 KiB.
    pub fn quota(self, bytes: u64) -> Self {
        Self { quota: Some(bytes), ..self }
    }

    /// Offers only these tools, and `fetch_full_result`. Typed calls are not affected.
    pub fn tools(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { tools: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    /// Makes each tool's text a JSON object.
    pub fn json(self, json: bool) -> Self {
        Self { json, ..self }
    }

    /// Replaces the limits. Start from [`Self::limits_in_force`] to change only some.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits: Some(limits), ..self }
    }

    /// Refuses to make the sandbox if an agent could change this file, such as your own config.
    pub fn protect(mut self, file: impl Into<PathBuf>) -> Self {
        self.protected.push(file.into());
        self
    }

    /// Records each call in `log`.
    pub fn audit(self, log: AuditLog) -> Self {
        Self { audit: Some(log), ..self }
    }

    /// Keeps what is needed to [undo](crate::Sandbox::undo) each call, which means copies of files.
    pub fn history(self, history: History) -> Self {
        Self { history: Some(history), ..self }
    }

    /// Whom the audit log and the history name as the caller. Other tenants' entries are never selected.
    pub fn tenant(self, tenant: impl Into<String>) -> Self {
        Self { tenant: Some(tenant.into()), ..self }
    }

    /// The limits that were set, or else the defaults for this grant's `max_bytes`.
    pub fn limits_in_force(&self) -> Limits {
        self.limits.clone().unwrap_or_else(|| {
            let usual = Limits::default();
            let memory = usual.memory.max(self.content_size().saturating_mul(16));
            Limits { memory, bytes_returned: self.max_argument_bytes(), ..usual }
        })
    }

    /// The most JSON that a tool call takes: `max_bytes` of content however it is escaped, and at
    /// least 16 MiB. A server needs it to bound what it reads.
    pub fn max_argument_bytes(&self) -> u64 {
        self.content_size().saturating_mul(8).max(16 << 20)
    }

    pub(crate) fn content_size(&self) -> u64 {
        self.max_bytes.unwrap_or(DEFAULT_MAX_BYTES)
    }
}

/// Where a [`Grant`] keeps what is needed to undo its changes, and for how long.
#[derive(Clone, Debug)]
#[must_use]
pub struct History {
    pub(crate) folder: PathBuf,
    pub(crate) keep: Duration,
    pub(crate) max_size: Option<u64>,
    pub(crate) is_required: bool,
    /// Roots, by their real paths, that are given a history's folder other than their own.
    pub(crate) given: Vec<(PathBuf, PathBuf)>,
}

impl History {
    /// Each writable root gets a folder of its own in `folder`, with its first change.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        let keep = Duration::from_hours(14 * 24);
        Self { folder: folder.into(), keep, max_size: None, is_required: true, given: Vec::new() }
    }

    /// The folder that the `rootbound` command uses: `rootbound` in `$XDG_STATE_HOME`, or else in
    /// `~/.local/state`. On Windows, the latter is `%LOCALAPPDATA%\rootbound\history`.
    pub fn usual_folder() -> Option<PathBuf> {
        let in_xdg = crate::cache::folder_in_variable("XDG_STATE_HOME").map(|state| state.join("rootbound"));
        in_xdg.or_else(crate::sys::start::usual_history)
    }

    /// Entries are removed a day or so after they get older than this. 14 days by default.
    pub fn keep(self, keep: Duration) -> Self {
        Self { keep, ..self }
    }

    /// The most that one root's history may hold. The last day's entries are never removed to make room. By default,
    /// older ones go past 1 GiB, and the last day's may take more while the disk has room.
    pub fn max_size(self, bytes: u64) -> Self {
        Self { max_size: Some(bytes), ..self }
    }

    /// By default, a change that could not be undone is refused. With false it is made, and its result says so.
    pub fn required(self, required: bool) -> Self {
        Self { is_required: required, ..self }
    }
}
