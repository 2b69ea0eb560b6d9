//! From a client's bytes to JSON-RPC requests, within bounds. A call's arguments stay text, for the
//! sandbox to parse.

use std::ops::Range;

use serde::Deserialize;
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::answer::{Answer, Fault};

/// Room for the JSON-RPC around a call's arguments.
pub const ENVELOPE: u64 = 64 << 10;
/// Parsed, the two bytes of `0,` take hundreds, so a limit on bytes does not bound memory.
const MAX_VALUES: usize = 100_000;
const MAX_BATCH: usize = 1000;
/// These two are for what a message holds besides a call's arguments.
const MAX_ENVELOPE_BYTES: usize = 256 << 10;
const MAX_ENVELOPE_VALUES: usize = 1000;

/// A string or a whole number, or null where a message has no id.
pub type Id = Value;
/// An invalid message is its own answer.
pub type Message = Result<Request, Answer>;

pub struct Received {
    pub messages: Vec<Message>,
    pub is_batch: bool,
}

/// All that the server keeps of a request or a notification. A value of the wrong type counts as missing.
pub struct Request {
    pub id: Id,
    pub method: String,
    pub tool: Option<String>,
    pub arguments: String,
    pub cancels: Option<Id>,
    pub is_handshake: bool,
    /// The handshake has these three in its `params`, and any other request in its `_meta`.
    pub revision: Option<String>,
    pub client: Option<String>,
    pub has_capabilities: bool,
    /// The packages ask for JSON, since in plain text a file's last line can pass for a note or a cursor.
    pub wants_json: bool,
    /// The packages mark a program's own reads and writes, which need no model's pages and hold no slips.
    pub is_typed: bool,
}

pub struct TooLarge {
    pub id: Id,
    pub reason: String,
}

/// Finds the arguments. serde refuses each of these fields if it comes twice, since a gateway might
/// have judged the call by the other one.
#[derive(Deserialize)]
struct Outline<'a> {
    #[serde(rename = "id")]
    _id: Option<IgnoredAny>,
    #[serde(rename = "method")]
    _method: Option<IgnoredAny>,
    #[serde(borrow)]
    params: Option<OutlineOfParams<'a>>,
}

#[derive(Deserialize)]
struct OutlineOfParams<'a> {
    #[serde(rename = "name")]
    _name: Option<IgnoredAny>,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
}

pub fn parse(json: Vec<u8>) -> Result<Received, TooLarge> {
    if json.len() > MAX_VALUES && count_values(&json) > MAX_VALUES {
        let reason = format!("The message holds over {MAX_VALUES} JSON values.");
        return Err(TooLarge { id: id_of(&json), reason });
    }
    // An empty or broken list is one invalid message.
    let items: Vec<&RawValue> = serde_json::from_slice(&json).unwrap_or_default();
    if items.is_empty() {
        return Ok(Received { messages: Vec::from_iter(parse_one(json)?), is_batch: false });
    }
    if items.len() > MAX_BATCH {
        return Err(TooLarge { id: Id::Null, reason: format!("The batch holds over {MAX_BATCH} messages.") });
    }
    let messages = items.iter().filter_map(|item| parse_one(item.get().into()).transpose());
    Ok(Received { messages: messages.collect::<Result<_, _>>()?, is_batch: true })
}

