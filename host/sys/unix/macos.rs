//! Reads a macOS file's access list and flags as two more extended attributes, so that a replacement and the history
//! keep them as they keep the rest. The kernel reserves names that start with `com.apple.system.`, so no file has these.

#![allow(unsafe_code, reason = "rustix has no access lists")]

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io::{self, ErrorKind};
use std::ptr::NonNull;

use rustix::io::Errno;

use super::errors::is_unsupported;

/// Its value is the portable form of acl_copy_ext(3): a header, and then the entries.
pub const ACCESS_LIST: &[u8] = b"com.apple.system.Security";
/// Its value is the file's [`KEPT_FLAGS`], big-endian.
pub const FLAGS: &[u8] = b"com.apple.system.rootbound.flags";
/// The others describe the old content, are not the owner's to set, or forbid replacing the file.
pub const KEPT_FLAGS: u32 = libc::UF_NODUMP | libc::UF_OPAQUE | libc::UF_HIDDEN;

// The sizes of `kauth_filesec` and `kauth_ace`, and the places of their fields, from xnu's `sys/kauth.h`.
const HEADER: usize = 44;
const ENTRY_COUNT: usize = 36;
const ENTRY: usize = 24;
const ENTRY_FLAGS: usize = 16;
const ENTRY_RIGHTS: usize = 20;

unsafe extern "C" {
    fn acl_init(count: c_int) -> *mut c_void;
    fn acl_get_fd(file: c_int) -> *mut c_void;
    fn acl_copy_int(bytes: *const c_void) -> *mut c_void;
    fn acl_copy_ext(bytes: *mut c_void, list: *mut c_void, size: isize) -> isize;
    fn acl_size(list: *mut c_void) -> isize;
    fn acl_free(list: *mut c_void) -> c_int;
}

/// Those of the two that `file` has.
pub fn attribute_names<'a>(file: &File) -> io::Result<Vec<&'a [u8]>> {
    let mut names = Vec::new();
    for name in [FLAGS, ACCESS_LIST] {
        names.extend(attribute(file, name)?.map(|_| name));
    }
    Ok(names)
}

/// Returns `None` for any other name too.
pub fn attribute(file: &File, name: &[u8]) -> io::Result<Option<Vec<u8>>> {
    Ok(match name {
        ACCESS_LIST => {
            AccessList::of(file)?.map(|list| list.to_bytes()).transpose()?.filter(|list| list.len() > HEADER)
        }
        FLAGS => {
            Some(flags(file)? & KEPT_FLAGS).filter(|kept| *kept != 0).map(|kept| kept.to_be_bytes().into())
        }
        _ => None,
    })
}

pub fn flags(file: &File) -> io::Result<u32> {
    Ok(rustix::fs::fstat(file)?.st_flags)
}

/// An `acl_t`.
pub struct AccessList(NonNull<c_void>);

impl AccessList {
    pub fn empty() -> io::Result<Self> {
        // SAFETY: the call takes only a number.
        Self::new(unsafe { acl_init(0) })
    }

    pub fn from_bytes(bytes: &[u8]) -> io::Result<Self> {
        if bytes.len() < HEADER || bytes.len() != HEADER + ENTRY * field(bytes, ENTRY_COUNT) as usize {
            return Err(ErrorKind::InvalidInput.into());
        }
        let aligned: Vec<_> = bytes.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect();
        // SAFETY: the call reads the header, and as many entries as that counts, all of which are there.
        Self::new(unsafe { acl_copy_int(aligned.as_ptr().cast()) })
    }

    /// Whether the list in `bytes` forbids anyone to delete or rename its file.
    pub fn denies_deletion(bytes: &[u8]) -> bool {
        const KIND: u32 = 0xF;
        const DENY: u32 = 2;
        const DELETE: u32 = 1 << 4;
        let mut entries = bytes.get(HEADER..).unwrap_or_default().chunks_exact(ENTRY);
        entries
            .any(|entry| field(entry, ENTRY_FLAGS) & KIND == DENY && field(entry, ENTRY_RIGHTS) & DELETE != 0)
    }

    pub fn as_ptr(&self) -> *mut c_void {
        self.0.as_ptr()
    }

    fn of(file: &File) -> io::Result<Option<Self>> {
        // SAFETY: the descriptor outlives the call.
        match Self::new(unsafe { acl_get_fd(std::os::fd::AsRawFd::as_raw_fd(file)) }) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) if Errno::from_io_error(&error).is_some_and(is_unsupported) => Ok(None),
            list => list.map(Some),
        }
    }

    fn new(made: *mut c_void) -> io::Result<Self> {
        NonNull::new(made).map(Self).ok_or_else(io::Error::last_os_error)
    }

    fn to_bytes(&self) -> io::Result<Vec<u8>> {
        // SAFETY: the list is valid until it is dropped.
        let size = unsafe { acl_size(self.as_ptr()) };
        let mut aligned =
            vec![0_u32; usize::try_from(size).map_err(|_| io::Error::last_os_error())?.div_ceil(4)];
        // SAFETY: the call writes at most `size` bytes, for which there is room.
        if unsafe { acl_copy_ext(aligned.as_mut_ptr().cast(), self.as_ptr(), size) } < 0 {
            return Err(io::Error::last_os_error());
        }
        Ok(aligned.into_iter().flat_map(u32::to_ne_bytes).collect())
    }
}

impl Drop for AccessList {
    fn drop(&mut self) {
        // SAFETY: the list has no other owner.
        unsafe { acl_free(self.as_ptr()) };
    }
}

fn field(bytes: &[u8], at: usize) -> u32 {
    bytes[at..at + 4].iter().fold(0, |number, byte| number << 8 | u32::from(*byte))
}

/// Whether `file` is on a filesystem with one of these `names`, as mount(8) shows them.
pub fn is_on(file: &File, names: &[&str]) -> bool {
    rustix::fs::fstatfs(file).is_ok_and(|disk| {
        let own = disk.f_fstypename.iter().map(|byte| byte.cast_unsigned()).take_while(|byte| *byte != 0);
        names.iter().any(|name| own.clone().eq(name.bytes()))
    })
}
