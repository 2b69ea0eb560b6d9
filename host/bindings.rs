//! The guest's exports. Each world is looked up by itself, since a component may have only `tools`.

pub mod toolbox {
    wasmtime::component::bindgen!({ path: "wit", world: "toolbox" });
}

pub mod typed {
    wasmtime::component::bindgen!({
        path: "wit",
        world: "typed",
        with: { "rootbound:files/types": super::toolbox::rootbound::files::types },
    });
}

pub mod parted {
    wasmtime::component::bindgen!({
        path: "wit",
        world: "parted",
        with: { "rootbound:files/types": super::toolbox::rootbound::files::types },
    });
}

pub use toolbox::exports::rootbound::files::tools;
pub use toolbox::rootbound::files::types::{Error, Settings};
pub use typed::exports::rootbound::files::{batch, read, write};
