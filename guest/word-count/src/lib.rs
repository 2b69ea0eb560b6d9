//! Adds the tool `word_count` to Rootbound's. It needs only the WIT, and has no filesystem of its own.

#![cfg_attr(not(target_arch = "wasm32"), allow(dead_code, reason = "only the component exports this"))]
#![allow(unsafe_code, reason = "the generated exports")]

use exports::rootbound::files::tools::{Attachment, Error, Guest, Output, Settings, Tool};
use rootbound::files::{read, tools as inner};
use serde_json::{Value, json};

wit_bindgen::generate!({ path: "../../wit", world: "layer" });

#[cfg(target_arch = "wasm32")]
export!(WordCount);

struct WordCount;

impl Guest for WordCount {
    fn list_tools(settings: Settings) -> Vec<Tool> {
        let schema =
            json!({"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]});
        let own = Tool {
            name: "word_count".into(),
            description: "Count the words in a text file of any size.".into(),
            input_schema: schema.to_string(),
            hints: Vec::new(),
        };
        let convert = |inner::Tool { name, description, input_schema, hints }| Tool {
            name,
            description,
            input_schema,
            hints,
        };
        inner::list_tools(&settings).into_iter().map(convert).chain([own]).collect()
    }

    fn call_tool(settings: Settings, name: String, arguments: String) -> Result<Output, Error> {
        if name != "word_count" {
            let inner::Output { text, attachments, cursor } = inner::call_tool(&settings, &name, &arguments)?;
            let convert = |inner::Attachment { media_type, bytes }| Attachment { media_type, bytes };
            return Ok(Output { text, attachments: attachments.into_iter().map(convert).collect(), cursor });
        }
        let arguments: Value = serde_json::from_str(&arguments).unwrap_or_default();
        let missing =
            || Error { code: "invalid-argument".into(), message: "give `path` as a string.".into() };
        let words = count_words(&settings, arguments["path"].as_str().ok_or_else(missing)?)?.to_string();
        let wants_json = settings.contains(&("json".into(), "true".into()));
        let text = if wants_json { json!({ "content": words }).to_string() } else { words };
        Ok(Output { text, attachments: Vec::new(), cursor: None })
    }
}

fn count_words(settings: &Settings, path: &str) -> Result<u64, Error> {
    let whole = read::TextRange { start_line: None, max_lines: None, tail: None, encoding: None };
    // A word can span two pages, so `in_word` outlives each.
    let (mut words, mut in_word, mut resume) = (0, false, None);
    loop {
        let (text, end) = read::read_text(settings, path, &whole, resume.as_deref())?;
        for character in text.chars() {
            words += u64::from(!in_word && !character.is_whitespace());
            in_word = !character.is_whitespace();
        }
        resume = end.resume;
        if resume.is_none() {
            return Ok(words);
        }
    }
}
