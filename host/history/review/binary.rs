//! Git's binary patch: each version whole, deflated, in lines of base 85.

use sha1::{Digest, Sha1};

const DIGITS: &[u8; 85] =
    b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
/// A line starts with the letter for the number of bytes that it holds.
const LENGTHS: &[u8; 52] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
const DEFLATE_LEVEL: u8 = 6;

/// The old version comes second, so that the patch can be applied in reverse.
pub fn patch(old: Option<&[u8]>, new: Option<&[u8]>) -> String {
    let (forward, reverse) = (literal(new.unwrap_or_default()), literal(old.unwrap_or_default()));
    format!("index {}..{}\nGIT binary patch\n{forward}\n{reverse}\n", blob_id(old), blob_id(new))
}

/// Git checks this before it applies a binary patch.
fn blob_id(bytes: Option<&[u8]>) -> String {
    let Some(bytes) = bytes else { return "0".repeat(40) };
    let hasher = Sha1::new_with_prefix(format!("blob {}\0", bytes.len()));
    format!("{:x}", hasher.chain_update(bytes).finalize())
}

fn literal(bytes: &[u8]) -> String {
    let mut text = format!("literal {}\n", bytes.len());
    for line in miniz_oxide::deflate::compress_to_vec_zlib(bytes, DEFLATE_LEVEL).chunks(LENGTHS.len()) {
        text.push(LENGTHS[line.len() - 1].into());
        for group in line.chunks(4) {
            let mut padded = [0; 4];
            padded[..group.len()].copy_from_slice(group);
            let value = u32::from_be_bytes(padded);
            let digit = |place| char::from(DIGITS[(value / 85_u32.pow(place) % 85) as usize]);
            text.extend((0..5).rev().map(digit));
        }
        text.push('\n');
    }
    text
}
