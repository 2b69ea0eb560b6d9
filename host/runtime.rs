//! A loaded component, shared by all sandboxes.

use std::path::PathBuf;
use std::sync::Arc;

use wasmtime::component::InstancePre;

use crate::bindings::typed::TypedIndices;
use crate::bindings::{dispatch, parts, tools};
use crate::cache::Cache;
use crate::component::Part;
use crate::history;
use crate::wall::{self, Layers, Permits, Request, State, Wall};
use crate::{Grant, Sandbox, SetupError, Tool, cache, engine};

/// The compiled component. Make one for the process; clones share it.
///
/// Making one leaves no thread running. The first call starts one, which keeps deadlines.
#[derive(Clone)]
pub struct Runtime(pub(crate) Arc<Loaded>);

/// Options for a [`Runtime`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct RuntimeBuilder {
    component: Option<PathBuf>,
    cache: Option<Option<PathBuf>>,
    pub(crate) permits: Option<Permits>,
    pub(crate) cores: Option<usize>,
}

pub(crate) struct Loaded {
    pub wall: Wall,
    pub toolbox: tools::GuestIndices,
    /// Absent if the component exports only `tools`.
    pub typed: Option<TypedIndices>,
    /// Absent if it does not export `parts`.
    pub parts: Option<parts::GuestIndices>,
    /// Absent for another component than the embedded one.
    pub embedded: Option<Embedded>,
    pub tools: Vec<Tool>,
    /// The component's file and the caches, which no grant may change.
    pub file: Option<PathBuf>,
    pub caches: Vec<PathBuf>,
    imports: Vec<String>,
}

/// What reaches the embedded layers, which are not compiled at the start.
pub(crate) struct Embedded {
    pub dispatcher: dispatch::GuestIndices,
    pub layers: Arc<Layers>,
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the binary gives up writing to it"))]
    pub cache: Arc<Cache>,
}

impl Runtime {
    /// Loads the embedded component. The first time for a user, this compiles it, which takes seconds, and so
    /// does the first call that reads a document, draws a page or runs a query.
    pub fn new() -> Result<Self, SetupError> {
        Self::builder().build()
    }

    /// For another component or cache folder.
    pub fn builder() -> RuntimeBuilder {
        RuntimeBuilder::default()
    }

    /// Checks `grant` and opens its folders. This is cheap, and sandboxes share no scope.
    pub fn sandbox(&self, grant: Grant) -> Result<Sandbox, SetupError> {
        Sandbox::new(self.clone(), grant)
    }

    /// Does now what would otherwise add to calls: it tears the last instance down and makes the
    /// next. A server that is about to be idle can call this; nothing needs it.
    pub fn prepare(&self) {
        // Another component could run code of its own as it starts, outside any grant's limits.
        if self.0.file.is_none() {
            self.0.wall.prepare();
        }
    }

    /// The interfaces that the component imports.
    pub fn imports(&self) -> &[String] {
        &self.0.imports
    }
}

impl RuntimeBuilder {
    /// Runs this component, which exports `rootbound:files/tools`, instead of the embedded one.
    pub fn component(self, file: impl Into<PathBuf>) -> Self {
        Self { component: Some(file.into()), ..self }
    }

    /// Keeps compiled code in this folder, or with `None` nowhere.
    pub fn cache(self, folder: Option<PathBuf>) -> Self {
        Self { cache: Some(folder), ..self }
    }

    /// Loads the component and reads its list of tools.
    pub fn build(self) -> Result<Runtime, SetupError> {
        let unfit = |error: wasmtime::Error| SetupError::Component(format!("{error:#}"));
        let engine = engine::new().map_err(unfit)?;
        let mut caches = cache::usual_folders();
        let cache = self.cache.unwrap_or_else(|| caches.first().cloned());
        caches.extend(cache.clone().filter(|cache| !caches.contains(cache)));

        let cache = Arc::new(Cache::new(&engine, cache));
        let component = match &self.component {
            None => cache.load_part(Part::Files),
            Some(path) => {
                let failed =
                    |source| SetupError::Io { action: "read the component", path: path.clone(), source };
                cache.load(&std::fs::read(path).map_err(failed)?)
            }
        }
        .map_err(unfit)?;

        let imports: Vec<_> =
            component.component_type().imports(&engine).map(|(name, _)| name.to_owned()).collect();
        let refused: Vec<_> = imports.iter().filter(|import| !wall::is_allowed(import)).collect();
        if !refused.is_empty() {
            let why = "and a component that holds files gets nothing that could carry them out";
            return Err(SetupError::Component(format!("it imports {refused:?}, {why}")));
        }
        let linked =
            wall::linker(&engine).and_then(|linker| linker.instantiate_pre(&component)).map_err(unfit)?;
        let toolbox = tools::GuestIndices::new(&linked).map_err(unfit)?;
        let (mut tools, embedded) = if self.component.is_some() {
            (list_tools(&linked, &toolbox)?, None)
        } else {
            let (dispatcher, source) = (dispatch::GuestIndices::new(&linked).map_err(unfit)?, cache.clone());
            let layers = Layers::new(move |part| source.load_part(part));
            (Tool::embedded()?, Some(Embedded { dispatcher, layers, cache }))
        };
        let own = history::tools::definitions();
        tools.retain(|tool| own.iter().all(|own| own.name != tool.name));
        tools.extend(own);
        let typed = TypedIndices::new(&linked).ok();
        let parts = parts::GuestIndices::new(&linked).ok();
        let cores = self.cores.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        let wall = Wall::new(linked, self.permits, cores);
        Ok(Runtime(Arc::new(Loaded {
            wall,
            toolbox,
            typed,
            parts,
            embedded,
            tools,
            file: self.component,
            caches,
            imports,
        })))
    }
}

/// This runs with no folders at all, behind a wall of its own, whose thread ends with it.
fn list_tools(linked: &InstancePre<State>, toolbox: &tools::GuestIndices) -> Result<Vec<Tool>, SetupError> {
    let wall = Wall::new(linked.clone(), None, 1);
    let outcome = wall.run(&Arc::default(), &Request::default(), |store, instance, _| {
        let toolbox = toolbox.load(&mut *store, instance)?;
        toolbox.call_list_tools(store, &Vec::new()).map(Ok)
    });
    let listed = outcome.result.map_err(|error| SetupError::Component(error.message().into()))?;
    listed.into_iter().map(Tool::new).collect()
}

impl std::fmt::Debug for Runtime {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Runtime").field("component", &self.0.file).finish_non_exhaustive()
    }
}