/// Drops a response: the server asks nothing, so one can only be a stray.
fn parse_one(mut json: Vec<u8>) -> Result<Option<Message>, TooLarge> {
    let refuse = |fault| Ok(Some(Err(Answer::error(id_of(&json), fault))));
    let invalid = || refuse(Fault::InvalidRequest("not a JSON-RPC 2.0 request of MCP".into()));
    let Ok(outline) = serde_json::from_slice::<Outline<'_>>(&json) else {
        let broken = serde_json::from_slice::<&RawValue>(&json).err();
        return broken.map_or_else(invalid, |error| refuse(Fault::NotJson(error)));
    };
    let place = outline.params.and_then(|params| Some(place_in(&json, params.arguments?.get())));
    let parts = match &place {
        Some(place) => [json[..place.start].trim_ascii(), b"null", json[place.end..].trim_ascii()],
        None => [json.trim_ascii(), b"", b""],
    };
    if parts.iter().map(|part| part.len()).sum::<usize>() > MAX_ENVELOPE_BYTES
        || parts.into_iter().map(count_values).sum::<usize>() > MAX_ENVELOPE_VALUES
    {
        let most = format!("{MAX_ENVELOPE_BYTES} bytes or {MAX_ENVELOPE_VALUES} JSON values");
        let reason = format!("Besides a call's arguments, the message holds over {most}.");
        return Err(TooLarge { id: id_of(&json), reason });
    }
    let envelope: Value = match serde_json::from_slice(&parts.concat()) {
        Ok(envelope) => envelope,
        Err(error) => return refuse(Fault::NotJson(error)),
    };
    if envelope.get("method").is_none() && envelope.get("result").or(envelope.get("error")).is_some() {
        return Ok(None);
    }
    let Some(mut request) = read_request(&envelope) else { return invalid() };
    if let Some(place) = place {
        // The arguments keep the buffer that they came in.
        json.truncate(place.end);
        json.drain(..place.start);
        json.shrink_to_fit();
        request.arguments = String::from_utf8(json).unwrap_or_default();
    }
    Ok(Some(Ok(request)))
}

fn read_request(envelope: &Value) -> Option<Request> {
    let (id, method, params) = (&envelope["id"], envelope["method"].as_str()?, &envelope["params"]);
    let (meta, text) = (&params["_meta"], |value: &Value| value.as_str().map(String::from));
    // The stateless revision has no `initialize`, so one that names a revision only in `_meta` is no handshake.
    let is_handshake = method == "initialize" && params.get("protocolVersion").is_some();
    let about_client = |in_handshake: &str, in_meta: &str| {
        if is_handshake { &params[in_handshake] } else { &meta[format!("io.modelcontextprotocol/{in_meta}")] }
    };
    let is_cancellation = id.is_null() && method == "notifications/cancelled";
    let is_valid = envelope["jsonrpc"] == "2.0"
        && envelope.get("id").is_none_or(is_id)
        && [params, meta].iter().all(|part| part.is_null() || part.is_object());
    is_valid.then(|| Request {
        id: id.clone(),
        method: method.into(),
        tool: text(&params["name"]).filter(|_| method == "tools/call"),
        arguments: "{}".into(),
        cancels: params.get("requestId").filter(|id| is_cancellation && is_id(id)).cloned(),
        is_handshake,
        revision: text(about_client("protocolVersion", "protocolVersion")),
        client: text(&about_client("clientInfo", "clientInfo")["name"]),
        has_capabilities: about_client("capabilities", "clientCapabilities").is_object(),
        wants_json: meta["rootbound/json"] == true,
        is_typed: meta["rootbound/typed"] == true,
    })
}

fn is_id(id: &Value) -> bool {
    id.is_string() || id.is_i64()
}

/// `part` is borrowed from `whole`.
fn place_in(whole: &[u8], part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

/// Each value in a list or object follows a bracket or a comma that is not in a string.
fn count_values(json: &[u8]) -> usize {
    let (mut count, mut in_string, mut bytes) = (0, false, json.iter());
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => in_string = !in_string,
            b'[' | b'{' | b',' if !in_string => count += 1,
            _ => {}
        }
    }
    count
}

/// The id of a message that may be broken or cut off after it.
pub fn id_of(json: &[u8]) -> Id {
    struct Finder<'a>(&'a mut Id);

    impl<'de> Visitor<'de> for Finder<'_> {
        type Value = ();

        fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            formatter.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
            while entries.next_key::<String>()?.is_some_and(|key| key != "id") {
                entries.next_value::<IgnoredAny>()?;
            }
            // Parsed as any value, an id could be a list of millions.
            let id = entries.next_value::<&RawValue>()?.get();
            let number = id.parse::<i64>().map(Id::from);
            *self.0 = number.or_else(|_| serde_json::from_str(id).map(Id::String)).unwrap_or_default();
            Ok(())
        }
    }

    let mut id = Id::Null;
    let _ = serde_json::Deserializer::from_slice(json).deserialize_map(Finder(&mut id));
    id
}
