//! Compiles the embedded component for a target, for the library to embed: `precompile TRIPLE FOLDER`.

use std::path::Path;

use anyhow::{Result, bail};
use miniz_oxide::deflate::compress_to_vec;
use rootbound::internal;
use sha2::{Digest, Sha256};
use wasmtime::Engine;

/// Without a byte shuffle, which the first x86-64 CPUs lack, a search is several times slower.
const MODERN_X86: &str = "x86-64-v3";

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [triple, folder] = &arguments[..] else { bail!("usage: precompile TRIPLE FOLDER") };
    let folder = Path::new(folder);
    let modern = if triple.starts_with("x86_64") { compile(triple, Some(MODERN_X86))? } else { Vec::new() };
    std::fs::write(folder.join("modern.deflate"), modern)?;
    std::fs::write(folder.join("baseline.deflate"), compile(triple, None)?)?;
    Ok(())
}

fn compile(triple: &str, cpu: Option<&str>) -> Result<Vec<u8>> {
    let mut config = internal::code_settings();
    // With a target named, wasmtime takes no feature from this machine's CPU.
    config.target(triple)?;
    if let Some(cpu) = cpu {
        // SAFETY: this engine runs nothing, and one that loads the code checks its CPU for these features.
        unsafe { config.cranelift_flag_enable(cpu) };
    }
    let wasm = internal::hosted_component();
    let code = Engine::new(&config)?.precompile_component(wasm)?;
    let digest = format!("{:x}", Sha256::digest(wasm));
    Ok([digest.into_bytes(), compress_to_vec(&code, 6)].concat())
}
