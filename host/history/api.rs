//! What the history is asked, and what it answers.

use std::time::SystemTime;

use crate::{Code, Error, PathChange};

/// Some entries of a history. By default a log takes all of them, and a diff or an undo takes the
/// newest that is neither undone nor an undo.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Selection {
    pub(crate) ids: Vec<String>,
    pub(crate) since: Option<Moment>,
    pub(crate) until: Option<Moment>,
    pub(crate) session: Option<String>,
    /// Only so many of the latest calls that stand.
    pub(crate) count: Option<usize>,
    pub(crate) paths: Vec<String>,
    /// With patterns, an agent could spell out hidden names.
    pub(crate) has_only_plain_paths: bool,
    /// The sandbox fills this in, from its grant.
    pub(crate) tenant: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) enum Moment {
    Entry(String),
    Time(SystemTime),
}

/// How to undo.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct UndoOptions {
    pub(crate) is_dry_run: bool,
    pub(crate) is_forced: bool,
}

/// One call that changed something, or waits to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HistoryEntry {
    /// Eight letters.
    pub id: String,
    /// When it made its first change.
    pub time: SystemTime,
    /// The tool or typed function, or `undo`.
    pub tool: String,
    /// Whose call it was, if its grant said.
    pub tenant: Option<String>,
    /// The id of the server or sandbox that made the call. A person's undo and a call over HTTP have none.
    pub session: Option<String>,
    /// The name that the MCP client gave.
    pub client: Option<String>,
    /// How it ended.
    pub status: Status,
    /// Those that the selection's patterns match, in order.
    pub changes: Vec<PathChange>,
    /// Whether all of these have been undone.
    pub is_undone: bool,
    /// Whether the history has all the content that undoing them takes.
    pub is_restorable: bool,
    /// Whether it was held, and a person approved it.
    pub is_approved: bool,
    /// If it is an undo, the ids of the entries that it undid.
    pub undoes: Vec<String>,
}

/// How a recorded call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It succeeded.
    Done,
    /// It reported an error, after changes that stand.
    Failed,
    /// It was killed, or could not be taken back whole, and made these changes.
    CutShort,
    /// The first release was killed during it, and has not written to its root since.
    Unfinished,
    /// The first release's history failed during the call, which may have done more than was recorded.
    Incomplete,
    /// It also changed a folder that this grant lacks, and its changes are recorded there.
    Elsewhere,
    /// It waits for a person to [approve](crate::Sandbox::approve) it, and has changed nothing.
    Held,
}

/// The net change to one file or link.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FileDiff {
    /// What happened to it.
    pub change: PathChange,
    /// Its part of a patch that `git apply` takes. It holds the file's own bytes, control characters too.
    pub patch: Vec<u8>,
    /// This is false if a version is over 16 MiB or was not kept. The patch then only says that the two
    /// differ, and cannot be applied.
    pub is_complete: bool,
    /// The file before and after, if the diff is [to keep them](crate::Diff::keep_versions). A document is its text, where the
    /// patch is.
    pub versions: [Option<Vec<u8>>; 2],
    /// Its mode before and after, as git writes it: `100644`, `100755`, or `120000` for a link.
    pub modes: [Option<&'static str>; 2],
    /// Whether it is a document that was [compared as text](crate::Diff::documents_as_text).
    pub is_document: bool,
}

/// What an undo did, or in a dry run would do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Undone {
    /// The undo's own entry. A dry run has none.
    pub id: Option<String>,
    /// The ids of the entries that were undone, newest first.
    pub entries: Vec<String>,
    /// What that took, in order.
    pub changes: Vec<PathChange>,
    /// The conflicts that were overridden.
    pub overridden: Vec<Conflict>,
    /// What could not come back, and what is wrong with the history though it did not stop this undo.
    pub warnings: Vec<String>,
}

/// A path that is not as the selected entries left it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Conflict {
    /// As the agent sees it.
    pub path: String,
    /// It completes a sentence about the path, such as "has other content".
    pub cause: String,
    /// The ids of the later calls that changed it, newest first.
    pub calls: Vec<String>,
    /// The first few places where a later change and the undo meet in its text.
    pub overlaps: Vec<Overlap>,
}

/// Lines that were changed both by a selected call and later. Long sides are cut, and end with an ellipsis.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Overlap {
    /// Where they start in the file, counted from 1.
    pub line: u64,
    /// What the file has there.
    pub now: Vec<String>,
    /// What the undo would put there.
    pub undone: Vec<String>,
}

