//! The `edit_document` tool: text in DOCX and PPTX files, and cells in XLSX files.
//!
//! A part's XML is patched at byte offsets, so what the tool does not know stays as it is. Every other entry
//! of the archive is copied without being expanded.

mod archive;
mod cells;
mod limits;
mod markup;
#[cfg(test)]
mod tests;
mod text;
mod tree;

use rootbound_kit::{
    Call, Code, Effect, Error, Keyed, Label, Page, Record, Result, Tool, arguments, excerpt, remarks,
};

use self::archive::{Archive, Format};
use self::cells::Entry;
use self::text::{Edit, Options};
use crate::Env;
use crate::files::{NewFile, Old};
use crate::read::content::Content;
use crate::read::problem::Problem;

arguments! {
    struct Arguments<'a> {
        path: &'a str,
        edits: Option<Vec<Edit<'a>>>,
        cells: Option<Keyed<Entry<'a>>>,
        sheet: Option<Label<'a>>,
        track_changes: bool,
        dry_run: bool,
        #[unlisted]
        as_is: bool,
    }
}

pub const TOOL: Tool<Env> = Tool {
    name: "edit_document",
    description: "Change a DOCX or PPTX file's text (edits, as in edit_file) or an XLSX file's cells, keeping the \
        formatting. Use it after read_document. A cell (B2) takes one value; none clears it. date: 2026-01-31.",
    params: Arguments::PARAMS,
    effect: Effect::Writes { destructive: true, idempotent: false },
    run,
};

type Outcome<T> = std::result::Result<T, Failure>;

enum Failure {
    Unreadable(Problem),
    /// The message completes "… was not changed: ".
    Refused(Error),
}

/// What an edit did, for the result.
#[derive(Default)]
struct Report {
    diff: String,
    remarks: Vec<String>,
}

fn run(env: &Env, call: &Call<'_>) -> Result<Page> {
    let arguments: Arguments<'_> = call.arguments();
    let Arguments { path, dry_run, .. } = arguments;
    let edits = arguments.edits.iter().flatten().map(|edit| edit.new_text.len());
    let cells = arguments.cells.iter().flat_map(|cells| &cells.0).map(Entry::size);
    call.settings.check_write_size("The new text", edits.chain(cells).sum())?;

    let files = &*env.files;
    let shown = files.locate(path)?.path;
    // The hash comes first, so that a save during the read fails the write.
    let hash = files.hash(path)?;
    let file = Content::Held(files.read_whole(path, crate::read::limits::FILE)?);
    let as_is = arguments.as_is || call.settings.as_is;
    let (edited, report) =
        edit(&file, Arguments { as_is, ..arguments }).map_err(|failure| failure.about(&shown))?;
    drop(file);

    let note = remarks(report.remarks.into_iter().map(Some));
    if edited.is_none() {
        return Ok(Page::new(format!("No change: {shown} already has that content")).with_note(note));
    }
    let stored =
        files.write(vec![NewFile { path: path.into(), content: edited, old: Old::Hash(hash) }], dry_run)?;
    let verb = if dry_run { "Would edit" } else { "Edited" };
    Ok(Page::new(format!("{verb} {shown}\n{}", report.diff.trim_end())).with_note(remarks([note, stored])))
}

/// Returns the new file, if it differs.
fn edit(file: &Content<'_>, arguments: Arguments<'_>) -> Outcome<(Option<Vec<u8>>, Report)> {
    let Arguments { edits, cells, sheet, track_changes, as_is, .. } = arguments;
    let mut archive = Archive::open(file)?;
    if track_changes && archive.format != Format::Docx {
        return refuse("only a DOCX file can hold tracked changes. Leave out `track_changes`.");
    }
    let report = match (archive.format, edits, cells) {
        (Format::Xlsx, None, Some(cells)) => cells::set(&mut archive, &cells.0, sheet.map(|sheet| sheet.0))?,
        (Format::Xlsx, ..) => {
            return refuse(
                r#"a workbook takes `cells`, such as [{"cell": "B2", "number": 5}], and no `edits`."#,
            );
        }
        (_, Some(edits), None) if sheet.is_none() => {
            text::replace(&mut archive, &edits, Options { track_changes, as_is })?
        }
        _ => return refuse("it takes `edits`, each with old_text and new_text, and no `cells` or `sheet`."),
    };
    Ok((archive.finish()?, report))
}

fn refuse<T>(message: impl Into<String>) -> Outcome<T> {
    Err(Error::invalid(message).into())
}

impl Report {
    fn remark(&mut self, remark: impl Into<String>) {
        let remark = remark.into();
        if self.remarks.len() < limits::REMARKS && !self.remarks.contains(&remark) {
            self.remarks.push(remark);
        }
    }
}

impl Failure {
    /// Says which edit or cell a refusal is about.
    fn within(self, which: &str) -> Self {
        match self {
            Self::Refused(error) => Error::new(error.code, format!("{which}: {}", error.message)).into(),
            unreadable => unreadable,
        }
    }

    fn about(self, path: &str) -> Error {
        let (code, message) = match self {
            Self::Refused(Error { code, message }) => (code, message),
            Self::Unreadable(Problem::TooLarge(how)) => (Code::TOO_LARGE, format!("{how}.")),
            Self::Unreadable(Problem::Unknown | Problem::Unread { .. }) => {
                let advice =
                    "Use edit_file for a text file. Of another document, ask for a copy in one of these.";
                (Code::NOT_TEXT, format!("it is not a DOCX, PPTX or XLSX file. {advice}"))
            }
            Self::Unreadable(problem) => return problem.about(path),
        };
        Error::new(code, format!("{} was not changed: {message}", excerpt(path)))
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self::Unreadable(problem)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}
