//! Typed calls, for a program rather than a model. They run in the same sandbox as the tools.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use wasmtime::Store;

use crate::bindings::typed::Typed;
use crate::bindings::{Settings, read, write};
use crate::error::{bounded, joined};
use crate::sandbox::Request;
use crate::stop::Limit;
use crate::wall::{Answer, Changes, State};
use crate::{Code, Error, Sandbox};

/// What a name in a folder stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A regular file.
    File,
    /// A folder.
    Directory,
    /// A symbolic link.
    Link,
    /// A pipe, socket or device.
    Other,
}

/// What [`Sandbox::stat`] knows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Metadata {
    /// What it is, after following links.
    pub kind: Kind,
    /// In bytes.
    pub size: u64,
    /// When its content last changed.
    pub modified: Option<SystemTime>,
}

/// A name in a folder.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Entry {
    /// Without the folder's path.
    pub name: String,
    /// What it is; a link is not followed.
    pub kind: Kind,
    /// In bytes, and zero unless it is a file.
    pub size: u64,
}

/// A line that [`Sandbox::grep`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Line {
    /// The file that it is in.
    pub path: String,
    /// Counted from 1.
    pub number: u64,
    /// Without its line end. Of a long line, a window around the match.
    pub text: String,
}

/// A result with the remark that a tool would have added to it. It derefs to the result.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Noted<T> {
    /// The result.
    pub value: T,
    /// What was skipped, guessed or rewritten in place, if anything was.
    pub note: Option<String>,
}

impl<T> Noted<T> {
    fn map<U>(self, convert: impl FnOnce(T) -> U) -> Noted<U> {
        Noted { value: convert(self.value), note: self.note }
    }
}

impl<T> std::ops::Deref for Noted<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: IntoIterator> IntoIterator for Noted<T> {
    type Item = T::Item;
    type IntoIter = T::IntoIter;

    fn into_iter(self) -> T::IntoIter {
        self.value.into_iter()
    }
}

pub(crate) type Guest<'a> = (&'a Typed, &'a mut Store<State>, &'a Settings);

/// Whole results are gathered in one instance, under one deadline and `limits.bytes_returned`.
impl Sandbox {
    /// Describes `path`, following links.
    pub fn stat(&self, path: &str) -> Result<Metadata, Error> {
        let found = self.reading("stat", path, |(guest, store, settings)| {
            guest.rootbound_files_read().call_stat(store, settings, path)
        })?;
        let modified = found.modified.map(|nanoseconds| UNIX_EPOCH + Duration::from_nanos(nanoseconds));
        Ok(Metadata { kind: kind(found.kind), size: found.size, modified })
    }

    /// A whole file, or `too-large` if it is over `max_bytes`.
    pub fn read(&self, path: &str) -> Result<Vec<u8>, Error> {
        let chunk = self.read_chunk(path, 0, u64::MAX)?;
        let too_large =
            || Error::new(Code::TooLarge, format!("{path:?} is over maxBytes. Read it in ranges."));
        chunk.end.then_some(chunk.bytes).ok_or_else(too_large)
    }

    /// `length` bytes from `offset`, or fewer where the file ends. `length` is at most `max_bytes`.
    pub fn read_range(&self, path: &str, offset: u64, length: u64) -> Result<Vec<u8>, Error> {
        if length > self.shared.grant.content_size() {
            return Err(Error::new(
                Code::TooLarge,
                "the range is longer than maxBytes. Read less at a time.",
            ));
        }
        Ok(self.read_chunk(path, offset, length)?.bytes)
    }

    /// A whole text file, decoded from whatever encoding it has.
    /// The note is there if the encoding was a guess.
    pub fn read_to_string(&self, path: &str) -> Result<Noted<String>, Error> {
        let range = read::TextRange { start_line: None, max_lines: None, tail: None, encoding: None };
        let pages = self.all_pages("read-text", path, String::len, |(guest, store, settings), resume| {
            let page = guest.rootbound_files_read().call_read_text(store, settings, path, &range, resume)?;
            Ok(page.map(|(text, end)| (vec![text], end)))
        })?;
        Ok(pages.map(|pages| pages.concat()))
    }

