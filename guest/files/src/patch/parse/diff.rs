//! One file's part of what `git diff` or `diff -u` prints.

use rootbound_kit::Result;

use super::reader::Reader;
use super::{body, names};
use crate::patch::hunk::Hunk;
use crate::patch::remarks::{Remark, Remarks};
use crate::patch::section::{Dialect, Operation, Section, Side, Subject};

const GIT: &str = "diff --git ";
const ORDINARY_MODE: &str = "100644";
const LINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";
/// How the ids of an empty file start, with SHA-1 and with SHA-256.
const EMPTY_IDS: [&str; 2] = ["e69de29", "473a0f4"];

pub const SUBMODULE: &str = "changes a submodule, which a patch cannot. Leave it out.";
pub const BINARY: &str =
    "changes a binary file, which a patch cannot. Leave that file out, and use write_file for it.";

/// The `---` and `+++` names. One that is `None` is `/dev/null`.
type Sides = [Option<Side>; 2];

/// What git says between its first line and the hunks.
#[derive(Default)]
struct Headers<'a> {
    path: Option<String>,
    is_new: bool,
    is_deleted: bool,
    is_copy: bool,
    from: Option<String>,
    to: Option<String>,
    mode: Option<&'a str>,
    sets_mode: bool,
    /// Whether it is known what a deleted file held: from its hunks, or since its id is an empty file's.
    says_content: bool,
    is_binary: bool,
    is_by_git: bool,
}

pub fn starts(reader: &Reader<'_>) -> bool {
    reader.peek().is_some_and(|line| line.starts_with(GIT)) || has_names(reader)
}

fn has_names(reader: &Reader<'_>) -> bool {
    sides(&mut reader.clone()).is_some()
}

fn sides(reader: &mut Reader<'_>) -> Option<Sides> {
    Some([reader.after("--- ")?, reader.after("+++ ")?].map(names::side))
}

pub fn read<'a>(reader: &mut Reader<'a>, commit: usize, remarks: &mut Remarks) -> Result<Section<'a>> {
    let start = reader.clone();
    let mut headers = headers(reader);
    if let Some(why) = headers.obstacle() {
        return Err(start.error(why));
    }
    let mut after_names = reader.clone();
    let sides = sides(&mut after_names).filter(|sides| headers.may_own(sides));
    if sides.is_some() {
        *reader = after_names;
    }
    let mut header_lines = start.clone().take(reader.number - start.number);
    if header_lines.any(names::is_unreadable) {
        return Err(start.error("is about a name that is not UTF-8, which no tool can reach."));
    }
    let has_times = sides.iter().flatten().flatten().any(|side| side.time.is_some());
    let dialect = if headers.is_by_git || has_times { Dialect::Printed } else { Dialect::Diff };
    let mut hunks = Vec::new();
    // Models leave out the @@ line of a file's only hunk.
    if sides.is_some() {
        hunks.extend(hunk(reader, dialect));
    }
    let is_empty = hunks.is_empty() && reader.peek().is_none_or(|line| !line.starts_with("@@"));
    let sets_mode = headers.sets_mode;
    headers.says_content |= !is_empty;
    let subject = headers.subject(sides).ok_or_else(|| start.error("does not say which file is meant."))?;
    match &subject {
        Subject::Stated(Operation::Update(_)) | Subject::Compared { .. } if is_empty && !sets_mode => {
            return Err(start.error("has no hunk after it."));
        }
        Subject::Stated(
            Operation::Add(path)
            | Operation::Update(path)
            | Operation::Move { to: path, .. }
            | Operation::Copy { to: path, .. },
        )
        | Subject::Compared { new: Side { name: path, .. }, .. }
            if sets_mode =>
        {
            remarks.add(Remark::Mode, path);
        }
        _ => {}
    }
    Ok(Section { subject, hunks, dialect, commit })
}

/// Returns `None` if there is no hunk next. One that has only promised lines counts, so as to be refused.
pub fn hunk<'a>(reader: &mut Reader<'a>, dialect: Dialect) -> Option<Hunk<'a>> {
    let mut hunk = Hunk { patch_line: reader.number, ..Hunk::default() };
    if let Some(line) = reader.after("@@") {
        (hunk.numbers, hunk.heading) = body::header(line);
    }
    body::read(reader, &mut hunk, |reader, wants_more| {
        // A removed `-- a` and an added `++ b` look like the next file's names.
        let is_hunk_next = || reader.clone().nth(2).is_some_and(|line| line.starts_with("@@"));
        let is_next_file =
            has_names(reader) && (!wants_more || (dialect != Dialect::Printed && is_hunk_next()));
        is_next_file || (!wants_more && is_signature(reader))
    });
    (!hunk.lines.is_empty() || hunk.lacks_added_lines).then_some(hunk)
}

