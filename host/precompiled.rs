//! The embedded component as the packages bring it: compiled already, so that no first start has to.

use miniz_oxide::inflate::decompress_to_vec;
use wasmtime::Engine;
use wasmtime::component::Component;

use crate::component::HOSTED_DIGEST;

/// For recent CPUs, and for every CPU of the target. Each is the digest of the component that it was made
/// from and then the deflated code, or is empty.
static VERSIONS: [&[u8]; 2] = [
    include_bytes!(concat!(env!("OUT_DIR"), "/modern.deflate")),
    include_bytes!(concat!(env!("OUT_DIR"), "/baseline.deflate")),
];

/// Returns `None` if there is no code that suits this CPU and this engine.
pub fn load(engine: &Engine) -> Option<Component> {
    VERSIONS.iter().find_map(|version| {
        let code = decompress_to_vec(version.strip_prefix(HOSTED_DIGEST.as_bytes())?).ok()?;
        // SAFETY: wasmtime runs these bytes as native code. They are its own output, and a part of this
        // program. It checks their version, settings and CPU features itself.
        #[allow(unsafe_code, reason = "the only way to load compiled code")]
        let loaded = unsafe { Component::deserialize(engine, code) };
        loaded.inspect_err(|error| tracing::debug!("precompiled code does not suit: {error:#}")).ok()
    })
}
