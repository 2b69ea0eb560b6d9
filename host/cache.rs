//! Compiled code, kept per user so that only the first start compiles. Any trouble with the cache
//! costs time and nothing else.
//!
//! A file is wasmtime's output followed by its CRC-32, named after the component and the engine.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use sha2::{Digest, Sha256};
use wasmtime::Engine;
use wasmtime::component::Component;
use wasmtime::error::Context;

use crate::component::Part;
use crate::precompiled;
use crate::sys::start;

/// Each upgrade adds a file of several megabytes for each part, and each `--component` adds one.
const MAX_FILES: usize = 20;

/// The folders that this user's processes may take compiled code from, the one to use first.
pub fn usual_folders() -> Vec<PathBuf> {
    let in_xdg = folder_in_variable("XDG_CACHE_HOME").map(|cache| cache.join("rootbound"));
    [folder_in_variable("ROOTBOUND_CACHE_DIR"), in_xdg, start::usual_cache()].into_iter().flatten().collect()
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

/// Where one engine's code is kept, if anywhere.
pub struct Cache {
    engine: Engine,
    folder: Option<PathBuf>,
    /// Tells this engine's files from another's.
    suffix: String,
    filler: OnceLock<Filler>,
}

/// Has another process put the part of this name into the cache.
type Filler = Box<dyn Fn(&str) + Send + Sync>;

impl Cache {
    pub(crate) fn new(engine: &Engine, folder: Option<PathBuf>) -> Self {
        let mut settings = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut settings);
        let suffix = format!("-{:016x}.cwasm", settings.finish());
        Self { engine: engine.clone(), folder, suffix, filler: OnceLock::new() }
    }

    pub(crate) fn load_part(&self, part: Part) -> wasmtime::Result<Component> {
        let filled = || {
            self.filler.get()?(part.name());
            self.read(part.digest())
        };
        if let Some(component) = self.read(part.digest()).or_else(filled) {
            return Ok(component);
        }
        match precompiled::load(&self.engine, part) {
            Some(component) => Ok(self.keep(part.digest(), &component).unwrap_or(component)),
            None => self.compile(part.digest(), part.wasm()),
        }
    }

    pub(crate) fn load(&self, wasm: &[u8]) -> wasmtime::Result<Component> {
        let digest = format!("{:x}", Sha256::digest(wasm));
        self.read(&digest).map_or_else(|| self.compile(&digest, wasm), Ok)
    }

    fn compile(&self, digest: &str, wasm: &[u8]) -> wasmtime::Result<Component> {
        let component = compile(&self.engine, wasm)?;
        Ok(self.keep(digest, &component).unwrap_or_else(|error| {
            if self.folder.is_some() {
                tracing::warn!(%error, "compiled code cannot be cached, so every start will be slow");
            }
            component
        }))
    }

    fn read(&self, digest: &str) -> Option<Component> {
        read(&self.engine, self.folder.as_ref()?, &[digest, &self.suffix].concat()).ok()
    }

    /// Returns the same code mapped from its file, so that only what runs is ever resident.
    fn keep(&self, digest: &str, component: &Component) -> wasmtime::Result<Component> {
        let (folder, name) = (self.folder.as_ref().context("no cache")?, [digest, &self.suffix].concat());
        write(folder, &name, component).and_then(|()| read(&self.engine, folder, &name))
    }
}

#[cfg(feature = "cli")]
#[allow(missing_docs, reason = "only the binary sees it")]
impl Cache {
    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    pub fn has(&self, part: Part) -> bool {
        self.folder
            .as_ref()
            .is_some_and(|folder| folder.join([part.digest(), &self.suffix].concat()).exists())
    }

    pub fn fill_with(&self, filler: impl Fn(&str) + Send + Sync + 'static) {
        let _ = self.filler.set(Box::new(filler));
    }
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
