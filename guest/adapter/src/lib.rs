//! `changes` and `folders` over `wasi:filesystem`, so that the tools run in any WASI host.

#![cfg_attr(not(target_arch = "wasm32"), allow(dead_code, reason = "only the component exports this"))]
#![allow(unsafe_code, reason = "the generated exports")]

mod commit;
mod listing;
mod path;
mod transaction;

wit_bindgen::generate!({ path: "../../wit", world: "adapter", generate_all });

#[cfg(target_arch = "wasm32")]
export!(Adapter);

struct Adapter;

impl exports::rootbound::files::changes::Guest for Adapter {
    type Transaction = transaction::Transaction;
}

impl exports::rootbound::files::folders::Guest for Adapter {
    type Listing = listing::Listing;
}
