use super::{Error, Files, Pairs, answer};
use crate::tools::{Dispatched, dispatch};
use crate::wit::exports::rootbound::files::dispatch::{Answer, Guest};

impl Guest for Files {
    fn call_tool(settings: Pairs, name: String, arguments: String) -> Result<Answer, Error> {
        Ok(match answer(&settings, |settings, roots| dispatch(roots, settings, &name, &arguments))? {
            Dispatched::Done(output) => Answer::Done(output.into()),
            Dispatched::Needs(tool) => Answer::Needs(tool),
        })
    }
}
