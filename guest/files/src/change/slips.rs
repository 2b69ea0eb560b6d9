//! Gives the judge of slips a file's old and new text.

use rootbound_kit::slips::{Old, judge};
use rootbound_kit::{Error, Result, Settings};

use super::editable::Editable;
use crate::fs::{Contents, Kind, Place};
use crate::text::{Binary, Codec, Format};

/// This much of a file is enough to judge a write that replaces it or adds to it.
const MAX_COMPARED: usize = 2 << 20;
const FIRST_COMPARED: usize = 8 << 10;

/// Whether a call's text is judged. A program's is not, and a model can say that it means its text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slips {
    Refused,
    Written,
}

impl Slips {
    pub fn of_tool(settings: &Settings, as_is: bool) -> Self {
        if as_is || settings.as_is { Self::Written } else { Self::Refused }
    }

    /// For a change to a text that is held whole.
    pub fn check(self, place: &Place<'_>, codec: Codec, old: &[u8], new: &[u8]) -> Result<()> {
        if self == Self::Written {
            return Ok(());
        }
        verdict(place, Old::Text(&codec.decode(old).0), &codec.decode(new).0)
    }

    /// For a replacement that makes `new` of `file`. It must look like a slip by itself too, since a rename also
    /// changes lines that looked odd before.
    pub fn check_replacement(
        self,
        place: &Place<'_>,
        file: &Editable,
        new: &[u8],
        replacement: &str,
    ) -> Result<()> {
        let Err(slip) = self.check(place, file.codec(), file.body(), &new[file.mark().len()..]) else {
            return Ok(());
        };
        verdict(place, Old::Text(&file.codec().decode(file.body()).0), replacement).or(Err(slip))
    }

    /// For `text` that replaces whatever is at `place`, or is added to its end.
    pub fn check_write(self, place: &Place<'_>, text: &str, appends: bool) -> Result<()> {
        if self == Self::Written {
            return Ok(());
        }
        let judge = |most| Self::check_start(place, most, text, appends);
        // Only an append that looks like a slip is worth a long read, which may show that the file has the like.
        if appends && judge(FIRST_COMPARED).is_ok() {
            Ok(())
        } else {
            judge(MAX_COMPARED.max(2 * text.len()))
        }
    }

    fn check_start(place: &Place<'_>, most: usize, text: &str, appends: bool) -> Result<()> {
        match start_of(place, most) {
            // An append to a binary file has a refusal of its own.
            Err(binary) if binary.is_known() && !appends => verdict(place, Old::Binary(binary.kind()), text),
            Err(_) if appends => Ok(()),
            Ok(old) if appends && !old.is_empty() => {
                verdict(place, Old::Text(&old), &format!("{old}\n{text}"))
            }
            old => verdict(place, Old::Text(&old.unwrap_or_default()), text),
        }
    }
}

fn verdict(place: &Place<'_>, old: Old<'_>, new: &str) -> Result<()> {
    judge(&place.path, old, new)
        .map_err(|error| Error::new(error.code, format!("{place} was not written: {}", error.message)))
}

/// The text is empty if there is no file, or it cannot be read.
fn start_of(place: &Place<'_>, most: usize) -> std::result::Result<String, Binary> {
    let size =
        place.try_lstat().ok().flatten().filter(|stat| Kind::of(stat) == Kind::File).map(|stat| stat.size);
    let read =
        |size: u64| place.open_file().and_then(|file| file.read(0, size.min(most as u64) as usize)).ok();
    let bytes = size.and_then(read).unwrap_or_default();
    match Format::sniff(&bytes) {
        Format::Binary(binary) => Err(binary),
        Format::Text(mut text) => {
            // Without it, the text is taken as UTF-8.
            let _ = text.settle(&bytes[..], 0, &bytes);
            Ok(text.codec.decode(&bytes[text.start as usize..]).0.into_owned())
        }
    }
}
