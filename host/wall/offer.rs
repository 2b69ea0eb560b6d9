//! Which tools a grant offers, and what a call of each may do.

use crate::error::{Code, Error, SetupError};
use crate::tool::Tool;

/// The tool that continues a cut result. It is offered whatever else is.
const FETCH: &str = "fetch_full_result";

#[derive(Clone, Copy)]
pub struct Offer<'a> {
    /// All that the component has.
    pub tools: &'a [Tool],
    /// Those that the grant names, if it does.
    pub named: Option<&'a [String]>,
    pub is_read_only: bool,
    /// Whether there is a history and a session, which the host's own tools need.
    pub has_own_history: bool,
}

impl<'a> Offer<'a> {
    pub fn require_known_names(self) -> Result<(), SetupError> {
        let is_known = |name: &&String| self.tools.iter().any(|tool| tool.name == plain_name(name));
        match self.named.into_iter().flatten().find(|name| !is_known(name)) {
            Some(unknown) => Err(SetupError::Grant(format!(
                "there is no tool {unknown:?}. The tools are {}",
                names(self.tools.iter())
            ))),
            None => Ok(()),
        }
    }

    pub fn offered(self) -> impl Iterator<Item = &'a Tool> {
        self.tools.iter().filter(move |tool| self.is_named(tool) && !(tool.writes && self.is_read_only))
    }

    /// Only a tool that declares that it writes gets the write lock, and with it writable preopens.
    pub fn admit(self, name: &str) -> Result<&'a Tool, Error> {
        let tool = self.tools.iter().find(|tool| tool.name == name);
        if tool.is_some_and(|tool| tool.writes && self.is_read_only) {
            return Err(Error::new(
                Code::ReadOnly,
                format!("{name} changes files, and this grant is read-only."),
            ));
        }
        tool.filter(|tool| self.is_named(tool)).ok_or_else(|| {
            let (name, offered) = (&name[..name.floor_char_boundary(64)], names(self.offered()));
            Error::new(
                Code::InvalidArgument,
                format!("there is no tool {name:?} here. Use one of {offered}."),
            )
        })
    }

    fn is_named(self, tool: &Tool) -> bool {
        if tool.is_of_host && (!self.has_own_history || self.is_read_only) {
            return false;
        }
        tool.name == FETCH
            || self.named.is_none_or(|named| named.iter().any(|name| plain_name(name) == tool.name))
    }
}

/// The Render harness calls its tools `fs.NAME`.
pub fn plain_name(name: &str) -> &str {
    name.strip_prefix("fs.").unwrap_or(name)
}

fn names<'a>(tools: impl Iterator<Item = &'a Tool>) -> String {
    tools.map(|tool| tool.name.as_str()).collect::<Vec<_>>().join(", ")
}
