//! The call to wasmtime-wasi that confines a path.

use std::pin::pin;

use wasmtime::component::ResourceTable;
use wasmtime_wasi::filesystem::{Descriptor, Dir, WasiFilesystemCtx, WasiFilesystemCtxView};
use wasmtime_wasi::p2::bindings::filesystem::types::{DescriptorFlags, HostDescriptor, OpenFlags, PathFlags};
use wasmtime_wasi::p2::bindings::sync::filesystem::types::ErrorCode;
use wasmtime_wasi::runtime::poll_noop;

use crate::sys;
use crate::wall::fault::Result;

/// Opens the folder at `path`, which ends in a slash, and fails if it is not beneath `base`.
/// This is the only place where a guest's path of several names reaches the system.
pub fn open_beneath(base: &Dir, path: &str) -> Result<Dir> {
    let mut table = ResourceTable::new();
    let handle = table.push(Descriptor::Dir(base.clone()))?;
    let mut wasi = WasiFilesystemCtxView { ctx: &mut WasiFilesystemCtx::default(), table: &mut table };
    // With the final `.`, a pipe on the way is "not a folder" and is never opened, which could block.
    let path = format!("{path}.");
    let opening =
        wasi.open_at(handle, PathFlags::SYMLINK_FOLLOW, path, OpenFlags::DIRECTORY, DescriptorFlags::READ);
    // The folder may block the current thread, so the call is done when it is first polled.
    let opened = poll_noop(pin!(opening)).ok_or(ErrorCode::WouldBlock)??;
    let Descriptor::Dir(opened) = table.delete(opened)? else { return Err(ErrorCode::NotDirectory.into()) };
    // Cloning `base` keeps its mode, and its permission to block this thread.
    let mut folder = base.clone();
    folder.dir = sys::adopt_folder(opened.dir)?;
    Ok(folder)
}
