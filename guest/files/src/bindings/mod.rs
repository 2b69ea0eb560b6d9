//! The WIT world. Everything here only converts between its types and the crate's.

#![allow(unsafe_code, reason = "the generated code implements the canonical ABI")]
#![cfg_attr(not(target_arch = "wasm32"), allow(dead_code, reason = "nothing is exported natively"))]

mod batch;
mod parts;
mod read;
mod search;
mod tools;
mod write;

use rootbound_kit::Settings;

use self::exports::rootbound::files::tools::{Error, Settings as Pairs};
use crate::fs::Roots;

wit_bindgen::generate!({ path: "../../wit", world: "files", generate_all });

struct Files;

#[cfg(target_arch = "wasm32")]
export!(Files);

/// Runs one exported function.
fn answer<T>(
    pairs: &Pairs,
    call: impl FnOnce(&Settings, &Roots) -> rootbound_kit::Result<T>,
) -> Result<T, Error> {
    let result = Settings::parse(pairs).and_then(|settings| call(&settings, &Roots::new(&settings)));
    result.map_err(|error| Error { code: error.code.0.into(), message: error.message })
}
