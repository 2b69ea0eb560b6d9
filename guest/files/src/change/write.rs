//! Writing and deleting one file.

use std::borrow::Cow;

use rootbound_kit::{Code, Result, Settings, remarks};

use super::content::Content;
use super::folders::{sync_parent, with_folder};
use super::slips::Slips;
use super::staged::{Failure, Purpose, replace_file};
use super::{in_place, replaced};
use crate::fs::{Contents, DescriptorFlags, DescriptorStat, ErrorCode, File, Kind, OpenFlags, Place};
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

pub fn write_file(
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
    let target = place.link_target()?;
    let existing = target.try_lstat()?;
    if let Some(stat) = &existing {
        place.require_file(stat)?;
    }
    if place.wants_directory {
        return Err(
            place.error(Code::IS_DIRECTORY, "was given with a final slash. Name a file, or use make_dir.")
        );
    }
    settings.check_write_size("The content", size)?;
    require_hash(place, if_hash, || existing.map(|_| target.open_file()?.hash()).transpose())?;

    if mode == Mode::Create && existing.is_some() {
        return Err(
            place.error(Code::ALREADY_EXISTS, "already exists. Choose another name, or overwrite it.")
        );
    }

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
    let note = match existing {
        Some(stat) if mode == Mode::Append => append(settings, &target, &stat, &bytes).map(|()| note)?,
        Some(stat) => {
            let replaced = (stat.size > 0).then(|| replaced::describe(&target, stat.size, &bytes, content));
            remarks([replaced, rewrite(settings, &target, &bytes)?])
        }
        None => with_folder(&target.parent(), || Ok(store(settings, &target, &bytes)?)).map(|()| None)?,
    };
    Ok(Written { size: bytes.len(), note })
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
        Format::Binary(binary) => return Err(file.error(Code::NOT_TEXT, &binary.refusal(size))),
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
    place.root.preopen.unlink_file_at(&place.path).map_err(|code| place.change_failure(code))?;
    sync_parent(place)
}

/// Gives the file at `target`, which is not a link, new content. Returns a remark if that was not atomic.
pub(super) fn rewrite(settings: &Settings, target: &Place<'_>, bytes: &[u8]) -> Result<Option<String>> {
    match store(settings, target, bytes) {
        Ok(()) => Ok(None),
        Err(Failure::Irreplaceable(_)) => in_place::rewrite(target, bytes, bytes.len() as u64).map(Some),
        Err(Failure::Other(error)) => Err(error),
    }
}

fn store(settings: &Settings, target: &Place<'_>, bytes: &[u8]) -> std::result::Result<(), Failure> {
    if !settings.in_place {
        return replace_file(target, Purpose::Replacement, |file| file.write(0, bytes));
    }
    let truncate_and_write = || {
        let file = open_for_writing(target, OpenFlags::CREATE | OpenFlags::TRUNCATE)?;
        file.write(0, bytes)?;
        file.sync()?;
        sync_parent(target)
    };
    truncate_and_write().map_err(Failure::Other)
}

fn append(settings: &Settings, target: &Place<'_>, stat: &DescriptorStat, bytes: &[u8]) -> Result<()> {
    // The file's other names may lie outside the root, and must keep their content.
    if stat.link_count > 1 && !settings.in_place {
        let copy_and_add = |file: &File| {
            let size = copy_contents(&target.open_file()?, file)?;
            file.write(size, bytes)
        };
        return Ok(replace_file(target, Purpose::Replacement, copy_and_add)?);
    }
    let file = open_for_writing(target, OpenFlags::empty())?;
    let size = file.stat()?.size;
    file.write(size, bytes).and_then(|()| file.sync()).inspect_err(|_| {
        let _ = file.set_size(size);
    })
}

/// Returns the size.
pub(super) fn copy_contents(from: &File, to: &File) -> Result<u64> {
    let mut size = 0;
    from.scan(0, |offset, block| {
        size = offset + block.len() as u64;
        to.write(offset, block).map(|()| true)
    })?;
    Ok(size)
}

fn open_for_writing(target: &Place<'_>, how: OpenFlags) -> Result<File> {
    let opened =
        target.open(how, DescriptorFlags::WRITE).map_err(|code: ErrorCode| target.change_failure(code))?;
    Ok(File::new(opened, target.shown()))
}
