//! Cursors: a tool, its arguments and a position, as one word.
//!
//! A cursor carries no authority, so it is not signed. Its checksum only catches a model's
//! copying mistakes, which could otherwise skip text unnoticed.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::inflate::decompress_to_vec_with_limit;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// The tool that continues any cut result. Every layer answers it for its own cursors.
pub const FETCH: &str = "fetch_full_result";

/// A model has to copy the cursor, and long arguments, such as a list of paths, pack well.
const MAX_PLAIN: usize = 300;
/// Starts a packed cursor. No JSON starts with it.
const PACKED: u8 = b'z';
const MAX_UNPACKED: usize = 1 << 20;

pub fn encode_token(value: &impl Serialize) -> String {
    let mut bytes = serde_json::to_vec(value).expect("positions are plain data");
    if bytes.len() > MAX_PLAIN {
        bytes = [&[PACKED], &*miniz_oxide::deflate::compress_to_vec(&bytes, 9)].concat();
    }
    bytes.extend(checksum(&bytes));
    URL_SAFE_NO_PAD.encode(bytes)
}

pub fn decode_token<T: DeserializeOwned>(token: &str) -> Result<T> {
    let bytes = URL_SAFE_NO_PAD.decode(token.trim().trim_matches('"')).map_err(|_| damaged())?;
    let body = bytes.split_last_chunk().filter(|(body, sum)| **sum == checksum(body)).ok_or_else(damaged)?.0;
    let json = match body {
        [PACKED, packed @ ..] => {
            &decompress_to_vec_with_limit(packed, MAX_UNPACKED).map_err(|_| damaged())?
        }
        plain => plain,
    };
    serde_json::from_slice(json).map_err(|_| damaged())
}

pub(crate) fn damaged() -> Error {
    Error::invalid("the cursor is damaged. Copy it exactly as the result gave it, or repeat the first call.")
}

fn checksum(bytes: &[u8]) -> [u8; 2] {
    bytes.iter().fold(1_u16, |sum, byte| sum.wrapping_mul(31).wrapping_add((*byte).into())).to_le_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_one_wrong_character_is_noticed() {
        let token = encode_token(&("read_file", 1_048_576));
        assert_eq!(decode_token::<(String, u64)>(&token).unwrap().1, 1_048_576);
        for at in 0..token.len() {
            let mut wrong = token.clone();
            wrong.replace_range(at..=at, if &token[at..=at] == "A" { "B" } else { "A" });
            assert!(decode_token::<(String, u64)>(&wrong).is_err(), "{wrong}");
        }
    }
}
