//! Tools and their results, as the guest defines them.

use serde::Deserialize;
use serde_json::Value;

use crate::SetupError;
use crate::bindings::tools;
use crate::component::{CATALOG, Part};
use crate::error::joined;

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
    /// Whether its result shows the files that it opens.
    pub(crate) shows: bool,
    /// Whether helpers can do parts of a call.
    pub(crate) has_parts: bool,
    /// Whether the host serves it, and no component.
    pub(crate) is_of_host: bool,
    /// The embedded part that has it.
    pub(crate) part: Option<Part>,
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
    /// The history's id for the change that the call made.
    pub entry: Option<String>,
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
        let [writes, destructive, idempotent, shows, has_parts] =
            ["writes", "destructive", "idempotent", "shows", "parts"]
                .map(|hint| tool.hints.iter().any(|given| given == hint));
        let tools::Tool { name, description, input_schema, .. } = tool;
        Ok(Self {
            name,
            description,
            input_schema,
            writes,
            destructive,
            idempotent,
            shows,
            has_parts,
            is_of_host: false,
            part: None,
        })
    }

    /// The tools of all embedded parts, as `guest/catalog` has listed them.
    pub(crate) fn embedded() -> Result<Vec<Self>, SetupError> {
        #[derive(Deserialize)]
        struct Listed {
            part: String,
            name: String,
            description: String,
            schema: String,
            hints: Vec<String>,
        }
        let parse = |line| {
            let Listed { part, name, description, schema, hints } =
                serde_json::from_str(line).map_err(|error| SetupError::Component(error.to_string()))?;
            let tool = Self::new(tools::Tool { name, description, input_schema: schema, hints })?;
            Ok(Self { part: Part::named(&part), ..tool })
        };
        CATALOG.lines().map(parse).collect()
    }

    pub(crate) fn of_host(name: &str, description: &str, input_schema: String, writes: bool) -> Self {
        let (name, description) = (name.into(), description.into());
        let (destructive, idempotent, shows, has_parts) = (writes, false, false, false);
        Self {
            name,
            description,
            input_schema,
            writes,
            destructive,
            idempotent,
            shows,
            has_parts,
            is_of_host: true,
            part: None,
        }
    }
}

impl Output {
    pub(crate) fn new(output: tools::Output) -> Self {
        let attachments = output.attachments.into_iter();
        let attachments =
            attachments.map(|file| Attachment { media_type: file.media_type, bytes: file.bytes });
        Self { text: output.text, attachments: attachments.collect(), cursor: output.cursor, entry: None }
    }

    /// Adds a remark of the host's, in the form that the tools give their own.
    pub(crate) fn with_note(mut self, note: Option<String>, as_json: bool) -> Self {
        let Some(note) = note else { return self };
        self.text = match serde_json::from_str(&self.text) {
            Ok(Value::Object(mut object)) if as_json => {
                let own = object.get("note").and_then(Value::as_str).map(String::from);
                object.insert("note".into(), joined(own, Some(note)).into());
                Value::Object(object).to_string()
            }
            // The line with a cursor must stay the last.
            _ if self.cursor.is_some() => format!("[{note}]\n{}", self.text),
            _ => format!("{}\n[{note}]", self.text),
        };
        self
    }

    pub(crate) fn size(&self) -> u64 {
        let attached: usize =
            self.attachments.iter().map(|file| file.media_type.len() + file.bytes.len()).sum();
        (self.text.len() + attached) as u64
    }
}
