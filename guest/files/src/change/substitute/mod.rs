//! Replacing text across a tree. The search itself picks the files, so that the two cannot disagree.

mod file;
mod template;

use rootbound_kit::{Code, Error, Result, Settings, remarks};

use self::file::substitute;
use self::template::Template;
use super::editable::{Editable, Snapshot, read_open_to_edit};
use super::slips::Slips;
use super::transaction::{Expected, Load, Refused, Transaction, unchanged};
use crate::find::{Documents, Flow, Hit, Matcher, Query, Reason, Report, Skipped, grep, other_reading};
use crate::fs::{DescriptorFlags, File, OpenFlags, Place, Roots};

const MAX_SAMPLES: usize = 5;
const MAX_SAMPLES_A_FILE: usize = 2;

/// What to look for, as `grep` takes it, and what to put there.
pub struct Substitution<'a> {
    pub path: &'a str,
    pub pattern: &'a str,
    pub replacement: &'a str,
    pub globs: &'a [&'a str],
    pub literal: bool,
    pub ignore_case: bool,
    pub multiline: bool,
    pub include_ignored: bool,
}

pub struct Replaced {
    /// Each file's path, and how many matches it has.
    pub files: Vec<(String, u64)>,
    /// A diff of the first few lines that change.
    pub sample: String,
    pub note: Option<String>,
}

pub fn replace_text(
    roots: &Roots,
    settings: &Settings,
    wanted: &Substitution<'_>,
    dry_run: bool,
    slips: Slips,
) -> Result<Replaced> {
    settings.check_write_size("The replacement", wanted.replacement.len())?;
    let query = wanted.query();
    let matcher = Matcher::new(query.pattern, query.literal, query.ignore_case, query.multiline)?;
    let template = if wanted.literal {
        Template::literal(wanted.replacement)
    } else {
        Template::parse(wanted.replacement, &matcher)?
    };
    if slips == Slips::Refused {
        wanted.refuse_escaped_line_break()?;
    }
    let (places, note) = matching_files(roots, &query)?;

    let mut replaced = Replaced { files: Vec::new(), sample: String::new(), note };
    let mut transaction = Transaction::new();
    let mut load = Load::default();
    let mut samples_left = MAX_SAMPLES;
    for place in places {
        let Snapshot { bytes, stat } = read(&place).map_err(unchanged)?;
        let file = Editable::new(&place, bytes, None).map_err(unchanged)?;
        let result = substitute(&file, &matcher, &template, samples_left.min(MAX_SAMPLES_A_FILE))
            .map_err(|error| unchanged(Error::new(error.code, format!("in {place}, {}", error.message))))?;
        for sample in &result.samples {
            replaced.sample += &format!("@@ {place} line {} @@\n{}", sample.line, sample.diff);
        }
        samples_left -= result.samples.len();
        if result.matches > 0 {
            replaced.files.push((place.shown(), result.matches));
        }
        if result.bytes != file.bytes() {
            slips.check_replacement(&place, &file, &result.bytes, wanted.replacement).map_err(unchanged)?;
            load.add_bytes(result.bytes.len())?;
            transaction.put(&place, Expected::Version(stat), &result.bytes);
        }
    }
    if replaced.files.is_empty() {
        let advice = remarks([other_reading(roots, &query), replaced.note]).unwrap_or_default();
        return Err(Error::new(
            Code::NO_MATCH,
            format!("nothing matches, so nothing was changed. {advice}").trim_end(),
        ));
    }
    replaced.note = remarks([replaced.note, transaction.finish(dry_run).map_err(Refused::of_many)?]);
    Ok(replaced)
}

impl<'a> Substitution<'a> {
    /// Whoever writes `\n` for a line break in the pattern means the same by it in the replacement.
    fn refuse_escaped_line_break(&self) -> Result<()> {
        let has_one = |text: &str| text.replace(r"\\", "").contains(r"\n");
        if self.multiline && !self.literal && has_one(self.pattern) && has_one(self.replacement) {
            return Err(Error::invalid(
                r"`replacement` has \n, which would be written as those two characters. Send a real line break, or set `as_is`.",
            ));
        }
        Ok(())
    }

    fn query(&self) -> Query<'a> {
        Query {
            path: self.path,
            pattern: self.pattern,
            globs: self.globs,
            literal: self.literal,
            ignore_case: self.ignore_case,
            multiline: self.multiline,
            context: 0,
            include_ignored: self.include_ignored,
            encoding: None,
            report: Report::Files,
            documents: Documents::Unavailable,
        }
    }
}

/// Goes through every page of the search. Also returns its remarks.
fn matching_files<'a>(roots: &'a Roots, query: &Query<'_>) -> Result<(Vec<Place<'a>>, Option<String>)> {
    let mut paths = Vec::new();
    let mut skipped = Skipped::default();
    let mut first_remark = None;
    let mut resume = None;
    loop {
        let (outcome, remark) = grep(roots, query, resume.as_ref(), &mut |hit| {
            let (Hit::File { path, .. } | Hit::Line { path, .. }) = hit;
            paths.push(path.to_owned());
            if Load::check_files(paths.len()).is_ok() { Flow::Go } else { Flow::Stop }
        })?;
        Load::check_files(paths.len())?;
        skipped.merge(outcome.skipped);
        first_remark = first_remark.or(remark);
        resume = outcome.next;
        if resume.is_none() {
            break;
        }
    }
    let mut places = paths.iter().map(|path| roots.locate_as_written(path)).collect::<Result<Vec<_>>>()?;
    // A search follows a link only if it is given that as its path.
    if let [only] = &mut places[..] {
        *only = only.link_target()?;
    }
    // An editor's settings that happen to match must not stop a rename. If nothing else matches, they were meant.
    let (guarded, open): (Vec<_>, Vec<_>) = places.into_iter().partition(is_guarded);
    let places = if open.is_empty() {
        guarded
    } else {
        guarded.iter().for_each(|place| skipped.add(Reason::Guarded, &place.shown()));
        open
    };
    let remark = first_remark.map(|remark| remark.replace("; `encoding` overrides that", ""));
    Ok((places, remarks([remark, skipped.note()])))
}

fn is_guarded(place: &Place<'_>) -> bool {
    Transaction::new()
        .append(place, Expected::Anything, &[])
        .finish(true)
        .is_err_and(|refused| refused.is_guard)
}

/// The search has just found `place` to be a file, so this spares the look that opening one starts with.
fn read(place: &Place<'_>) -> Result<Snapshot> {
    let descriptor =
        place.open(OpenFlags::empty(), DescriptorFlags::READ).map_err(|code| place.failure(code))?;
    read_open_to_edit(&File::new(descriptor, place.shown()))
}