/// Why a history could not be read or undone. It is for the operator, and may name any path.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum HistoryError {
    /// The grant has no history or is read-only, or a pattern of the selection is not valid.
    #[error("{0}")]
    Usage(String),
    /// No entry is selected, or those that are have been undone.
    #[error("{0}")]
    NothingSelected(String),
    /// Nothing was changed, since that would have destroyed later changes.
    #[error("{}", list(.0))]
    Conflict(Vec<Conflict>),
    /// The history is damaged or newer than this program, or lacks what is needed. Nothing was changed.
    #[error("{0}")]
    Unavailable(String),
    /// The root refused a change, as a full disk does. The message says whether anything stands.
    #[error(transparent)]
    Failed(#[from] Error),
}

impl Selection {
    /// The default selection.
    pub fn new() -> Self {
        Self::default()
    }

    /// The one entry with this id.
    pub fn entry(id: impl Into<String>) -> Self {
        Self::new().entries([id])
    }

    /// The entry with this id, and all later ones.
    pub fn since_entry(id: impl Into<String>) -> Self {
        Self { since: Some(Moment::Entry(id.into())), ..Self::default() }
    }

    /// The entries from this time on.
    pub fn since(time: SystemTime) -> Self {
        Self { since: Some(Moment::Time(time)), ..Self::default() }
    }

    /// Keeps only the entries with these ids.
    pub fn entries(self, ids: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { ids: ids.into_iter().map(Into::into).collect(), ..self }
    }

    /// Keeps only the entry with this id, and earlier ones.
    pub fn until_entry(self, id: impl Into<String>) -> Self {
        Self { until: Some(Moment::Entry(id.into())), ..self }
    }

    /// Keeps only the entries up to this time.
    pub fn until(self, time: SystemTime) -> Self {
        Self { until: Some(Moment::Time(time)), ..self }
    }

    /// Keeps only the entries of the session with this id, or with `last` of the one that made the latest call.
    pub fn session(self, id: impl Into<String>) -> Self {
        Self { session: Some(id.into()), ..self }
    }

    /// Keeps only the changes to this file or folder, under any name that it has had, or to what this gitignore
    /// pattern matches. With a leading `!`, it leaves them out. It adds to earlier paths.
    pub fn path(mut self, pattern: impl Into<String>) -> Self {
        self.paths.push(pattern.into());
        self
    }
}

impl UndoOptions {
    /// A real undo, which stops at a conflict.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes the same checks, and changes nothing. It cannot foresee a full disk or a missing permission.
    pub fn dry_run(self, dry_run: bool) -> Self {
        Self { is_dry_run: dry_run, ..self }
    }

    /// Overrides conflicts. What that replaces is kept, and undoing the undo brings it back.
    pub fn force(self, force: bool) -> Self {
        Self { is_forced: force, ..self }
    }
}

impl Status {
    /// The word for it in logs, such as `cut-short`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Failed => "failed",
            Self::CutShort => "cut-short",
            Self::Unfinished => "unfinished",
            Self::Incomplete => "incomplete",
            Self::Elsewhere => "elsewhere",
            Self::Held => "held",
        }
    }
}

impl HistoryError {
    /// The code that a tool would give for it.
    pub fn code(&self) -> Code {
        match self {
            Self::Usage(_) => Code::InvalidArgument,
            Self::NothingSelected(_) => Code::NotFound,
            Self::Conflict(_) => Code::Changed,
            Self::Unavailable(_) => Code::Io,
            Self::Failed(error) => error.code(),
        }
    }
}

impl std::fmt::Display for Conflict {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:?} {}", self.path, self.cause)?;
        match &self.calls[..] {
            [] => Ok(()),
            calls if calls.len() > 5 => {
                write!(formatter, " (by {} and {} more)", calls[..5].join(", "), calls.len() - 5)
            }
            calls => write!(formatter, " (by {})", calls.join(", ")),
        }
    }
}

fn list(conflicts: &[Conflict]) -> String {
    let mut text = "conflict with later changes, so nothing was undone:".to_owned();
    for conflict in conflicts {
        text += &format!("\n  {conflict}");
        for Overlap { line, now, undone } in &conflict.overlaps {
            for (heading, lines) in
                [(&*format!("at line {line}, it now has"), now), ("and the undo would put", undone)]
            {
                text += &format!("\n    {heading}{}", if lines.is_empty() { " nothing" } else { ":" });
                // The quotes escape control characters.
                text.extend(lines.iter().map(|line| format!("\n      {line:?}")));
            }
        }
    }
    text
}
