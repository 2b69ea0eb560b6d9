//! The lines of a patch that belong to no file. Most are passed over, but never one that may be a change.

use super::diff;
use super::reader::Reader;

/// Programs put these between two files, and models between two hunks.
const SEPARATORS: [&str; 9] =
    ["diff ", "index ", "Index: ", "====", "Only in ", "...", "…", "EOF", "*** End"];
const SIGNS: [char; 2] = ['+', '-'];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Position {
    /// No patch has begun.
    Preface,
    /// A commit's message may hold anything.
    Message,
    /// A hunk has just ended, so the next line may be a part of it. It `is_short` if its counts say so.
    AfterHunk { is_short: bool },
    /// A code fence has been closed, and no other line has come since.
    AfterFence,
    /// Words about the patch, which may have a list.
    Afterword,
}

pub struct Between {
    pub position: Position,
    is_in_fence: bool,
}

impl Between {
    pub fn new() -> Self {
        Self { position: Position::Preface, is_in_fence: false }
    }

    /// Notes that the next line of `reader` is passed over.
    pub fn pass(&mut self, reader: &Reader<'_>) {
        if ends_commit(reader) {
            self.position = Position::Message;
        } else if is_fence(reader.peek().unwrap_or_default()) {
            if self.is_in_fence && matches!(self.position, Position::AfterHunk { .. }) {
                self.position = Position::AfterFence;
            }
            self.is_in_fence = !self.is_in_fence;
        } else if self.position == Position::AfterFence {
            self.position = Position::Afterword;
        }
    }

    /// Why the next line of `reader` cannot be passed over. It completes a sentence about the line.
    pub fn obstacle(&self, reader: &Reader<'_>) -> Option<&'static str> {
        let line = reader.peek()?;
        if let Some(why) = left_out_change(line) {
            return Some(why);
        }
        if self.position == Position::Message || ends_commit(reader) || is_fence(line) {
            return None;
        }
        let mut unindented = reader.clone().map(str::trim_start);
        if ["--- ", "+++ "].iter().all(|start| unindented.next().is_some_and(|line| line.starts_with(start)))
        {
            return Some("starts a diff that is indented. Put its lines at the margin.");
        }
        let has_sign = line.starts_with(SIGNS);
        let may_be_change = match self.position {
            Position::AfterHunk { is_short } => {
                let is_expected =
                    line.trim().is_empty() || SEPARATORS.iter().any(|start| line.starts_with(start));
                has_sign || (!is_expected && (is_short || self.is_in_fence))
            }
            Position::Afterword if !self.is_in_fence => has_sign && !line.starts_with("- ") && line != "---",
            Position::Preface if !self.is_in_fence => false,
            _ => has_sign,
        };
        may_be_change.then_some(
            "is in no hunk. Start every line of a hunk with a space, - or +, below its file's names.",
        )
    }
}

/// Whether a commit starts as `git log` or `git format-patch` prints it, or a mail ends.
pub fn ends_commit(reader: &Reader<'_>) -> bool {
    let line = reader.peek().unwrap_or_default();
    let id = line.strip_prefix("commit ").or_else(|| line.strip_prefix("From "));
    let id = id
        .and_then(|rest| rest.split_whitespace().next())
        .or(line.split_once(' ').map(|(id, _)| id))
        .unwrap_or_default();
    (id.len() >= 7 && id.bytes().all(|digit| digit.is_ascii_hexdigit())) || diff::is_signature(reader)
}

fn is_fence(line: &str) -> bool {
    line.starts_with("```") || line.starts_with("~~~")
}

/// What diff, git, Mercurial and Subversion print in place of a change that they cannot show.
fn left_out_change(line: &str) -> Option<&'static str> {
    let starts_with = |starts: &[&str]| starts.iter().any(|start| line.starts_with(start));
    let is_verdict = [" differ", " has changed"].iter().any(|end| line.trim_end().ends_with(end))
        || line.contains(" while file ");
    if (starts_with(&["Binary file"]) && is_verdict) || starts_with(&["Cannot display: file marked as"]) {
        Some(diff::BINARY)
    } else if (starts_with(&["File ", "Files ", "Symbolic links "]) && is_verdict)
        || starts_with(&["Property changes on: "])
    {
        Some("names a difference that a patch cannot make. Leave it out.")
    } else if starts_with(&["diff --cc ", "diff --combined "]) {
        Some("starts a merge's combined diff, which cannot be applied. Compare with one parent.")
    } else if starts_with(&["Submodule "]) && line.contains("..") {
        Some(diff::SUBMODULE)
    } else {
        None
    }
}
