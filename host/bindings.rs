//! The guest's exports. Each is looked up by itself, since a component may have only `tools`.

mod called {
    wasmtime::component::bindgen!({ path: "wit", world: "called" });
}

pub mod typed {
    wasmtime::component::bindgen!({
        path: "wit",
        world: "typed",
        with: { "rootbound:files/types": super::called::rootbound::files::types },
    });
}

pub use called::exports::rootbound::files::{dispatch, pages, parts, search, tools};
pub use called::rootbound::files::types::{Error, Settings};
pub use typed::exports::rootbound::files::{batch, read, write};
