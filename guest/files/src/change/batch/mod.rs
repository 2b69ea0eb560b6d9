//! Changes to many files, all or none.
//!
//! A tool first works out every step in memory. Rootbound's host then makes them all in one call. In any
//! other host, they are made here one by one, and taken back if one fails.

mod by_guest;
mod by_host;

use rootbound_kit::{Code, Error, Result, Settings};

use crate::fs::Place;

const MAX_FILES: usize = 20_000;
const MAX_BYTES: usize = 128 << 20;

#[derive(Default)]
pub struct Batch<'a>(Vec<Step<'a>>);

struct Step<'a> {
    place: Place<'a>,
    work: Work<'a>,
}

enum Work<'a> {
    /// A file that is moved or copied is `like` its source in its mode.
    Put {
        bytes: Vec<u8>,
        like: Option<Place<'a>>,
    },
    Remove,
    RemoveTree,
    MakeFolder,
}

/// How much new content a tool is holding for its batch.
#[derive(Default)]
pub struct Load(usize);

impl Load {
    pub fn check_files(count: usize) -> Result<()> {
        if count > MAX_FILES { Err(too_much(&format!("{MAX_FILES} files"))) } else { Ok(()) }
    }

    pub fn add_bytes(&mut self, count: usize) -> Result<()> {
        self.0 += count;
        if self.0 > MAX_BYTES { Err(too_much("128 MiB of files")) } else { Ok(()) }
    }

    pub fn drop_bytes(&mut self, count: usize) {
        self.0 -= count;
    }
}

fn too_much(most: &str) -> Error {
    Error::new(
        Code::LIMIT,
        format!("one call changes at most {most}, so nothing was changed. Do it in parts."),
    )
}

impl<'a> Batch<'a> {
    pub fn put(&mut self, place: Place<'a>, mut bytes: Vec<u8>, like: Option<Place<'a>>) {
        bytes.shrink_to_fit();
        self.0.push(Step { place, work: Work::Put { bytes, like } });
    }

    pub fn remove(&mut self, place: Place<'a>, is_folder: bool) {
        self.0.push(Step { place, work: if is_folder { Work::RemoveTree } else { Work::Remove } });
    }

    pub fn make_folder(&mut self, place: Place<'a>) {
        self.0.push(Step { place, work: Work::MakeFolder });
    }

    /// Returns a remark if any file was rewritten in place. A dry run only asks what the grant allows.
    pub fn carry_out(&self, settings: &Settings, dry_run: bool) -> Result<Option<String>> {
        for step in &self.0 {
            if dry_run || !step.place.root.writable() {
                step.place.require_unprotected(matches!(step.work, Work::MakeFolder)).map_err(unchanged)?;
            }
        }
        if dry_run || self.0.is_empty() {
            return Ok(None);
        }
        let in_place = match by_host::carry_out(&self.0).map_err(unchanged)? {
            Some(in_place) => in_place,
            None => by_guest::carry_out(&self.0, settings)?,
        };
        Ok((in_place > 0).then(|| {
            format!("{in_place} of the files could not be replaced in one step and were rewritten in place, which is not atomic.")
        }))
    }
}

pub fn unchanged(mut error: Error) -> Error {
    error.message.insert_str(0, "Nothing was changed, because ");
    error
}