    /// The entries of a folder, sorted by name.
    /// The note is on any names that could not be given.
    pub fn list_dir(&self, path: &str) -> Result<Noted<Vec<Entry>>, Error> {
        let size = |entry: &read::Entry| entry.name.len();
        let entries = self.all_pages("list-dir", path, size, |(guest, store, settings), resume| {
            guest.rootbound_files_read().call_list_dir(store, settings, path, 1, false, resume)
        })?;
        let convert =
            |entry: read::Entry| Entry { name: entry.name, kind: kind(entry.kind), size: entry.size };
        Ok(entries.map(|entries| entries.into_iter().map(convert).collect()))
    }

    /// The files below `path` that match the glob `pattern`, without ignored ones.
    /// The note is on what was skipped.
    pub fn glob(&self, path: &str, pattern: &str) -> Result<Noted<Vec<String>>, Error> {
        self.all_pages("glob", path, String::len, |(guest, store, settings), resume| {
            guest.rootbound_files_read().call_glob(store, settings, path, pattern, false, resume)
        })
    }

    /// The lines in or below `path` that match the regular expression `pattern`, without ignored files.
    /// The note is on what was skipped.
    pub fn grep(&self, path: &str, pattern: &str) -> Result<Noted<Vec<Line>>, Error> {
        let pattern = pattern.into();
        let query = read::Query {
            pattern,
            glob: None,
            literal: false,
            ignore_case: false,
            multiline: false,
            context: 0,
            include_ignored: false,
        };
        let size = |line: &read::Line| line.path.len() + line.text.len();
        let lines = self.all_pages("grep", path, size, |(guest, store, settings), resume| {
            guest.rootbound_files_read().call_grep(store, settings, path, &query, resume)
        })?;
        let convert = |line: read::Line| Line { path: line.path, number: line.number, text: line.text };
        Ok(lines.map(|lines| lines.into_iter().map(convert).collect()))
    }

