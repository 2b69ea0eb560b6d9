//! The embedded parts as the packages bring them: compiled already, so that no first call has to.

use miniz_oxide::inflate::decompress_to_vec;
use wasmtime::Engine;
use wasmtime::component::Component;

use crate::component::Part;

/// Entries of a part's digest, the length of its deflated code, and that code. Those for recent CPUs come
/// first. Outside the packages there are none.
static ENTRIES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/precompiled"));

/// Returns `None` if there is no code that suits this CPU and this engine.
pub fn load(engine: &Engine, part: Part) -> Option<Component> {
    let mut rest = ENTRIES;
    let entries = std::iter::from_fn(|| {
        let digest = rest.split_off(..part.digest().len())?;
        let length = u32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?);
        Some((digest, rest.split_off(..length as usize)?))
    });
    entries.filter(|(digest, _)| *digest == part.digest().as_bytes()).find_map(|(_, deflated)| {
        let code = decompress_to_vec(deflated).ok()?;
        // SAFETY: wasmtime runs these bytes as native code. They are its own output, and a part of this
        // program. It checks their version, settings and CPU features itself.
        #[allow(unsafe_code, reason = "the only way to load compiled code")]
        let loaded = unsafe { Component::deserialize(engine, code) };
        loaded.inspect_err(|error| tracing::debug!("precompiled code does not suit: {error:#}")).ok()
    })
}
