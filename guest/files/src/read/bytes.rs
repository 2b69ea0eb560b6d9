//! Any file's bytes as base64, one page at a time.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rootbound_kit::{Call, Code, Error, Page, Result};

use crate::fs::{Contents, File, Stamp};

/// Pages hold whole groups of three bytes, so they can be decoded one by one or joined.
pub fn read_base64(file: &File, call: &Call<'_>) -> Result<Page> {
    let offset = match call.position::<(Stamp, u64)>()? {
        Some((stamp, offset)) => file.require_continuation(stamp).map(|()| offset)?,
        None => 0,
    };
    if call.room.chars.is_some_and(|chars| chars < 4) {
        return Err(Error::new(Code::TOO_LARGE, "maxChars leaves no room for four characters of base64."));
    }
    let most = (call.room.plain_characters() / 4).max(1) * 3;
    let mut bytes = file.read(offset, most + 1)?;
    if bytes.len() <= most {
        let note = (offset == 0 && bytes.is_empty()).then(|| "The file is empty.".into());
        return Ok(Page::new(STANDARD.encode(bytes)).with_note(note));
    }
    bytes.truncate(most);
    let end = offset + most as u64;
    let shown = format!("bytes {offset}-{end} of {}", file.stat()?.size);
    Ok(Page::new(STANDARD.encode(bytes)).cut(shown, &(file.stamp()?, end)))
}
