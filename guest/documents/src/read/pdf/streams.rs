//! Decodes streams within a limit. The parser's own decoders have none.

use std::io::Read;

use flate2::read::DeflateDecoder;
use hayro_syntax::object::{Array, Dict, FromBytes, Name, Stream};
use memchr::memmem;

use crate::read::limits::{self, Limit};
use crate::read::problem::Outcome;

const MAX_FILTERS: usize = 4;

pub struct Decoded {
    pub bytes: Vec<u8>,
    /// Whether `bytes` may lack something.
    pub is_damaged: bool,
}

/// Decodes `stream` into at most `room` bytes, and counts every stage against `work`.
pub fn decode(stream: &Stream<'_>, room: Limit, work: &mut Limit) -> Outcome<Decoded> {
    // Without a least cost, empty forms that draw each other could take for ever.
    const LEAST_COST: usize = 256;
    work.spend(LEAST_COST + stream.dict().data().len())?;
    let mut decoded = apply_filters(stream.dict(), &stream.raw_data(), room, work)?;
    // Predictors are meant for images and tables of numbers, and are not undone here.
    let predictor = stream.dict().get::<Dict<'_>>("DecodeParms").and_then(|it| it.get::<u8>("Predictor"));
    decoded.is_damaged |= predictor > Some(1);
    Ok(decoded)
}

/// Measures the streams that hold objects and cross-references, which the parser expands by itself.
///
/// A file can hide one from this scan, by encrypting it for example. The instance's memory limit
/// then ends the call, with a less helpful message.
pub fn check_index(mut file: &[u8]) -> Outcome<()> {
    let (mut room, mut work) = (limits::PDF_HELD, limits::PDF_WORK);
    while let Some(keyword) = memmem::find(file, b"stream") {
        let (head, rest) = (&file[..keyword], &file[keyword + "stream".len()..]);
        file = rest;
        let object = memmem::rfind(head, b" obj").map(|at| head[at + " obj".len()..].trim_ascii_start());
        let Some(dict) = object.and_then(Dict::from_bytes) else { continue };
        let (data, after) = rest.split_at(memmem::find(rest, b"endstream").unwrap_or(rest.len()));
        file = after;
        if dict.contains_key("First") || dict.contains_key("W") {
            room.spend(apply_filters(&dict, data.trim_ascii_start(), room, &mut work)?.bytes.len())?;
        }
    }
    Ok(())
}

fn apply_filters(dict: &Dict<'_>, data: &[u8], room: Limit, work: &mut Limit) -> Outcome<Decoded> {
    let filters: Vec<Name<'_>> = match dict.get::<Array<'_>>("Filter") {
        Some(filters) => filters.iter().take(MAX_FILTERS + 1).collect(),
        None => dict.get("Filter").into_iter().collect(),
    };
    room.check(data.len())?;
    work.spend(data.len())?;
    let mut decoded = Decoded { bytes: data.into(), is_damaged: filters.len() > MAX_FILTERS };
    for filter in filters.iter().filter(|filter| filter.as_str() != "Crypt") {
        let (input, mut output) = (&decoded.bytes, Vec::new());
        let is_whole = match filter.as_str() {
            "FlateDecode" | "Fl" => inflate(input, &mut output, room.most),
            "LZWDecode" | "LZW" => lzw(input, &mut output, room.most),
            "RunLengthDecode" | "RL" => run_length(input, &mut output, room.most),
            "ASCII85Decode" | "A85" => ascii_85(input, &mut output, room.most),
            "ASCIIHexDecode" | "AHx" => ascii_hex(input, &mut output),
            _ => false,
        };
        room.check(output.len())?;
        work.spend(output.len())?;
        decoded = Decoded { bytes: output, is_damaged: decoded.is_damaged || !is_whole };
    }
    Ok(decoded)
}

// Each decoder stops soon after `most` bytes, and returns whether its input was sound.

fn inflate(input: &[u8], output: &mut Vec<u8>, most: usize) -> bool {
    // The zlib wrapper is skipped, because writers often get its checksum wrong.
    let Some(body) = input.get(2..) else { return input.is_empty() };
    DeflateDecoder::new(body).take(most as u64 + 1).read_to_end(output).is_ok()
}

fn lzw(mut input: &[u8], output: &mut Vec<u8>, most: usize) -> bool {
    let mut decoder = weezl::decode::Decoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8);
    let mut buffer = [0; 4096];
    while output.len() <= most {
        let step = decoder.decode_bytes(input, &mut buffer);
        input = &input[step.consumed_in..];
        output.extend_from_slice(&buffer[..step.consumed_out]);
        if !matches!(step.status, Ok(weezl::LzwStatus::Ok)) {
            return step.status.is_ok();
        }
    }
    true
}

fn run_length(mut input: &[u8], output: &mut Vec<u8>, most: usize) -> bool {
    while output.len() <= most {
        input = match *input {
            [] | [128, ..] => break,
            [count @ 129..=255, byte, ref rest @ ..] => {
                output.resize(output.len() + 257 - usize::from(count), byte);
                rest
            }
            [count, ref rest @ ..] => {
                let Some((literal, rest)) = rest.split_at_checked(usize::from(count) + 1) else {
                    return false;
                };
                output.extend_from_slice(literal);
                rest
            }
        };
    }
    true
}

fn ascii_85(input: &[u8], output: &mut Vec<u8>, most: usize) -> bool {
    let mut digits = input.iter().take_while(|byte| **byte != b'~').filter(|byte| **byte > b' ').peekable();
    while digits.peek().is_some() && output.len() <= most {
        if digits.next_if_eq(&&b'z').is_some() {
            output.extend([0; 4]);
            continue;
        }
        // The last group may be short, and is then filled with the highest digit.
        let mut group = [b'u'; 5];
        let length = group.iter_mut().zip(digits.by_ref()).map(|(slot, digit)| *slot = *digit).count();
        let value = group.iter().fold(0_u64, |value, digit| value * 85 + u64::from(digit - b'!'));
        let Ok(value) = u32::try_from(value) else { return false };
        output.extend_from_slice(&value.to_be_bytes()[..length - 1]);
    }
    true
}

fn ascii_hex(input: &[u8], output: &mut Vec<u8>) -> bool {
    let mut digits =
        input.iter().take_while(|byte| **byte != b'>').filter_map(|byte| char::from(*byte).to_digit(16));
    while let Some(high) = digits.next() {
        output.push((high * 16 + digits.next().unwrap_or(0)) as u8);
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decoded(filters: &str, data: &[u8]) -> Vec<u8> {
        let source = format!("<< /Filter {filters} >>");
        let (dict, mut work) = (Dict::from_bytes(source.as_bytes()).unwrap(), limits::PDF_WORK);
        let decoded = apply_filters(&dict, data, limits::PDF_HELD, &mut work).unwrap();
        assert!(!decoded.is_damaged, "{filters}");
        decoded.bytes
    }

    #[test]
    fn every_filter_for_text_is_decoded() {
        assert_eq!(decoded("/ASCII85Decode", b"z87cU\nRDZ~>"), b"\0\0\0\0Hello");
        assert_eq!(decoded("[/ASCIIHexDecode /RunLengthDecode]", b"01 6162 FE63 8>"), b"abccc");
        let text = b"to be or not to be ".repeat(900);
        let packed =
            weezl::encode::Encoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8).encode(&text).unwrap();
        assert_eq!(decoded("/LZWDecode", &packed), text);
    }
}
