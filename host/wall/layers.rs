//! The embedded layers, each compiled and started only once a call needs it.
//!
//! A layer runs in its call's store, so under the same limits. It gets no WASI: [`linker`] joins it to the
//! exports of other parts, as a composition would, and defines nothing else.

use std::sync::{Arc, Mutex, PoisonError};

use wasmtime::component::{Component, ComponentNamedList, Instance, InstancePre, Lift, Linker, Lower};
use wasmtime::error::Context;
use wasmtime::{Engine, Result, StoreContextMut};

use super::wasi::State;
use crate::bindings::{Error, Settings, batch, pages, read, search, tools};
use crate::component::Part;

type Answer<T> = (std::result::Result<T, Error>,);

pub struct Layers {
    load: Box<dyn Fn(Part) -> Result<Component> + Send + Sync>,
    linked: [Mutex<Option<InstancePre<State>>>; Part::ALL.len()],
}

/// The instances of one call.
pub struct Started {
    layers: Arc<Layers>,
    instances: [Option<Instance>; Part::ALL.len()],
}

/// What to try instead, after a part has been stopped.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Advice(pub &'static str);

impl Layers {
    pub fn new(load: impl Fn(Part) -> Result<Component> + Send + Sync + 'static) -> Arc<Self> {
        Arc::new(Self { load: Box::new(load), linked: Default::default() })
    }

    /// Calls a tool of `layer`. `files` is the store's instance of the files part.
    pub fn call_tool(
        self: &Arc<Self>,
        mut store: StoreContextMut<'_, State>,
        files: Instance,
        layer: Part,
        arguments: (&Settings, &str, &str),
    ) -> super::Answer<tools::Output> {
        let instances = Part::ALL.map(|part| (part == Part::Files).then_some(files));
        store.data_mut().started = Some(Started { layers: self.clone(), instances });
        // Whole documents pass between the parts, and none can be larger than their memory.
        let most = store.data().memory_limit();
        store.set_hostcall_fuel(most.try_into().unwrap_or(usize::MAX));
        call(store, layer, "tools", "call-tool", arguments).map(|(answer,)| answer)
    }

    fn linked(&self, engine: &Engine, part: Part) -> Result<InstancePre<State>> {
        let mut slot = self.linked[part as usize].lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(linked) = &*slot {
            return Ok(linked.clone());
        }
        Ok(slot.insert(linker(engine)?.instantiate_pre(&(self.load)(part)?)?).clone())
    }
}

/// All that a layer can import.
fn linker(engine: &Engine) -> Result<Linker<State>> {
    type Path = (Settings, String);
    type Search = (Settings, String, String, Vec<search::Document>, u32);
    let mut linker = Linker::new(engine);
    macro_rules! join {
        ($part:ident $interface:literal { $($name:literal: $arguments:ty => $results:ty,)* }) => {
            let mut functions = linker.instance(&full_name($interface))?;
            $(functions.func_wrap($name, |store, arguments: $arguments| {
                call::<_, $results>(store, Part::$part, $interface, $name, arguments)
            })?;)*
        };
    }
    join!(Files "read" {
        "roots": (Settings,) => (Vec<read::Root>,),
        "locate": Path => Answer<read::Location>,
        "stat": Path => Answer<read::Metadata>,
        "inspect": Path => Answer<read::Details>,
        "list-dir": (Settings, String, u32, bool, Option<String>) => Answer<(Vec<read::Entry>, read::PageEnd)>,
        "glob": (Settings, String, String, bool, Option<String>) => Answer<(Vec<String>, read::PageEnd)>,
        "read-packed": (Settings, String, u64, u64) => Answer<read::PackedChunk>,
    });
    join!(Files "batch" {
        "write-files": (Settings, Vec<batch::NewFile>, bool) => Answer<Option<String>>,
    });
    join!(Files "search" {
        "grep": Search => Answer<search::Progress>,
    });
    join!(Files "tools" {
        "list-tools": (Settings,) => (Vec<tools::Tool>,),
        "call-tool": (Settings, String, String) => Answer<tools::Output>,
    });
    join!(Renderer "pages" {
        "render": (Vec<u8>, Vec<u32>, u32) => (Vec<Option<pages::Image>>,),
    });
    Ok(linker)
}

fn call<Arguments: ComponentNamedList + Lower, Results: ComponentNamedList + Lift>(
    mut store: StoreContextMut<'_, State>,
    part: Part,
    interface: &str,
    name: &str,
    arguments: Arguments,
) -> Result<Results> {
    let instance = instance_of(&mut store, part)?;
    let interface = instance.get_export_index(&mut store, None, &full_name(interface));
    let function =
        instance.get_export_index(&mut store, interface.as_ref(), name).context("no such export")?;
    let results = instance.get_typed_func(&mut store, function)?.call(&mut store, arguments);
    results.map_err(|trap| match part.advice() {
        Some(advice) => trap.context(Advice(advice)),
        None => trap,
    })
}

fn instance_of(store: &mut StoreContextMut<'_, State>, part: Part) -> Result<Instance> {
    let started = store.data().started.as_ref().context("no layer was called")?;
    if let Some(instance) = started.instances[part as usize] {
        return Ok(instance);
    }
    // Compiling a part, once for each user, is not the call's own work.
    let linked = store.data().stop().pause_during(|| started.layers.linked(store.engine(), part))?;
    let instance = linked.instantiate(&mut *store)?;
    store.data_mut().started.iter_mut().for_each(|started| started.instances[part as usize] = Some(instance));
    Ok(instance)
}

fn full_name(interface: &str) -> String {
    format!("rootbound:files/{interface}@0.1.0")
}
