//! What a rewrite of a whole file is about to replace. Without a word of it, overwriting a document
//! would look just like making a new file.

use rootbound_kit::{Result, remarks};

use super::content::Content;
use crate::fs::{Contents, Place};
use crate::text::{Codec, Format, HEAD};

/// `size` is the old size, and `new` the bytes of `content`, which will replace them.
pub fn describe(target: &Place<'_>, size: u64, new: &[u8], content: Content<'_>) -> String {
    // A file can be writable and yet not readable.
    kind_and_losses(target, size, new, content)
        .unwrap_or_else(|_| format!("It replaced a file of {size} bytes."))
}

fn kind_and_losses(target: &Place<'_>, size: u64, new: &[u8], content: Content<'_>) -> Result<String> {
    let file = target.open_file()?;
    let head = file.read(0, HEAD.min(size as usize + 1))?;
    let mut old = match Format::sniff(&head) {
        Format::Text(text) => text,
        Format::Binary(binary) => {
            return Ok(format!(
                "It replaced a file of {size} bytes that was not text but {}.",
                binary.kind()
            ));
        }
    };
    old.settle(&file, 0, &head)?;
    let replaced = format!("It replaced a file of {size} bytes.");
    let Content::Text(_, named) = content else { return Ok(replaced) };
    let codec = named.unwrap_or(Codec::UTF_8);
    if !old.settled && !new.is_ascii() {
        old.settle_unread(&file, size)?;
    }

    let name = old.codec.name();
    // A caller who names an encoding knows better than a guess does.
    let is_overruled = old.guessed && named.is_some();
    let encoding = (old.codec != codec && !is_overruled).then(|| {
        let certainty = if old.guessed { "seemed to be" } else { "was" };
        format!(
            "That {certainty} {name}, and this is {}. To keep it, write again with `encoding`: \"{name}\".",
            codec.name()
        )
    });
    let lost_mark = old.codec == Codec::UTF_8 && old.start > 0 && !new.starts_with("\u{FEFF}".as_bytes());
    let mark =
        lost_mark.then(|| "That had a byte order mark. To keep it, start the content with U+FEFF.".into());
    let new_head = codec.decode(&new[..new.len().min(HEAD)]).0;
    let lost_crlf =
        old.codec.decode(&head).0.contains("\r\n") && new_head.contains('\n') && !new_head.contains('\r');
    let line_ends =
        lost_crlf.then(|| "That had CRLF line ends, and this has LF. edit_file keeps them.".into());
    Ok(remarks([Some(replaced), encoding, mark, line_ends]).unwrap_or_default())
}
