//! The calls that go to wasmtime-wasi, which confines paths and enforces read-only preopens.

use std::pin::pin;

use wasmtime::component::{Resource, ResourceTable};
use wasmtime_wasi::filesystem::{Descriptor, Dir, WasiFilesystemCtx, WasiFilesystemCtxView};
use wasmtime_wasi::p2::FsResult;
use wasmtime_wasi::p2::bindings::filesystem::types::{DescriptorFlags, HostDescriptor, OpenFlags, PathFlags};
use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;
use wasmtime_wasi::runtime::poll_noop;

use super::refusal::{Fault, Result};

/// Opens the folder at `path`, which ends in a slash, and fails if it is not beneath `base`.
/// This is the only place where a guest's path of several names reaches the system.
pub fn open_beneath(base: &Dir, path: &str) -> Result<Dir> {
    // With the final `.`, a pipe on the way is "not a folder" and is never opened, which could block.
    let path = format!("{path}.");
    let opened = on([base], async |wasi, [base]| {
        let opened =
            wasi.open_at(base, PathFlags::SYMLINK_FOLLOW, path, OpenFlags::DIRECTORY, DescriptorFlags::READ);
        let opened = opened.await?;
        Ok(wasi.table.delete(opened)?)
    })?;
    let Descriptor::Dir(opened) = opened else { return Err(ErrorCode::NotDirectory.into()) };
    // Cloning `base` keeps its mode, and its permission to block this thread.
    let mut folder = base.clone();
    folder.dir = opened.dir;
    Ok(folder)
}

pub fn create_directory(folder: &Dir, name: &str) -> Result<()> {
    change([folder], async |wasi, [folder]| wasi.create_directory_at(folder, name.into()).await)
}

pub fn remove_directory(folder: &Dir, name: &str) -> Result<()> {
    change([folder], async |wasi, [folder]| wasi.remove_directory_at(folder, name.into()).await)
}

pub fn unlink(folder: &Dir, name: &str) -> Result<()> {
    change([folder], async |wasi, [folder]| wasi.unlink_file_at(folder, name.into()).await)
}

pub fn rename(from: &Dir, old_name: &str, to: &Dir, new_name: &str) -> Result<()> {
    change([from, to], async |wasi, [from, to]| {
        wasi.rename_at(from, old_name.into(), to, new_name.into()).await
    })
}

fn change<const N: usize>(
    folders: [&Dir; N],
    call: impl AsyncFnOnce(&mut WasiFilesystemCtxView<'_>, [Resource<Descriptor>; N]) -> FsResult<()>,
) -> Result<()> {
    let writable = folders.iter().all(|folder| !folder.perms.write_not_permitted());
    on(folders, call).map_err(|fault| match fault {
        // A single name cannot lead out, so in a writable folder this is the system's own refusal.
        Fault::Failed(ErrorCode::NotPermitted) if writable => ErrorCode::Access.into(),
        fault => fault,
    })
}

fn on<const N: usize, T>(
    folders: [&Dir; N],
    call: impl AsyncFnOnce(&mut WasiFilesystemCtxView<'_>, [Resource<Descriptor>; N]) -> FsResult<T>,
) -> Result<T> {
    let mut table = ResourceTable::new();
    let handles =
        folders.map(|folder| table.push(Descriptor::Dir(folder.clone())).expect("a new table has room"));
    let mut wasi = WasiFilesystemCtxView { ctx: &mut WasiFilesystemCtx::default(), table: &mut table };
    // Every folder here may block the current thread, so the call is done when first polled.
    Ok(poll_noop(pin!(call(&mut wasi, handles))).ok_or(ErrorCode::WouldBlock)??)
}
