use rootbound_kit::Settings;

use super::{Error, Files, Pairs, answer};
use crate::tools::{TOOLBOX, definitions};
use crate::wit::exports::rootbound::files::tools::{Attachment, Guest, Output, Tool};

impl Guest for Files {
    fn list_tools(settings: Pairs) -> Vec<Tool> {
        // A wrong setting is reported by the first call.
        let settings = Settings::parse(&settings).unwrap_or_default();
        let tool = |tool: rootbound_kit::Definition| Tool {
            name: tool.name,
            description: tool.description,
            input_schema: tool.input_schema,
            hints: tool.hints,
        };
        definitions(&settings).into_iter().map(tool).collect()
    }

    fn call_tool(settings: Pairs, name: String, arguments: String) -> Result<Output, Error> {
        let output = answer(&settings, |settings, roots| TOOLBOX.call(roots, settings, &name, &arguments))?;
        Ok(output.into())
    }
}

impl From<rootbound_kit::Output> for Output {
    fn from(output: rootbound_kit::Output) -> Self {
        let attachments = output.attachments.into_iter();
        let attachments =
            attachments.map(|file| Attachment { media_type: file.media_type, bytes: file.bytes });
        Self { text: output.text, attachments: attachments.collect(), cursor: output.cursor }
    }
}
