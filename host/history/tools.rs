//! `list_changes` and `undo_changes`. The host serves them itself, since no guest may reach a history. They reach only
//! the session's own calls, and show nothing that the grant hides.

use serde_json::{Map, Value, json};

use super::api::{HistoryEntry, HistoryError, Selection, Status, UndoOptions};
use super::held::Found;
use super::review::Diff;
use super::undo::{Comparison, Selected};
use crate::error::{bounded, joined};
use crate::stop::Stop;
use crate::wall::for_undo::Resolver;
use crate::wall::{Activity, Shape};
use crate::{Code, Error, Output, PathChange, Sandbox, Tool};

const LIST: &str = "list_changes";
const UNDO: &str = "undo_changes";
/// So many changed paths are named before any diff is shown.
const MAX_NAMED: usize = 100;
const MAX_NAMED_HELD: usize = 3;

/// Clients add these to every call. They are written without case or separators.
#[rustfmt::skip]
const CLIENTS_OWN: &[&str] = &[
    "waitforprevious", "toolcallid", "taskprogress", "securitycontext", "securityrisk", "requiresapproval",
    "requestheartbeat", "sessionid", "chatinput", "explanation", "description", "instruction", "intent", "reason",
    "reasoning", "thought",
];

/// A result's text, which takes lines while they fit.
struct Page {
    text: String,
    bytes_left: u64,
    lines_left: u64,
    is_cut: bool,
}

pub fn definitions() -> [Tool; 2] {
    let path = json!({"type": "string", "description": "Only this file or folder."});
    let count = json!({"type": "integer", "description": "How many calls. Default 1."});
    let schema = |properties| json!({"type": "object", "properties": properties}).to_string();
    let undo = "Take back your own latest calls that changed files, keeping later edits. Use it after a mistake, or when asked to undo.";
    [
        Tool::of_host(
            LIST,
            "Show what you have changed in this session, as a diff. Use it to check or sum up your work.",
            schema(json!({"path": path})),
            false,
        ),
        Tool::of_host(UNDO, undo, schema(json!({"count": count, "path": path})), true),
    ]
}

impl Sandbox {
    pub(crate) fn call_history_tool(
        &self,
        name: &str,
        arguments: &str,
        activity: &mut Activity,
    ) -> Result<Output, Error> {
        let session = Selection::new().session(self.session());
        let selection =
            select(session, arguments, name == UNDO).map_err(|why| Error::new(Code::InvalidArgument, why))?;
        let guarded = Resolver::new(self.shared.bounds.clone(), Stop::never(), None);
        guarded.view().require_readable_guards().map_err(|fault| fault.to_error())?;
        let is_visible = |shown: &str| guarded.view().is_visible(shown.trim_end_matches('/'), Shape::Either);
        if !selection.paths.iter().all(|path| is_visible(path.trim_start_matches("./")) || path == ".") {
            return Err(Error::new(Code::Denied, "that path is hidden."));
        }
        let mut page = Page::new(self);
        let done = match name {
            LIST => self.list_changes(&selection, &is_visible, &mut page),
            _ => self.undo_changes(&selection, &is_visible, &mut page, activity),
        };
        let note = done.map_err(|error| for_agent(error, &is_visible))?;
        let text = if self.setting("json").is_some() {
            json!({"content": page.text}).to_string()
        } else {
            page.text
        };
        let note = joined(note, page.is_cut.then(|| "The rest is left out. Give a path to see it.".into()));
        let output =
            Output { text, attachments: Vec::new(), cursor: None, entry: activity.changes.entry.clone() };
        Ok(output.with_note(note, self.setting("json").is_some()))
    }

    fn list_changes(
        &self,
        selection: &Selection,
        is_visible: &dyn Fn(&str) -> bool,
        page: &mut Page,
    ) -> Result<Option<String>, HistoryError> {
        let mut comparison = Comparison::new(self.stores()?, &self.shared.bounds, selection)?;
        let hidden = comparison.retain(is_visible);
        let paths = comparison.summary();
        page.add(&match paths.len() {
            0 => "This session has no changes that stand.".into(),
            1 => "1 file changed:".into(),
            count => format!("{count} files changed:"),
        });
        page.add_changes(&paths);
        self.list_held(selection, is_visible, page)?;
        for file in Diff::new(comparison) {
            let patch = String::from_utf8_lossy(&file.patch);
            let text = patch.split_once("\nindex ").filter(|_| file.change.lines.is_none());
            let text = text.map_or(patch.to_string(), |(header, _)| {
                format!("{header}\nThe content is binary or large.")
            });
            if !text.lines().all(|line| page.add(line)) {
                break;
            }
        }
        // With a path, this would tell whether a hidden file has that name.
        Ok((hidden > 0 && selection.paths.is_empty()).then(|| "Hidden files are left out.".into()))
    }

    /// Says what became of each call of this session that needed approval.
    fn list_held(
        &self,
        selection: &Selection,
        is_visible: &dyn Fn(&str) -> bool,
        page: &mut Page,
    ) -> Result<(), HistoryError> {
        let selected = Selected::new(self.stores()?, &self.shared.bounds, selection)?;
        for Found { held, .. } in self.held()? {
            let mut entry = held.to_entry();
            entry
                .changes
                .retain(|change| is_visible(&change.path) && change.to.as_deref().is_none_or(is_visible));
            if selected.includes_held(&entry) {
                page.add(&format!("Held {} {}: {}", entry.tool, entry.id, held.state().as_str()));
                page.add_changes(&entry.changes[..entry.changes.len().min(MAX_NAMED_HELD)]);
            }
        }
        Ok(())
    }

