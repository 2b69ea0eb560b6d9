//! A sandbox's tools and their results, in MCP's shapes.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rootbound::{Attachment, Error, Output, Sandbox, Tool};
use serde_json::{Value, json};

use super::answer::Answer;
use super::message::Id;

pub struct Call {
    pub id: Id,
    /// The caller's sandbox, with pages that fit the client.
    pub sandbox: Sandbox,
    pub tool: String,
    pub arguments: String,
    pub as_json: bool,
    pub is_stateless: bool,
}

impl Call {
    pub fn writes(&self) -> bool {
        self.known_tool().is_some_and(|tool| tool.writes)
    }

    /// Dropping the future stops the call. `finish` lives until the call has really ended, and is given
    /// the tool's name and the outcome as labels for metrics.
    pub async fn run(self, finish: impl FnOnce(&str, &str) + Send + 'static) -> Answer {
        let sandbox = self.sandbox.clone();
        let run = move |sandbox: &Sandbox| {
            let outcome = sandbox.call(&self.tool, &self.arguments);
            let label = outcome.as_ref().map_or_else(|error| error.code().as_str(), |_| "ok");
            finish(self.known_tool().map_or("other", |tool| &tool.name), label);
            self.answer(outcome)
        };
        sandbox.unblock(run).await
    }

    fn known_tool(&self) -> Option<&Tool> {
        let name = self.tool.strip_prefix("fs.").unwrap_or(&self.tool);
        self.sandbox.tools().find(|tool| tool.name == name)
    }

    fn answer(self, outcome: Result<Output, Error>) -> Answer {
        let mut result = json!({"content": [], "isError": outcome.is_err()});
        if let Ok(Output { entry: Some(entry), .. }) = &outcome {
            result["_meta"] = json!({"rootbound/entry": entry});
        }
        let (text, images) = match outcome {
            Ok(output) => (output.text, output.attachments),
            Err(error) => (error_text(&error, self.as_json), Vec::new()),
        };
        let image = |file| json!({"type": "image", "data": base64(file), "mimeType": file.media_type});
        // `json!` would copy the text.
        let text = Value::from_iter([("type", "text".into()), ("text", text)]);
        result["content"] = images.iter().map(image).chain([text]).collect();
        if self.is_stateless {
            result["resultType"] = "complete".into();
        }
        Answer { id: self.id, outcome: Ok(result) }
    }
}

pub fn definitions(sandbox: &Sandbox) -> Vec<Value> {
    let define = |tool: &Tool| {
        let mut hints = json!({"readOnlyHint": !tool.writes});
        // These two mean nothing for a tool that only reads, and definitions cost context.
        if tool.writes {
            hints["destructiveHint"] = tool.destructive.into();
            hints["idempotentHint"] = tool.idempotent.into();
        }
        hints["openWorldHint"] = false.into();
        // The runtime has checked that the schema parses.
        let schema: Value = serde_json::from_str(&tool.input_schema).unwrap_or_default();
        json!({"name": tool.name, "description": tool.description, "inputSchema": schema, "annotations": hints})
    };
    sandbox.tools().map(define).collect()
}

pub fn error_text(error: &Error, as_json: bool) -> String {
    if as_json {
        json!({"error": error.to_string(), "code": error.code().as_str()}).to_string()
    } else {
        error.to_string()
    }
}

pub fn base64(file: &Attachment) -> String {
    STANDARD.encode(&file.bytes)
}