    /// Writes a file in one step, making its parent folders. Returns a note on what it replaced, and how.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> Result<Option<String>, Error> {
        self.write_as(write::Mode::Overwrite, path, content.as_ref())
    }

    /// Adds to the end of a file, making it if need be. Returns a note, as [`Self::write`] does.
    pub fn append(&self, path: &str, content: impl AsRef<[u8]>) -> Result<Option<String>, Error> {
        self.write_as(write::Mode::Append, path, content.as_ref())
    }

    /// Replaces the one match of `old` with `new`, and returns a short diff.
    pub fn edit(&self, path: &str, old: &str, new: &str) -> Result<Noted<String>, Error> {
        let edits = [write::Edit { old_text: old.into(), new_text: new.into(), replace_all: false }];
        let edited =
            self.writing("edit-file", &[path], old.len() + new.len(), |(guest, store, settings)| {
                guest.rootbound_files_write().call_edit_file(store, settings, path, &edits, false, None)
            })?;
        Ok(Noted { value: edited.value.diff, note: joined(edited.value.note, edited.note) })
    }

    /// Removes a file, or a link but not its target. Returns a note, as [`Self::write`] does.
    pub fn delete_file(&self, path: &str) -> Result<Option<String>, Error> {
        self.writing("delete-file", &[path], 0, |(guest, store, settings)| {
            guest.rootbound_files_write().call_delete_file(store, settings, path)
        })
        .map(|done| done.note)
    }

    /// Makes a folder and its parents. Returns a note, as [`Self::write`] does.
    pub fn make_dir(&self, path: &str) -> Result<Option<String>, Error> {
        self.writing("make-dir", &[path], 0, |(guest, store, settings)| {
            guest.rootbound_files_write().call_make_dir(store, settings, path)
        })
        .map(|done| done.note)
    }

    /// Removes an empty folder. Returns a note, as [`Self::write`] does.
    pub fn remove_dir(&self, path: &str) -> Result<Option<String>, Error> {
        self.writing("remove-dir", &[path], 0, |(guest, store, settings)| {
            guest.rootbound_files_write().call_remove_dir(store, settings, path)
        })
        .map(|done| done.note)
    }

    /// Moves a file, link or folder to a name that is not taken. Returns a note, as [`Self::write`] does.
    pub fn move_file(&self, source: &str, destination: &str) -> Result<Option<String>, Error> {
        self.writing("move-file", &[source, destination], 0, |(guest, store, settings)| {
            guest.rootbound_files_write().call_move_file(store, settings, source, destination, false)
        })
        .map(|done| joined(done.value, done.note))
    }

    /// Copies a file or folder to a name that is not taken. Returns a remark on anything left out.
    pub fn copy_file(&self, source: &str, destination: &str) -> Result<Option<String>, Error> {
        self.writing("copy-file", &[source, destination], 0, |(guest, store, settings)| {
            guest.rootbound_files_write().call_copy_file(store, settings, source, destination, false)
        })
        .map(|done| joined(done.value, done.note))
    }

    fn read_chunk(&self, path: &str, offset: u64, length: u64) -> Result<read::Chunk, Error> {
        self.reading("read-bytes", path, |(guest, store, settings)| {
            guest.rootbound_files_read().call_read_bytes(store, settings, path, offset, length)
        })
    }

    fn write_as(&self, mode: write::Mode, path: &str, content: &[u8]) -> Result<Option<String>, Error> {
        self.writing("write-file", &[path], content.len(), |(guest, store, settings)| {
            guest.rootbound_files_write().call_write_file(store, settings, path, content, mode, None)
        })
        .map(|done| joined(done.value, done.note))
    }

    fn all_pages<T>(
        &self,
        name: &str,
        path: &str,
        size: impl Fn(&T) -> usize,
        page: impl Fn(Guest<'_>, Option<&str>) -> Answer<(Vec<T>, read::PageEnd)>,
    ) -> Result<Noted<Vec<T>>, Error> {
        self.reading(name, path, |(guest, store, settings)| {
            let mut items = Vec::new();
            let mut notes: Vec<String> = Vec::new();
            let mut total = 0;
            let mut resume = None;
            loop {
                let (more, end) = match page((guest, store, settings), resume.as_deref())? {
                    Ok(page) => page,
                    Err(error) => return Ok(Err(error)),
                };
                total += more.iter().map(|item| (size_of::<T>() + size(item)) as u64).sum::<u64>();
                total += end.note.as_ref().map_or(0, String::len) as u64;
                Limit::check("bytesReturned", total, self.limits().bytes_returned)?;
                items.extend(more);
                notes.extend(end.note.filter(|note| notes.last() != Some(note)));
                resume = end.resume;
                if resume.is_none() {
                    let note = (!notes.is_empty()).then(|| notes.join(" "));
                    return Ok(Ok(Noted { value: items, note }));
                }
            }
        })
    }

    fn reading<T>(
        &self,
        name: &str,
        path: &str,
        call: impl FnOnce(Guest<'_>) -> Answer<T>,
    ) -> Result<T, Error> {
        Ok(self.typed(name, false, &[path], 0, call)?.0)
    }

    pub(crate) fn writing<T>(
        &self,
        name: &str,
        paths: &[&str],
        size: usize,
        call: impl FnOnce(Guest<'_>) -> Answer<T>,
    ) -> Result<Noted<T>, Error> {
        let (value, changes) = self.typed(name, true, paths, size, call)?;
        Ok(Noted { value, note: changes.note })
    }

    /// A write under a read-only grant is not stopped here: the runtime refuses it.
    pub(crate) fn typed<T>(
        &self,
        name: &str,
        writes: bool,
        paths: &[&str],
        size: usize,
        call: impl FnOnce(Guest<'_>) -> Answer<T>,
    ) -> Result<(T, Changes), Error> {
        let request = Request {
            name,
            writes,
            shows: ["read-bytes", "read-text"].contains(&name),
            is_typed: true,
            paths: &|| paths.iter().copied().map(bounded).collect(),
        };
        let Some(typed) = &self.shared.runtime.0.typed else {
            return Err(Error::new(
                Code::InvalidArgument,
                "this component does not export `read`, `write` and `batch`.",
            ));
        };
        self.run(&request, self.check_size(size), |store, instance| {
            call((&typed.load(&mut *store, instance)?, store, &self.settings))
        })
    }
}

fn kind(kind: read::Kind) -> Kind {
    match kind {
        read::Kind::File => Kind::File,
        read::Kind::Directory => Kind::Directory,
        read::Kind::Link => Kind::Link,
        read::Kind::Other => Kind::Other,
    }
}
