//! What the server sends: results, errors and lists of them, as JSON.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::REVISIONS;
use super::message::Id;

/// What the answers to batches may add up to, since a batch's are held until the last is ready.
const MAX_HELD: usize = 8 << 20;
/// An answer this short always joins its batch, since it can be the only word of a write that has happened.
const SHORT: usize = 16 << 10;
/// A string is escaped in pieces, so that the client can read the start of a long one meanwhile.
const PIECE: usize = 8 << 10;

pub struct Answer {
    pub id: Id,
    pub outcome: Result<Value, Fault>,
}

/// A JSON-RPC error. A tool's own error is a result instead, which the model gets to read.
pub enum Fault {
    NotJson(serde_json::Error),
    InvalidRequest(String),
    UnknownMethod(String),
    InvalidParams(&'static str),
    MissingMeta,
    Cancelled,
    HeaderMismatch(&'static str),
    UnknownRevision(String),
}

impl Answer {
    pub fn error(id: Id, fault: Fault) -> Self {
        Self { id, outcome: Err(fault) }
    }

    pub fn write(&self, output: &mut impl Write) -> io::Result<()> {
        output.write_all(br#"{"jsonrpc":"2.0","#)?;
        if !self.id.is_null() {
            write!(output, r#""id":{},"#, self.id)?;
        }
        match &self.outcome {
            Ok(result) => output.write_all(br#""result":"#).and_then(|()| write_value(output, result))?,
            Err(fault) => write!(output, r#""error":{}"#, fault.to_json())?,
        }
        output.write_all(b"}")
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.write(&mut bytes).expect("a Vec takes every write");
        bytes
    }

    /// Appends the answer to a batch's `list`, which lacks its `]`. `held` counts the bytes that already wait.
    pub fn add_to_batch(self, list: &mut Vec<u8>, held: usize) {
        let mut bytes = self.to_bytes();
        if held > MAX_HELD && bytes.len() > SHORT {
            let reason = format!(
                "too-large: the answers to this batch are over {MAX_HELD} bytes. Send this request by itself."
            );
            bytes = Self::error(self.id, Fault::InvalidRequest(reason)).to_bytes();
        }
        list.push(if list.is_empty() { b'[' } else { b',' });
        list.append(&mut bytes);
    }
}

impl Fault {
    fn to_json(&self) -> Value {
        let (code, message) = match self {
            Self::NotJson(why) => (-32700, format!("not valid JSON: {why}")),
            Self::InvalidRequest(why) => (-32600, why.clone()),
            Self::UnknownMethod(method) => (-32601, format!("there is no method {method:?} here")),
            Self::InvalidParams(why) => (-32602, (*why).into()),
            Self::MissingMeta => (-32602, "_meta needs MCP's protocolVersion and clientCapabilities".into()),
            Self::Cancelled => (-32603, "the request was cancelled".into()),
            Self::HeaderMismatch(name) => (-32020, format!("send one {name} header that matches the body")),
            Self::UnknownRevision(requested) => {
                let data = json!({"requested": requested, "supported": REVISIONS});
                return json!({"code": -32022, "message": "Unsupported protocol version", "data": data});
            }
        };
        json!({"code": code, "message": message})
    }
}

/// Writes what serde_json would, but escapes with SIMD: a byte at a time is a third of a long read's time.
fn write_value(output: &mut impl Write, value: &Value) -> io::Result<()> {
    match value {
        Value::String(text) => {
            output.write_all(b"\"")?;
            let (mut rest, mut quoted) = (text.as_str(), Vec::new());
            while !rest.is_empty() {
                let (piece, later) = rest.split_at(rest.floor_char_boundary(PIECE));
                quoted.clear();
                json_escape_simd::escape_into(piece, &mut quoted);
                output.write_all(&quoted[1..quoted.len() - 1])?;
                rest = later;
            }
            output.write_all(b"\"")
        }
        Value::Array(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                output.write_all(if index == 0 { b"[" } else { b"," })?;
                write_value(output, item)?;
            }
            output.write_all(b"]")
        }
        Value::Object(members) if !members.is_empty() => {
            for (index, (key, member)) in members.iter().enumerate() {
                write!(output, "{}{}:", if index == 0 { '{' } else { ',' }, json!(key))?;
                write_value(output, member)?;
            }
            output.write_all(b"}")
        }
        other => write!(output, "{other}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_is_just_what_serde_json_would_write() {
        let mut random = fastrand::Rng::with_seed(1);
        let characters: Vec<char> = ('\0'..='\u{80}').chain(['é', '€', '\u{2028}', '🦀']).collect();
        for length in (0..100).chain([PIECE - 1, PIECE, 20 * PIECE]) {
            let text: String = (0..length).map(|_| characters[random.usize(..characters.len())]).collect();
            let result = json!({"content": [{}, {"text": text}, []], "\"": [null, true, 1.5]});
            let expected = json!({"jsonrpc": "2.0", "id": "\"", "result": result}).to_string();
            let answer = Answer { id: "\"".into(), outcome: Ok(result) };
            assert_eq!(String::from_utf8(answer.to_bytes()), Ok(expected));
        }
        let expected = r#"{"jsonrpc":"2.0","error":{"code":-32602,"message":""}}"#;
        assert_eq!(Answer::error(Id::Null, Fault::InvalidParams("")).to_bytes(), expected.as_bytes());
    }
}
