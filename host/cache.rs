//! Compiled code, kept per user so that only the first start compiles. Any trouble with the cache
//! costs time and nothing else.
//!
//! A file is wasmtime's output followed by its CRC-32, named after the component and the engine.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use wasmtime::Engine;
use wasmtime::component::Component;

use crate::component::HOSTED_DIGEST;
use crate::precompiled;
use crate::sys::start;

/// Each upgrade and each `--component` adds a file of several megabytes.
const MAX_FILES: usize = 12;

/// The folders that this user's processes may take compiled code from, the one to use first.
pub fn usual_folders() -> Vec<PathBuf> {
    let in_home = if cfg!(target_os = "macos") { "Library/Caches/rootbound" } else { ".cache/rootbound" };
    let in_xdg = folder_in_variable("XDG_CACHE_HOME").map(|cache| cache.join("rootbound"));
    [folder_in_variable("ROOTBOUND_CACHE_DIR"), in_xdg, std::env::home_dir().map(|home| home.join(in_home))]
        .into_iter()
        .flatten()
        .collect()
}

/// Returns `None` unless the environment variable holds an absolute path.
pub fn folder_in_variable(name: &str) -> Option<PathBuf> {
    let path = PathBuf::from(std::env::var_os(name)?);
    // A desktop client sets variables without a shell.
    match path.strip_prefix("~") {
        Ok(rest) => Some(std::env::home_dir()?.join(rest)),
        Err(_) => path.is_absolute().then_some(path),
    }
}

/// `digest` is the SHA-256 of `wasm`, in hex. `wasm` is called only if there is no compiled code.
pub fn load<'a>(
    engine: &Engine,
    folder: Option<&Path>,
    wasm: impl FnOnce() -> &'a [u8],
    digest: &str,
) -> wasmtime::Result<Component> {
    let mut settings = DefaultHasher::new();
    engine.precompile_compatibility_hash().hash(&mut settings);
    let name = format!("{digest}-{:016x}.cwasm", settings.finish());
    if let Some(Ok(component)) = folder.map(|folder| read(engine, folder, &name)) {
        return Ok(component);
    }
    let precompiled = if digest == HOSTED_DIGEST { precompiled::load(engine) } else { None };
    let is_precompiled = precompiled.is_some();
    let component = precompiled.map_or_else(|| compile(engine, wasm()), Ok)?;
    let stored =
        folder.map(|folder| write(folder, &name, &component).and_then(|()| read(engine, folder, &name)));
    match stored {
        // Mapped from the file, only the code that runs is ever resident.
        Some(Ok(mapped)) => return Ok(mapped),
        Some(Err(error)) if is_precompiled => tracing::debug!(%error, "compiled code cannot be cached"),
        Some(Err(error)) => {
            tracing::warn!(%error, "compiled code cannot be cached, so every start will be slow")
        }
        None => {}
    }
    Ok(component)
}

/// On threads that have ended when this returns, so that the process can still restrict itself whole.
fn compile(engine: &Engine, wasm: &[u8]) -> wasmtime::Result<Component> {
    tracing::debug!("compiling the component");
    rayon::ThreadPoolBuilder::new().build_scoped(rayon::ThreadBuilder::run, |pool| {
        pool.install(|| Component::from_binary(engine, wasm))
    })?
}

fn read(engine: &Engine, folder: &Path, name: &str) -> wasmtime::Result<Component> {
    let opened = start::open_private_folder(folder)?;
    let file = start::open_private_file(&opened, name)?;
    wasmtime::ensure!(is_whole(&file)?, "the file is damaged");
    // wasmtime takes a path. The first leads to the very file that was checked.
    let path = start::path_of(&file).unwrap_or_else(|| folder.join(name));
    // SAFETY: wasmtime runs this file as native code, so it must be wasmtime's own output and must not
    // change while it is mapped. Only this user can write it, no grant reaches its folder, its checksum
    // has just been verified, and `write` replaces files and never changes them in place.
    #[allow(unsafe_code, reason = "the only way to load compiled code")]
    unsafe {
        Component::deserialize_file(engine, path)
    }
}

fn is_whole(file: &File) -> io::Result<bool> {
    // SAFETY: the file must not change while it is mapped. Only this user can write it, no grant reaches
    // its folder, and `write` replaces files and never changes them in place.
    #[allow(unsafe_code, reason = "reading would copy every byte, and add a tenth to each start")]
    let bytes = unsafe { memmap2::Mmap::map(file) }?;
    let Some((code, stored)) = bytes.split_last_chunk() else {
        return Ok(false);
    };
    Ok(crc32fast::hash(code) == u32::from_le_bytes(*stored))
}

fn write(folder: &Path, name: &str, component: &Component) -> wasmtime::Result<()> {
    start::make_private_folders(folder)?;
    start::open_private_folder(folder)?;
    remove_oldest(folder)?;
    let code = component.serialize()?;
    let mut file = tempfile::Builder::new().suffix(".cwasm").tempfile_in(folder)?;
    file.write_all(&code)?;
    file.write_all(&crc32fast::hash(&code).to_le_bytes())?;
    file.persist(folder.join(name))?;
    Ok(())
}

fn remove_oldest(folder: &Path) -> io::Result<()> {
    let ours = folder
        .read_dir()?
        .flatten()
        .filter(|entry| entry.file_name().as_encoded_bytes().ends_with(b".cwasm"));
    let mut files: Vec<_> =
        ours.filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()))).collect();
    files.sort();
    for (_, path) in files.iter().rev().skip(MAX_FILES - 1) {
        // Another process may have got there first.
        let _ = std::fs::remove_file(path);
    }
    Ok(())
}
