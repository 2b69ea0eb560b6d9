//! A batch as the guest writes it: for each change a line of JSON, and after that of a `put` its bytes.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};

use serde::Deserialize;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;

use crate::wall::fault::{Limit, Result};
use crate::wall::resolve::View;
use crate::wall::sys;

/// The lines are held in the host's memory, and the content is not.
const MAX_LINE_BYTES: u64 = 16 << 20;
const MAX_RECORDS: usize = 100_000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    pub action: Action,
    pub at: GuestPath,
    /// How many bytes a `put` has.
    #[serde(default)]
    pub size: u64,
    /// The file that a `put` is moved or copied from, and whose mode it gets.
    pub like: Option<GuestPath>,
    /// Counted from 0.
    #[serde(skip)]
    pub number: usize,
    /// Where its bytes start.
    #[serde(skip)]
    pub offset: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    /// Makes or replaces a file.
    Put,
    /// Removes anything but a folder.
    Remove,
    RemoveTree,
    MakeFolder,
}

/// A preopen's name and a path in it. Nothing is known of it until it has been resolved.
#[derive(Clone, PartialEq, Eq, Deserialize)]
pub struct GuestPath {
    pub root: String,
    pub path: String,
}

pub fn read(view: &View, batch: &File) -> Result<Vec<Record>> {
    let end = sys::stat(batch)?.size;
    let mut reader = BufReader::new(sys::section(batch, 0, end)?.into_inner());
    let mut records = Vec::new();
    let mut line = Vec::new();
    let mut room = MAX_LINE_BYTES;
    let mut offset = 0;
    while offset < end {
        view.stop.check()?;
        line.clear();
        let length = reader.by_ref().take(room).read_until(b'\n', &mut line)? as u64;
        room -= length;
        if room == 0 || records.len() == MAX_RECORDS {
            let cause = format!("the call had over {MAX_RECORDS} changes, or over 16 MiB of their paths.");
            return Err(Limit::new(cause).into());
        }
        let mut record: Record = serde_json::from_slice(&line).map_err(|_| ErrorCode::Invalid)?;
        record.number = records.len();
        record.offset = offset + length;
        offset =
            record.offset.checked_add(record.size).filter(|next| *next <= end).ok_or(ErrorCode::Invalid)?;
        reader.seek_relative(record.size.cast_signed())?;
        records.push(record);
    }
    Ok(records)
}