/// `git format-patch` ends a mail with `-- ` and its version.
pub fn is_signature(reader: &Reader<'_>) -> bool {
    let mut ahead = reader.clone();
    matches!(ahead.next(), Some("-- " | "--"))
        && ahead.next().is_some_and(|line| line.starts_with(char::is_numeric))
}

fn headers<'a>(reader: &mut Reader<'a>) -> Headers<'a> {
    let mut headers = Headers::default();
    let Some(both) = reader.after(GIT) else { return headers };
    headers.path = names::shared_by_both(both);
    loop {
        if let Some(mode) = reader.after("new file mode ") {
            headers.is_new = true;
            headers.mode = Some(mode);
            headers.sets_mode = mode != ORDINARY_MODE;
        } else if let Some(mode) = reader.after("deleted file mode ") {
            headers.is_deleted = true;
            headers.mode = Some(mode);
        } else if let Some(mode) = reader.after("new mode ") {
            headers.mode = Some(mode);
            headers.sets_mode = true;
        } else if let Some(from) = reader.after("rename from ") {
            headers.from = Some(names::plain(from));
        } else if let Some(from) = reader.after("copy from ") {
            headers.from = Some(names::plain(from));
            headers.is_copy = true;
        } else if let Some(to) = reader.after("rename to ").or_else(|| reader.after("copy to ")) {
            headers.to = Some(names::plain(to));
        } else if let Some(index) = reader.after("index ") {
            headers.mode = headers.mode.or(index.split_once(' ').map(|(_, mode)| mode));
            headers.says_content = EMPTY_IDS.iter().any(|id| index.starts_with(id));
            headers.is_by_git = true;
        } else if reader.after("similarity index ").or_else(|| reader.after("dissimilarity index ")).is_some()
        {
            headers.is_by_git = true;
        } else if reader.after("Binary files ").or_else(|| reader.after("GIT binary patch")).is_some() {
            headers.is_binary = true;
        } else if reader.after("old mode ").is_none() {
            return headers;
        }
    }
}

impl Headers<'_> {
    /// It completes a sentence about the `diff --git` line.
    fn obstacle(&self) -> Option<&'static str> {
        match self.mode {
            Some(SUBMODULE_MODE) => Some(SUBMODULE),
            _ if self.is_deleted => None,
            Some(LINK_MODE) => Some("makes or changes a symbolic link, which no tool can. Leave it out."),
            _ => self.is_binary.then_some(BINARY),
        }
    }

    /// Headers that say all by themselves may be followed by the names of the next file.
    fn may_own(&self, sides: &Sides) -> bool {
        let is_complete = self.is_new || self.is_deleted || self.sets_mode || self.to.is_some();
        let own: Vec<_> = [&self.path, &self.from, &self.to].into_iter().flatten().collect();
        let is_own = |side: &Side| own.iter().any(|path| names::is_prefixed(&side.name, path));
        !is_complete || own.is_empty() || sides.iter().flatten().all(is_own)
    }

    fn subject(self, sides: Option<Sides>) -> Option<Subject> {
        if let Some((from, to)) = self.from.zip(self.to) {
            let operation =
                if self.is_copy { Operation::Copy { from, to } } else { Operation::Move { from, to } };
            return Some(Subject::Stated(operation));
        }
        let is_new = self.is_new || matches!(sides, Some([None, _]));
        let is_deleted = self.is_deleted || matches!(sides, Some([_, None]));
        let [old, new] = sides.unwrap_or_default();
        let is_named_alike = |path: &String| {
            [&old, &new].into_iter().flatten().all(|side| names::is_prefixed(&side.name, path))
        };
        let path = match (self.path.filter(is_named_alike), old, new) {
            (Some(path), ..) => path,
            (None, Some(old), Some(new)) => return Some(Subject::Compared { old, new }),
            (None, Some(old), None) => old.name.strip_prefix("a/").unwrap_or(&old.name).into(),
            (None, None, Some(new)) => new.name.strip_prefix("b/").unwrap_or(&new.name).into(),
            (None, None, None) => return None,
        };
        let is_checked = self.says_content && self.mode != Some(LINK_MODE);
        Some(Subject::Stated(match (is_new, is_deleted) {
            (true, false) => Operation::Add(path),
            (false, true) => Operation::Delete { path, is_checked },
            (false, false) => Operation::Update(path),
            (true, true) => return None,
        }))
    }
}
