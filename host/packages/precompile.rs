//! Compiles the embedded parts for a target, as `host/precompiled.rs` reads them: `precompile TRIPLE FILE`.

use anyhow::{Result, bail};
use miniz_oxide::deflate::compress_to_vec;
use rootbound::internal;
use wasmtime::Engine;

/// Without a byte shuffle, which the first x86-64 CPUs lack, a search is several times slower.
const MODERN_X86: &str = "x86-64-v3";

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [triple, file] = &arguments[..] else { bail!("usage: precompile TRIPLE FILE") };
    let modern = if triple.starts_with("x86_64") { compile(triple, Some(MODERN_X86))? } else { Vec::new() };
    Ok(std::fs::write(file, [modern, compile(triple, None)?].concat())?)
}

fn compile(triple: &str, cpu: Option<&str>) -> Result<Vec<u8>> {
    let mut config = internal::code_settings();
    // With a target named, wasmtime takes no feature from this machine's CPU.
    config.target(triple)?.native_unwind_info(triple.contains("windows"));
    if let Some(cpu) = cpu {
        // SAFETY: this engine runs nothing, and one that loads the code checks its CPU for these features.
        unsafe { config.cranelift_flag_enable(cpu) };
    }
    let (engine, mut entries) = (Engine::new(&config)?, Vec::new());
    for part in internal::Part::ALL {
        let code = compress_to_vec(&engine.precompile_component(part.wasm())?, 6);
        entries.extend([part.digest().as_bytes(), &u32::try_from(code.len())?.to_le_bytes(), &code].concat());
    }
    Ok(entries)
}
