//! The code that is generated for the two interfaces that the host provides beyond WASI.

wasmtime::component::bindgen!({
    path: "wit",
    world: "hosted",
    imports: { default: trappable },
    with: {
        "wasi:clocks": wasmtime_wasi::p2::bindings::sync::clocks,
        "wasi:filesystem": wasmtime_wasi::p2::bindings::sync::filesystem,
        "wasi:io": wasmtime_wasi::p2::bindings::sync::io,
        "rootbound:files/changes.transaction": super::changes::Steps,
        "rootbound:files/folders.listing": crate::wall::sorted::SortedListing,
    },
});

pub use self::rootbound::files::{changes, folders};
