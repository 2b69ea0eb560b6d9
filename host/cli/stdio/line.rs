//! One message as one line on stdout.

use std::io::{self, Write};

use rmcp::model::{ContentBlock, ServerJsonRpcMessage, ServerResult};

use crate::mcp::message::to_json;

/// A line goes out in pieces, so that the client reads a long answer while the rest is being escaped.
const PIECE: usize = 32 << 10;
/// Within a JSON string every quote is escaped, so this can only be a member of an object.
const EMPTY_TEXT: &[u8] = br#""text":"""#;

pub fn write_message(message: ServerJsonRpcMessage) -> io::Result<()> {
    write_to(&mut io::stdout().lock(), message)
}

pub fn write_json(mut json: Vec<u8>) -> io::Result<()> {
    json.push(b'\n');
    let mut stdout = io::stdout().lock();
    stdout.write_all(&json)?;
    stdout.flush()
}

/// serde_json escapes a byte at a time, which would be a third of the time of a long read. So it writes
/// the message without the tool's text, and the text is escaped with SIMD.
fn write_to(output: &mut impl Write, mut message: ServerJsonRpcMessage) -> io::Result<()> {
    let text = take_text(&mut message).unwrap_or_default();
    let envelope = to_json(&message);
    let member = envelope.windows(EMPTY_TEXT.len()).rposition(|bytes| bytes == EMPTY_TEXT);
    let (before, after) = envelope.split_at(member.map_or(0, |start| start + EMPTY_TEXT.len() - 1));

    let mut piece = before.to_vec();
    let mut quoted = Vec::new();
    let mut rest = text.as_str();
    while !rest.is_empty() {
        if piece.len() >= PIECE {
            output.write_all(&piece)?;
            piece.clear();
        }
        let (next, later) = rest.split_at(rest.floor_char_boundary(PIECE));
        quoted.clear();
        json_escape_simd::escape_into(next, &mut quoted);
        piece.extend_from_slice(&quoted[1..quoted.len() - 1]);
        rest = later;
    }
    piece.extend_from_slice(after);
    piece.push(b'\n');
    output.write_all(&piece)?;
    output.flush()
}

fn take_text(message: &mut ServerJsonRpcMessage) -> Option<String> {
    let ServerJsonRpcMessage::Response(response) = message else { return None };
    let ServerResult::CallToolResult(result) = &mut response.result else { return None };
    let ContentBlock::Text(last) = result.content.last_mut()? else { return None };
    Some(std::mem::take(&mut last.text))
}

#[cfg(test)]
mod tests {
    use rmcp::ErrorData;
    use rmcp::model::{CallToolResult, RequestId};

    use super::*;

    #[test]
    fn a_line_is_just_what_serde_json_would_write() {
        let mut random = fastrand::Rng::with_seed(1);
        let characters: Vec<char> = ('\0'..='\u{80}').chain(['é', '€', '\u{2028}', '🦀']).collect();
        let id = RequestId::String(r#""text":"""#.into());
        let mut messages = vec![ServerJsonRpcMessage::error(ErrorData::internal_error("", None), None)];
        for length in (0..100).chain([PIECE - 1, PIECE, 5 * PIECE]) {
            let text: String = (0..length).map(|_| characters[random.usize(..characters.len())]).collect();
            let blocks = vec![ContentBlock::text(""), ContentBlock::text(text)];
            let result = ServerResult::CallToolResult(CallToolResult::success(blocks));
            messages.push(ServerJsonRpcMessage::response(result, id.clone()));
        }
        for message in messages {
            let expected = [to_json(&message), b"\n".into()].concat();
            let mut line = Vec::new();
            write_to(&mut line, message).unwrap();
            assert_eq!(String::from_utf8(line), String::from_utf8(expected));
        }
    }
}
