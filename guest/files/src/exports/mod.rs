//! The component's exports. Everything here only converts between the WIT's types and the crate's.

#![allow(unsafe_code, reason = "the generated code implements the canonical ABI")]
#![cfg_attr(not(target_arch = "wasm32"), allow(dead_code, reason = "nothing is exported natively"))]

mod batch;
mod dispatch;
mod parts;
mod read;
mod search;
mod tools;
mod write;

use rootbound_kit::Settings;

use crate::fs::Roots;
use crate::wit::exports::rootbound::files::tools::{Error, Settings as Pairs};

struct Files;

#[cfg(target_arch = "wasm32")]
crate::wit::export!(Files);

/// Runs one exported function.
fn answer<T>(
    pairs: &Pairs,
    call: impl FnOnce(&Settings, &Roots) -> rootbound_kit::Result<T>,
) -> Result<T, Error> {
    let result = Settings::parse(pairs).and_then(|settings| call(&settings, &Roots::new(&settings)));
    result.map_err(|error| Error { code: error.code.0.into(), message: error.message })
}
