//! Runs a layer's tools: finds the tool, checks the call, and words the result within the caps.

use serde_json::Value;

use crate::arguments::{Arguments, suggestion};
use crate::output::{self, Output};
use crate::{
    Call, Code, Definition, Effect, Error, FETCH, Record, Result, Settings, Tool, decode_token, encode_token,
    excerpt,
};

const FETCH_DESCRIPTION: &str = "Get the next page of a result that was cut. Use it when a result ends with a \
    cursor and you need the rest; pass the cursor exactly as given.";

pub struct Toolbox<Env: 'static>(pub &'static [Tool<Env>]);

crate::arguments! {
    struct Fetch<'a> {
        cursor: &'a str,
    }
}

/// A tool's name, its arguments, and a position.
type Cursor = (String, Value, Value);

impl<Env> Toolbox<Env> {
    pub fn definitions(&self, settings: &Settings) -> Vec<Definition> {
        let offered = self.0.iter().filter(|tool| check_offered(settings, tool).is_ok());
        offered.map(|tool| Definition::new(tool.name, tool.description, tool.params, tool.effect)).collect()
    }

    /// The definition of [`FETCH`], which only the innermost layer lists.
    pub fn fetch_definition() -> Definition {
        Definition::new(FETCH, FETCH_DESCRIPTION, Fetch::PARAMS, Effect::Reads)
    }

    /// Whether the call is for one of these tools or their cursors. If not, a layer forwards it.
    pub fn handles(&self, name: &str, arguments: &str) -> bool {
        tool_called(name, arguments).is_some_and(|name| self.0.iter().any(|tool| tool.name == name))
    }

    pub fn call(&self, env: &Env, settings: &Settings, name: &str, arguments: &str) -> Result<Output> {
        self.dispatch(env, settings, name, arguments).map_err(|error| self.for_the_agent(settings, error))
    }

    /// Fits an error to the tools that the agent has, and to its caps.
    pub fn for_the_agent(&self, settings: &Settings, mut error: Error) -> Error {
        self.correct_advice(settings, &mut error.message);
        output::within_caps(settings, error)
    }

    /// Says so if the message sends the agent to a tool that it does not have.
    fn correct_advice(&self, settings: &Settings, message: &mut String) {
        let first_line = message.lines().next().unwrap_or_default();
        let words: Vec<_> = first_line.split(' ').map(|word| word.trim_end_matches(['.', ','])).collect();
        let advised = words.windows(2).filter(|pair| matches!(pair[0], "Use" | "use" | "or" | "with"));
        let is_tool = |word: &&str| {
            ["read_document", "edit_document", "write_report", "unpack", "query", "write_table"]
                .contains(word)
                || self.0.iter().any(|tool| tool.name == *word)
        };
        let missing: Vec<_> =
            advised.map(|pair| pair[1]).filter(is_tool).filter(|name| !is_named(settings, name)).collect();
        if !missing.is_empty() {
            let remark = format!(" This grant does not offer {}.", missing.join(" or "));
            message.insert_str(first_line.len(), &remark);
        }
    }

    /// Like [`Self::call`], but an error has yet to go through [`Self::for_the_agent`].
    pub fn dispatch(&self, env: &Env, settings: &Settings, name: &str, arguments: &str) -> Result<Output> {
        self.with_call(settings, name, arguments, |tool, call| tool.answer(env, call))
    }

    /// Checks a call, and gives it to `then` with the tool that it is for, or whose result it continues.
    pub fn with_call<T>(
        &self,
        settings: &Settings,
        name: &str,
        arguments: &str,
        then: impl FnOnce(&Tool<Env>, Call<'_>) -> Result<T>,
    ) -> Result<T> {
        let name = plain(name);
        let room = output::first_room(settings);
        if name != FETCH {
            let tool = self.find(name)?;
            check_offered(settings, tool)?;
            let arguments = &Arguments::parse(tool.params, arguments)?;
            return then(tool, Call { settings, arguments, room, position: None });
        }
        let (name, arguments, position) = read_cursor(arguments)?;
        let tool = self.find(&name).ok().filter(|tool| !tool.effect.writes());
        let tool = tool.ok_or_else(crate::cursor::damaged)?;
        check_offered(settings, tool)?;
        let arguments = &Arguments::check(tool.params, arguments)?;
        then(tool, Call { settings, arguments, room, position: Some(&position) })
    }

    fn find(&self, name: &str) -> Result<&Tool<Env>> {
        self.0.iter().find(|tool| tool.name == name).ok_or_else(|| {
            let hint = suggestion(name, self.0.iter().map(|tool| tool.name));
            Error::invalid(format!("there is no tool {}.{hint} Use one of the listed tools.", excerpt(name)))
        })
    }
}

/// The tool that a call is for, or whose result it continues. A damaged cursor has none.
pub fn tool_called(name: &str, arguments: &str) -> Option<String> {
    match plain(name) {
        FETCH => read_cursor(arguments).ok().map(|(tool, ..)| tool),
        name => Some(name.into()),
    }
}

fn plain(name: &str) -> &str {
    name.strip_prefix("fs.").unwrap_or(name)
}

fn read_cursor(arguments: &str) -> Result<Cursor> {
    let arguments = Arguments::parse(Fetch::PARAMS, arguments)?;
    decode_token(Fetch::from_checked(&arguments.checked).cursor)
}

fn is_named(settings: &Settings, name: &str) -> bool {
    settings.tools.as_ref().is_none_or(|offered| offered.iter().any(|other| plain(other) == name))
}

fn check_offered<Env>(settings: &Settings, tool: &Tool<Env>) -> Result<()> {
    let name = tool.name;
    if settings.read_only && tool.effect.writes() {
        return Err(Error::new(
            Code::READ_ONLY,
            format!("{name} changes files and this grant is read-only."),
        ));
    }
    if !is_named(settings, name) {
        return Err(Error::invalid(format!("{name} is not offered here. Use one of the listed tools.")));
    }
    Ok(())
}

impl<Env> Tool<Env> {
    /// Runs the tool, and again with less room until its result is within the caps.
    pub fn answer(&self, env: &Env, mut call: Call<'_>) -> Result<Output> {
        loop {
            let page = (self.run)(env, &call)?;
            if self.effect.writes() {
                return Ok(output::of_write(call.settings, page));
            }
            let cursor = page
                .cut
                .as_ref()
                .map(|cut| encode_token(&(self.name, &call.arguments.checked, &cut.position)));
            if let Some(output) = output::of_read(call.settings, page, cursor, &mut call.room)? {
                return Ok(output);
            }
        }
    }
}
