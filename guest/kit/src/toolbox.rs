//! Runs a layer's tools: finds the tool, checks the call, and words the result within the caps.

use serde_json::{Value, json};

use crate::arguments::suggestion;
use crate::{
    Arguments, Attachment, Call, Code, Definition, Effect, Error, Page, Param, Result, Room, Settings, Tool,
    Type, decode_token, encode_token, excerpt,
};

/// The tool that continues any cut result. Every layer answers it for its own cursors.
pub const FETCH: &str = "fetch_full_result";
const FETCH_PARAMS: &[Param] = &[Param::required("cursor", Type::Text, "")];
const FETCH_DESCRIPTION: &str = "Get the next page of a result that was cut. Use it when a result ends with a \
    cursor and you need the rest; pass the cursor exactly as given.";

pub struct Toolbox<Env: 'static>(pub &'static [Tool<Env>]);

/// A tool's answer as `call-tool` returns it.
#[derive(Debug)]
pub struct Output {
    pub text: String,
    pub attachments: Vec<Attachment>,
    pub cursor: Option<String>,
}

type Cursor = (String, Value, Value);

impl<Env> Toolbox<Env> {
    pub fn definitions(&self, settings: &Settings) -> Vec<Definition> {
        let offered = self.0.iter().filter(|tool| check_offered(settings, tool).is_ok());
        offered.map(|tool| Definition::new(tool.name, tool.description, tool.params, tool.effect)).collect()
    }

    /// The definition of [`FETCH`], which only the innermost layer lists.
    pub fn fetch_definition() -> Definition {
        Definition::new(FETCH, FETCH_DESCRIPTION, FETCH_PARAMS, Effect::Reads)
    }

    /// Whether the call is for one of these tools or their cursors. If not, a layer forwards it.
    pub fn handles(&self, name: &str, arguments: &str) -> bool {
        match plain(name) {
            FETCH => read_cursor(arguments).is_ok_and(|(tool, ..)| self.find(&tool).is_ok()),
            name => self.0.iter().any(|tool| tool.name == name),
        }
    }

    pub fn call(&self, env: &Env, settings: &Settings, name: &str, arguments: &str) -> Result<Output> {
        self.dispatch(env, settings, plain(name), arguments).map_err(|error| within_cap(settings, error))
    }

    fn dispatch(&self, env: &Env, settings: &Settings, name: &str, arguments: &str) -> Result<Output> {
        if name != FETCH {
            let tool = self.find(name)?;
            check_offered(settings, tool)?;
            return run(tool, env, settings, &Arguments::parse(tool.params, arguments)?, None);
        }
        let (name, arguments, position) = read_cursor(arguments)?;
        let tool = self.find(&name).ok().filter(|tool| tool.effect == Effect::Reads);
        let tool = tool.ok_or_else(crate::cursor::damaged)?;
        check_offered(settings, tool)?;
        run(tool, env, settings, &Arguments::check(tool.params, arguments)?, Some(&position))
    }

    fn find(&self, name: &str) -> Result<&Tool<Env>> {
        self.0.iter().find(|tool| tool.name == name).ok_or_else(|| {
            let hint = suggestion(name, self.0.iter().map(|tool| tool.name));
            Error::invalid(format!("there is no tool {}.{hint} Use one of the listed tools.", excerpt(name)))
        })
    }
}

fn plain(name: &str) -> &str {
    name.strip_prefix("fs.").unwrap_or(name)
}

fn read_cursor(arguments: &str) -> Result<Cursor> {
    decode_token(Arguments::parse(FETCH_PARAMS, arguments)?.text("cursor"))
}

fn check_offered<Env>(settings: &Settings, tool: &Tool<Env>) -> Result<()> {
    let name = tool.name;
    if settings.read_only && tool.effect != Effect::Reads {
        return Err(Error::new(
            Code::READ_ONLY,
            format!("{name} changes files and this grant is read-only."),
        ));
    }
    if settings.tools.as_ref().is_some_and(|offered| !offered.iter().any(|other| plain(other) == name)) {
        return Err(Error::invalid(format!("{name} is not offered here. Use one of the listed tools.")));
    }
    Ok(())
}

fn run<Env>(
    tool: &Tool<Env>,
    env: &Env,
    settings: &Settings,
    arguments: &Arguments,
    position: Option<&Value>,
) -> Result<Output> {
    let mut room = Room { bytes: settings.max_bytes, chars: settings.max_chars };
    if tool.effect != Effect::Reads {
        let page = (tool.run)(env, &Call { settings, arguments, room, position })?;
        let mut output = word(settings, page, None);
        if !settings.json {
            shorten(&mut output.text, settings.max_chars);
        }
        return Ok(output);
    }
    // `maxChars` covers the notice, whose length depends on where the page ends. So a page that
    // turns out too long is made again with less room.
    loop {
        let mut page = (tool.run)(env, &Call { settings, arguments, room, position })?;
        let cursor = page.cut.as_ref().map(|cut| encode_token(&(tool.name, &arguments.0, &cut.position)));
        let Some(cap) = settings.max_chars.filter(|_| !settings.json) else {
            return Ok(word(settings, page, cursor));
        };
        let content = page.content.chars().count().min(room.chars.unwrap_or(cap));
        if let Some(note) = page.note.as_mut().filter(|_| cursor.is_some()) {
            // Better a shorter remark than no way to the rest.
            shorten(note, Some(cap / 4));
        }
        let output = word(settings, page, cursor);
        let length = output.text.chars().count();
        if length <= cap {
            return Ok(output);
        }
        let Some(less @ 1..) = content.checked_sub(length - cap) else {
            let message = format!(
                "maxChars ({cap}) leaves no room beside the cursor. Repeat the first call with shorter arguments, or for less."
            );
            return Err(Error::new(Code::TOO_LARGE, message));
        };
        room.chars = Some(less);
    }
}

fn word(settings: &Settings, page: Page, cursor: Option<String>) -> Output {
    let Page { mut content, note, attachments, cut } = page;
    if settings.json {
        // Only a write's report can be longer, since reads keep to their room.
        shorten(&mut content, settings.max_chars);
        let mut object = json!({});
        object["content"] = content.into();
        if let Some(cursor) = &cursor {
            object["truncated"] = true.into();
            object["cursor"] = cursor.as_str().into();
        }
        if let Some(note) = note {
            object["note"] = note.into();
        }
        return Output { text: object.to_string(), attachments, cursor };
    }
    let notice = cut.zip(cursor.as_ref()).map(|(cut, cursor)| {
        format!("Showed {}. For the rest, call {FETCH} with cursor \"{cursor}\"", cut.shown)
    });
    let remarks: Vec<_> = note.into_iter().chain(notice).collect();
    if !remarks.is_empty() {
        // The line break is always added, so that removing it and the last line leaves the content.
        let line_break = if content.is_empty() { "" } else { "\n" };
        content.push_str(&format!("{line_break}[{}]", remarks.join(" ")));
    }
    Output { text: content, attachments, cursor }
}

fn within_cap(settings: &Settings, mut error: Error) -> Error {
    let prefix = error.code.0.len() + ": ".len();
    shorten(&mut error.message, settings.max_chars.map(|cap| cap.saturating_sub(prefix)));
    error
}

/// For text that has no cursor. The ellipsis shows that it was cut.
fn shorten(text: &mut String, cap: Option<usize>) {
    if let Some(cap) = cap.filter(|cap| text.chars().nth(*cap).is_some()) {
        *text = text.chars().take(cap.saturating_sub(1)).chain(['…']).collect();
    }
}
