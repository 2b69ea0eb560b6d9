//! Tools and their results, as the guest defines them.

use serde_json::Value;

use crate::SetupError;
use crate::bindings::tools;

/// A tool's definition, to hand to a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tool {
    /// What to call it by.
    pub name: String,
    /// When to use it.
    pub description: String,
    /// A JSON Schema object for its arguments, as text.
    pub input_schema: String,
    /// Whether it gets writable folders.
    pub writes: bool,
    /// Whether it can remove or replace what was there.
    pub destructive: bool,
    /// Whether repeating a call changes nothing more.
    pub idempotent: bool,
    /// Whether helpers can do parts of a call.
    pub(crate) has_parts: bool,
}

/// What a tool answered.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Output {
    /// The text to show the model, with any notice and cursor.
    pub text: String,
    /// Images that go with it.
    pub attachments: Vec<Attachment>,
    /// If the result was cut, the cursor for `fetch_full_result`.
    pub cursor: Option<String>,
}

/// A file in a result.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Attachment {
    /// Such as `image/png`.
    pub media_type: String,
    /// The file's content.
    pub bytes: Vec<u8>,
}

impl Tool {
    pub(crate) fn new(tool: tools::Tool) -> Result<Self, SetupError> {
        let wrong = |why| Err(SetupError::Component(format!("its tool {:?} {why}", tool.name)));
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
        if !(1..=64).contains(&tool.name.len()) || !tool.name.bytes().all(is_plain) {
            return wrong("needs a name of 1 to 64 letters, digits, _ and -");
        }
        if serde_json::from_str::<serde_json::Map<_, _>>(&tool.input_schema).is_err() {
            return wrong("has a schema that is not a JSON object");
        }
        let [writes, destructive, idempotent, has_parts] = ["writes", "destructive", "idempotent", "parts"]
            .map(|hint| tool.hints.iter().any(|given| given == hint));
        let tools::Tool { name, description, input_schema, .. } = tool;
        Ok(Self { name, description, input_schema, writes, destructive, idempotent, has_parts })
    }
}

impl Output {
    pub(crate) fn new(output: tools::Output) -> Self {
        let attachments = output.attachments.into_iter();
        let attachments =
            attachments.map(|file| Attachment { media_type: file.media_type, bytes: file.bytes });
        Self { text: output.text, attachments: attachments.collect(), cursor: output.cursor }
    }

    /// Adds a sentence of the host's to the note of a writing tool's result. `max_chars` cuts the rest instead.
    pub(crate) fn add_note(&mut self, remark: &str, is_json: bool, max_chars: Option<u64>) {
        if is_json && let Ok(Value::Object(mut object)) = serde_json::from_str(&self.text) {
            let own = object.get("note").and_then(Value::as_str);
            object.insert("note".into(), own.map_or(remark.into(), |own| format!("{own} {remark}")).into());
            self.text = Value::Object(object).to_string();
            return;
        }
        let own = self.text.strip_suffix(']').and_then(|text| text.rsplit_once("\n["));
        let (content, note) = match own.filter(|(_, note)| !note.contains('\n')) {
            Some((content, own)) => (content, format!("\n[{own} {remark}]")),
            None => (self.text.as_str(), format!("\n[{remark}]")),
        };
        let cap = max_chars.map_or(usize::MAX, |cap| cap as usize);
        let room = cap.saturating_sub(note.chars().count());
        self.text = content.chars().take(room).chain(note.chars()).take(cap).collect();
    }

    pub(crate) fn size(&self) -> u64 {
        let attached: usize =
            self.attachments.iter().map(|file| file.media_type.len() + file.bytes.len()).sum();
        (self.text.len() + attached) as u64
    }
}
