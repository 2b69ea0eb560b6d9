//! What the page can ask. `page/api.js` has the types of the answers.

use std::collections::HashSet;

use hyper::StatusCode;
use rootbound::{Conflict, HistoryError, Runtime, Sandbox, Selection, UndoOptions};
use serde::Deserialize;
use serde_json::{Value, json};

use super::diff::{self, Wanted};
use super::overview;

pub struct Api {
    pub runtime: Runtime,
    pub sandbox: Sandbox,
    /// Those of the start.
    pub warnings: Vec<String>,
}

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "camelCase")]
pub enum Question {
    Version,
    Overview {
        sessions: usize,
    },
    Diff {
        scope: Scope,
        #[serde(flatten)]
        wanted: Wanted,
    },
    Undo {
        scope: Scope,
        path: Option<String>,
        /// The paths whose conflicts the person has seen, and overrides.
        #[serde(default)]
        force: HashSet<String>,
    },
    Approve {
        id: String,
    },
    Reject {
        id: String,
    },
}

/// A scope never means "the latest", so that a call made after the page was drawn is not in it.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum Scope {
    Session { session: String, until: String },
    Entries { ids: Vec<String> },
}

impl Api {
    /// Returns JSON.
    pub fn answer(&self, question: Question) -> (StatusCode, String) {
        let error = match self.try_answer(question) {
            Ok(answer) => return (StatusCode::OK, answer.to_string()),
            Err(error) => error,
        };
        let (message, conflicts) = match &error {
            HistoryError::Failed(failure) => (failure.message().into(), Vec::new()),
            HistoryError::Conflict(conflicts) => {
                ("later changes are in the way".into(), conflicts.iter().map(conflict_as_json).collect())
            }
            other => (other.to_string(), Vec::new()),
        };
        let failure = json!({"code": error.code().as_str(), "message": message, "conflicts": conflicts});
        (StatusCode::CONFLICT, failure.to_string())
    }

    fn try_answer(&self, question: Question) -> Result<Value, HistoryError> {
        let Self { runtime, sandbox, warnings } = self;
        match question {
            Question::Version => Ok(overview::version(sandbox).into()),
            Question::Overview { sessions } => overview::describe(sandbox, sessions, warnings),
            Question::Diff { scope, wanted } => {
                let mut diff = sandbox.diff(&scope.selection()?)?;
                diff.documents_as_text(runtime);
                Ok(diff::describe(diff, &wanted))
            }
            Question::Undo { scope, path, force } => {
                let selection = path.as_deref().into_iter().fold(scope.selection()?, Selection::exact_path);
                let undone = match sandbox.undo(&selection, UndoOptions::new()) {
                    Err(HistoryError::Conflict(conflicts))
                        if conflicts.iter().all(|conflict| force.contains(&conflict.path)) =>
                    {
                        sandbox.undo(&selection, UndoOptions::new().force(true))
                    }
                    undone => undone,
                }?;
                Ok(json!({"id": undone.id, "warnings": undone.warnings}))
            }
            Question::Approve { id } => sandbox.approve(&id).map(|_| Value::Null),
            Question::Reject { id } => sandbox.reject(&id).map(|()| Value::Null),
        }
    }
}

impl Scope {
    fn selection(self) -> Result<Selection, HistoryError> {
        match self {
            Self::Session { session, until } => Ok(Selection::new().session(session).until_entry(until)),
            Self::Entries { ids } if ids.is_empty() => Err(HistoryError::Usage("no entry is named".into())),
            Self::Entries { ids } => Ok(Selection::new().entries(ids)),
        }
    }
}

fn conflict_as_json(Conflict { path, cause, calls, overlaps, .. }: &Conflict) -> Value {
    let overlaps = overlaps.iter().map(|at| json!({"line": at.line, "now": at.now, "undone": at.undone}));
    json!({"path": path, "cause": cause, "calls": calls, "overlaps": overlaps.collect::<Vec<_>>()})
}
