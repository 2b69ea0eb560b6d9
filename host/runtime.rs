//! A loaded component, shared by all sandboxes.

use std::path::PathBuf;
use std::sync::Arc;

use sha2::{Digest, Sha256};
use wasmtime::component::InstancePre;

use crate::bindings::parted::PartedIndices;
use crate::bindings::toolbox::ToolboxIndices;
use crate::bindings::typed::TypedIndices;
use crate::history;
use crate::wall::{self, Permits, Request, State, Wall};
use crate::{Grant, Sandbox, SetupError, Tool, cache, component, engine};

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
    pub toolbox: ToolboxIndices,
    /// Absent if the component exports only `tools`.
    pub typed: Option<TypedIndices>,
    /// Absent if it does not export `parts`.
    pub parts: Option<PartedIndices>,
    pub tools: Vec<Tool>,
    /// The component's file and the caches, which no grant may change.
    pub file: Option<PathBuf>,
    pub caches: Vec<PathBuf>,
    imports: Vec<String>,
}

impl Runtime {
    /// Loads the embedded component. The first time for a user, this compiles it, which takes seconds.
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

        let component = match &self.component {
            None => cache::load(&engine, cache.as_deref(), component::hosted, component::HOSTED_DIGEST),
            Some(path) => {
                let failed =
                    |source| SetupError::Io { action: "read the component", path: path.clone(), source };
                let wasm = std::fs::read(path).map_err(failed)?;
                cache::load(&engine, cache.as_deref(), || &wasm, &format!("{:x}", Sha256::digest(&wasm)))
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
        let toolbox = ToolboxIndices::new(&linked).map_err(unfit)?;
        let mut tools = list_tools(&linked, &toolbox)?;
        let own = history::tools::definitions();
        tools.retain(|tool| own.iter().all(|own| own.name != tool.name));
        tools.extend(own);
        let typed = TypedIndices::new(&linked).ok();
        let parts = PartedIndices::new(&linked).ok();
        let cores = self.cores.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        let wall = Wall::new(linked, self.permits, cores);
        Ok(Runtime(Arc::new(Loaded {
            wall,
            toolbox,
            typed,
            parts,
            tools,
            file: self.component,
            caches,
            imports,
        })))
    }
}

/// This runs with no folders at all, behind a wall of its own, whose thread ends with it.
fn list_tools(linked: &InstancePre<State>, toolbox: &ToolboxIndices) -> Result<Vec<Tool>, SetupError> {
    let wall = Wall::new(linked.clone(), None, 1);
    let outcome = wall.run(&Arc::default(), &Request::default(), |store, instance, _| {
        let toolbox = toolbox.load(&mut *store, instance)?;
        toolbox.rootbound_files_tools().call_list_tools(store, &Vec::new()).map(Ok)
    });
    let listed = outcome.result.map_err(|error| SetupError::Component(error.message().into()))?;
    listed.into_iter().map(Tool::new).collect()
}

impl std::fmt::Debug for Runtime {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Runtime").field("component", &self.0.file).finish_non_exhaustive()
    }
}
