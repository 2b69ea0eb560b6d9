//! What a call did to one path, as the audit log and the history tell it.

/// What happened to one path. An agent chose the names, so they can hold any character.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PathChange {
    /// What happened.
    pub action: Action,
    /// As the agent sees it. A folder's ends in a slash.
    pub path: String,
    /// Where it was moved to.
    pub to: Option<String>,
    /// The lines added and removed, in a log or diff, if the file is text and both versions are known.
    pub lines: Option<Lines>,
}

/// What can happen to a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// Nothing had this name before.
    Created,
    /// The content was replaced or rewritten.
    Modified,
    /// The file only grew.
    Appended,
    /// It was deleted.
    Removed,
    /// It was renamed.
    Moved,
    /// Only its time was set.
    Touched,
}

/// How many lines a change added and removed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lines {
    /// Lines that only the new version has.
    pub added: u64,
    /// Lines that only the old version has.
    pub removed: u64,
}

impl PathChange {
    pub(crate) fn new(action: Action, path: String, is_folder: bool) -> Self {
        let path = if is_folder { path + "/" } else { path };
        Self { action, path, to: None, lines: None }
    }

    pub(crate) fn moved(from: String, to: String, is_folder: bool) -> Self {
        let to = Self::new(Action::Moved, to, is_folder).path;
        Self { to: Some(to), ..Self::new(Action::Moved, from, is_folder) }
    }

    /// As the audit log and `rootbound log --json` have it.
    pub(crate) fn to_json(&self) -> serde_json::Value {
        let mut json = serde_json::json!({"action": self.action.as_str(), "path": self.path});
        if let Some(to) = &self.to {
            json["to"] = to.as_str().into();
        }
        if let Some(lines) = self.lines {
            json["added"] = lines.added.into();
            json["removed"] = lines.removed.into();
        }
        json
    }
}

impl Action {
    /// The word for it in logs, such as `created`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Created => "created",
            Self::Modified => "modified",
            Self::Appended => "appended",
            Self::Removed => "removed",
            Self::Moved => "moved",
            Self::Touched => "touched",
        }
    }
}
