//! One call of a tool, as the component's exports take it.

use std::time::UNIX_EPOCH;

use wasmtime::component::Instance;
use wasmtime::{AsContextMut, Store};

use crate::bindings::{Settings, dispatch, tools};
use crate::runtime::Loaded;
use crate::wall::{Answer, Helpers, Part, State};

#[derive(Clone, Copy)]
pub struct ToolCall<'a> {
    pub loaded: &'a Loaded,
    pub settings: &'a Settings,
    pub name: &'a str,
    pub arguments: &'a str,
}

impl ToolCall<'_> {
    pub fn whole(self, store: &mut Store<State>, instance: &Instance) -> Answer<tools::Output> {
        let Self { loaded, settings, name, arguments } = self;
        let Some(embedded) = &loaded.embedded else { return self.without_layers(store, instance) };
        let files = embedded.dispatcher.load(&mut *store, instance)?;
        let needed = match files.call_call_tool(&mut *store, settings, name, arguments)? {
            Ok(dispatch::Answer::Needs(tool)) => tool,
            Ok(dispatch::Answer::Done(output)) => return Ok(Ok(output)),
            Err(error) => return Ok(Err(error)),
        };
        match loaded.tools.iter().find(|tool| tool.name == needed).and_then(|tool| tool.part) {
            Some(layer) => {
                // No part has a clock, and SQL has a word for the present.
                let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
                let settings = [&settings[..], &[("now".into(), now.to_string())]].concat();
                embedded.layers.call_tool(
                    store.as_context_mut(),
                    *instance,
                    layer,
                    (&settings, name, arguments),
                )
            }
            // A cursor can name any tool.
            None => self.without_layers(store, instance),
        }
    }

    fn without_layers(self, store: &mut Store<State>, instance: &Instance) -> Answer<tools::Output> {
        let toolbox = self.loaded.toolbox.load(&mut *store, instance)?;
        toolbox.call_call_tool(store, self.settings, self.name, self.arguments)
    }

    /// The answer comes from the same ordinary call, so every layer of the component has its say.
    pub fn in_parts(
        self,
        store: &mut Store<State>,
        instance: &Instance,
        helpers: &Helpers<'_>,
    ) -> Answer<tools::Output> {
        let Some(parts) = &self.loaded.parts else { return self.whole(store, instance) };
        let work = |store: &mut Store<State>, instance: &Instance, task: &str, pieces: u32| {
            let parts = parts.load(&mut *store, instance)?;
            let part = parts.call_work(store, self.settings, self.name, self.arguments, task, pieces)?;
            Ok(part.map(|part| Part { result: part.result, fill: part.fill, rest: part.rest }))
        };
        helpers.share(store, instance, work, |store, instance, results| {
            let mut settings = self.settings.clone();
            settings.extend(results.into_iter().map(|result| ("part".into(), result)));
            ToolCall { settings: &settings, ..self }.whole(store, instance)
        })
    }
}