    fn undo_changes(
        &self,
        selection: &Selection,
        is_visible: &dyn Fn(&str) -> bool,
        page: &mut Page,
        activity: &mut Activity,
    ) -> Result<Option<String>, HistoryError> {
        let latest = self
            .log(selection)?
            .find(|entry| entry.as_ref().is_ok_and(|it| !it.is_undone && it.undoes.is_empty()));
        if let Some(Ok(HistoryEntry { id, status: Status::Held, .. })) = latest {
            return Err(HistoryError::Usage(format!(
                "your latest such call, {id}, is held and has changed nothing, so nothing was taken back. The person can \
                 reject it. Give a `path` to reach an earlier call."
            )));
        }
        let undone = self.undo_as(self.caller(UNDO), selection, UndoOptions::new(), activity)?;
        let calls = undone.entries.len();
        page.add(&format!("Took back {calls} {}:", if calls == 1 { "call" } else { "calls" }));
        let is_shown =
            |change: &PathChange| is_visible(&change.path) && change.to.as_deref().is_none_or(is_visible);
        let (shown, hidden): (Vec<_>, Vec<_>) = undone.changes.into_iter().partition(is_shown);
        page.add_changes(&shown);
        Ok((!hidden.is_empty()).then(|| "Hidden files were put back too.".into()))
    }
}

/// As with every tool, a blank argument is absent and an unknown one is refused.
fn select(mut selection: Selection, arguments: &str, has_count: bool) -> Result<Selection, String> {
    let arguments = if arguments.trim().is_empty() { "null" } else { arguments };
    let given: Option<Map<_, _>> =
        serde_json::from_str(arguments).map_err(|_| "expected a JSON object of arguments.")?;
    selection.has_only_plain_paths = true;
    selection.count = has_count.then_some(1);
    for (name, value) in given.unwrap_or_default() {
        let text = value.as_str().map_or_else(|| value.to_string(), String::from);
        match &*name.to_ascii_lowercase().replace(['_', '-'], "") {
            _ if value.is_null()
                || value == false
                || value == 0
                || text.is_empty()
                || name.starts_with('_') => {}
            "path" | "filepath" if value.is_string() => selection = selection.path(text),
            "count" if has_count => {
                selection.count =
                    Some(text.trim().parse().map_err(|_| "`count` must be a whole number from 1 up.")?);
            }
            other if CLIENTS_OWN.contains(&other) => {}
            _ => {
                let known = if has_count { "`count` and a `path`" } else { "a `path`" };
                return Err(format!("{:?} cannot be used. This takes only {known}.", bounded(&name)));
            }
        }
    }
    Ok(selection)
}

/// A history's own errors can name any path.
fn for_agent(error: HistoryError, is_visible: &dyn Fn(&str) -> bool) -> Error {
    match error {
        HistoryError::Usage(why) => Error::new(Code::InvalidArgument, why),
        HistoryError::NothingSelected(_) => {
            Error::new(Code::NotFound, "this session has no such change to take back.")
        }
        HistoryError::Conflict(mut conflicts) => {
            conflicts.retain(|conflict| is_visible(&conflict.path));
            conflicts.truncate(3);
            let advice = "Edit the files instead, or tell the person.";
            Error::new(Code::Changed, format!("{}\n{advice}", HistoryError::Conflict(conflicts)))
        }
        HistoryError::Unavailable(why) => {
            tracing::warn!("{why}");
            Error::new(
                Code::Io,
                "the history cannot do this, and nothing was changed. `rootbound undo --dry-run` tells the person why.",
            )
        }
        HistoryError::Failed(error) => error,
    }
}

impl Page {
    fn new(sandbox: &Sandbox) -> Self {
        const FOR_NOTES: u64 = 120;
        let least = |names: &[&str]| {
            names.iter().filter_map(|name| sandbox.setting(name)?.parse().ok()).min().unwrap_or(u64::MAX)
        };
        let bytes_left = least(&["maxBytes", "maxChars", "pageBytes"]).saturating_sub(FOR_NOTES);
        Self {
            text: String::new(),
            bytes_left,
            lines_left: least(&["pageLines"]).saturating_sub(1),
            is_cut: false,
        }
    }

    /// Returns whether the line fitted. It is measured as JSON has it.
    fn add(&mut self, line: &str) -> bool {
        let left = self
            .bytes_left
            .checked_sub(Value::from(line).to_string().len() as u64)
            .zip(self.lines_left.checked_sub(1));
        let Some(left) = left.filter(|_| !self.is_cut) else {
            self.is_cut = true;
            return false;
        };
        (self.bytes_left, self.lines_left) = left;
        self.text.extend([if self.text.is_empty() { "" } else { "\n" }, line]);
        true
    }

    fn add_changes(&mut self, changes: &[PathChange]) {
        for change in changes.iter().take(MAX_NAMED) {
            let to = change.to.as_ref().map(|to| format!(" to {to:?}")).unwrap_or_default();
            self.add(&format!("{} {:?}{to}", change.action.as_str(), change.path));
        }
        if let more @ 1.. = changes.len().saturating_sub(MAX_NAMED) {
            self.add(&format!("and {more} more"));
        }
    }
}
