//! Writing and deleting one file.

use std::borrow::Cow;

use rootbound_kit::{Code, Result, Settings, remarks};

use super::content::Content;
use super::replaced;
use super::slips::Slips;
use super::transaction::{Expected, Removal, Transaction, retrying};
use crate::fs::{Contents, DescriptorStat, Kind, Place};
use crate::read::require_hash;
use crate::text::{Codec, Format, HEAD};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Overwrite,
    Create,
    Append,
}

pub struct Written {
    pub size: usize,
    /// It says what was replaced and how, or that an encoding was a guess.
    pub note: Option<String>,
}

/// Where a write lands once links are followed, and what is there.
pub(super) struct Target<'a> {
    pub place: Place<'a>,
    existing: Option<DescriptorStat>,
    pub expected: Expected,
}

impl<'a> Target<'a> {
    /// Refuses what `mode` and `if_hash` do not let a write replace.
    pub fn of(place: &Place<'a>, mode: Mode, if_hash: Option<&str>) -> Result<Self> {
        let target = place.link_target()?;
        let existing = target.try_lstat()?;
        if let Some(stat) = &existing {
            place.require_file(stat)?;
        }
        if place.wants_directory {
            return Err(place
                .error(Code::IS_DIRECTORY, "was given with a final slash. Name a file, or use make_dir."));
        }
        require_hash(place, if_hash, || existing.map(|_| target.open_file()?.hash()).transpose())?;
        if mode == Mode::Create && existing.is_some() {
            return Err(
                place.error(Code::ALREADY_EXISTS, "already exists. Choose another name, or overwrite it.")
            );
        }
        let expected = match existing {
            Some(stat) if if_hash.is_some_and(|hash| !hash.is_empty()) => Expected::Version(stat),
            Some(_) => Expected::Anything,
            None => Expected::Absent,
        };
        Ok(Self { place: target, existing, expected })
    }
}

pub fn write_file(
    settings: &Settings,
    place: &Place<'_>,
    content: Content<'_>,
    mode: Mode,
    if_hash: Option<&str>,
    slips: Slips,
) -> Result<Written> {
    let attempt = || try_to_write(settings, place, content, mode, if_hash, slips);
    // An append loses nothing of a file that another program has just made or changed.
    if mode == Mode::Append { retrying(attempt) } else { attempt() }
}

fn try_to_write(
    settings: &Settings,
    place: &Place<'_>,
    content: Content<'_>,
    mode: Mode,
    if_hash: Option<&str>,
    slips: Slips,
) -> Result<Written> {
    let size = match content {
        Content::Text(text, _) => text.len(),
        Content::Bytes(bytes) => bytes.len(),
    };
    let Target { place: target, existing, expected: old } = Target::of(place, mode, if_hash)?;
    settings.check_write_size("The content", size)?;
    if let Content::Text(text, _) = content {
        slips.check_write(&target, text, mode == Mode::Append)?;
    }

    let appended_to = existing.filter(|stat| mode == Mode::Append && stat.size > 0);
    let (bytes, note) = match (content, appended_to) {
        (Content::Bytes(bytes), _) => (bytes.into(), None),
        (Content::Text(text, encoding), Some(stat)) => encode_addition(&target, stat.size, text, encoding)?,
        // Without a mark, few programs would recognise UTF-16.
        (Content::Text(text, Some(codec)), None) if codec.is_utf16() => {
            (codec.encode(&["\u{FEFF}", text].concat())?.into(), None)
        }
        (Content::Text(text, Some(codec)), None) => (codec.encode(text)?.into(), None),
        (Content::Text(text, None), None) => (text.as_bytes().into(), None),
    };
    let replaced = existing.filter(|stat| mode != Mode::Append && stat.size > 0);
    let replaced = replaced.map(|stat| replaced::describe(&target, stat.size, &bytes, content));
    let how_stored = match mode {
        Mode::Append => Transaction::new().append(&target, old, &bytes).commit(),
        Mode::Overwrite | Mode::Create => Transaction::new().put(&target, old, &bytes).commit(),
    }?;
    Ok(Written { size: bytes.len(), note: remarks([note, replaced, how_stored]) })
}

/// In the encoding of the file at `target`, with a remark if that is a guess.
fn encode_addition(
    target: &Place<'_>,
    size: u64,
    addition: &str,
    encoding: Option<Codec>,
) -> Result<(Cow<'static, [u8]>, Option<String>)> {
    let file = target.open_file()?;
    let mut text = match Format::sniff_or(encoding, &file.read(0, HEAD)?) {
        Format::Text(text) => text,
        Format::Binary(binary) => {
            return Err(file.error(Code::NOT_TEXT, &binary.refusal_to_edit(&file, size)));
        }
    };
    if !addition.is_ascii() {
        text.settle_unread(&file, size)?;
    }
    Ok((text.codec.encode(addition)?.into(), text.guess_note()))
}

pub fn delete_file(place: &Place<'_>) -> Result<()> {
    if Kind::of(&place.lstat()?) == Kind::Directory {
        return Err(
            place.error(Code::IS_DIRECTORY, "is a folder. Use delete_tree, or remove_dir for an empty one.")
        );
    }
    Transaction::new().remove(place, Expected::Anything, Removal::File).commit().map(drop)
}
