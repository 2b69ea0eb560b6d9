//! The system's functions, made safe. Structures go in and out as bytes, laid out as [MS-FSCC] and [MS-DTYP] have them.

#![allow(unsafe_code, reason = "the standard library has no calls relative to an open folder")]

use std::ffi::{OsString, c_void};
use std::fs::File;
use std::io;
use std::os::windows::ffi::OsStringExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::path::PathBuf;
use std::ptr::{null, null_mut};

use windows_sys::Wdk::Foundation::OBJECT_ATTRIBUTES;
use windows_sys::Wdk::Storage::FileSystem::{
    FILE_SYNCHRONOUS_IO_NONALERT, NtCreateFile, NtQueryDirectoryFile, NtQueryInformationFile,
    NtQuerySecurityObject, NtQueryVolumeInformationFile, NtSetInformationFile, NtSetSecurityObject,
};
use windows_sys::Win32::Foundation::{
    ERROR_ACCESS_DENIED, ERROR_ALREADY_EXISTS, ERROR_DIRECTORY_NOT_SUPPORTED, ERROR_FILE_NOT_FOUND,
    ERROR_LOCK_VIOLATION, NTSTATUS, OBJ_CASE_INSENSITIVE, RtlNtStatusToDosError, STATUS_DELETE_PENDING,
    STATUS_FILE_IS_A_DIRECTORY, STATUS_NO_MORE_FILES, STATUS_NO_SUCH_FILE, UNICODE_STRING,
};
use windows_sys::Win32::Security::{
    DACL_SECURITY_INFORMATION, GetLengthSid, GetTokenInformation, OWNER_SECURITY_INFORMATION, TOKEN_QUERY,
    TOKEN_USER, TokenUser,
};
use windows_sys::Win32::Storage::FileSystem::{
    FILE_ATTRIBUTE_NORMAL, FILE_READ_ATTRIBUTES, GetFinalPathNameByHandleW, LockFile, SYNCHRONIZE, UnlockFile,
};
use windows_sys::Win32::System::IO::{DeviceIoControl, IO_STATUS_BLOCK};
use windows_sys::Win32::System::Threading::{CreateMutexW, GetCurrentProcess, OpenProcessToken};

use super::errors::{error, has_code};

/// The most that a security descriptor with an owner and one list can take.
const MAX_DESCRIPTOR: usize = 66 << 10;
const MAX_PATH_UNITS: u32 = 1 << 15;

pub struct Opening<'a> {
    pub access: u32,
    pub share: u32,
    pub disposition: u32,
    pub options: u32,
    /// For something new, in place of what it would inherit.
    pub security: Option<&'a [u8]>,
}

/// A named kernel object, which lasts until its last handle is closed.
pub struct Mutex {
    _handle: OwnedHandle,
}

/// Bytes that are aligned as the system wants its structures.
struct Buffer(Vec<u64>, u32);

impl Buffer {
    fn new(length: usize) -> Self {
        Self(vec![0; length.div_ceil(8)], length as u32)
    }

    fn of(bytes: &[u8]) -> Self {
        let word = |chunk: &[u8]| chunk.iter().rev().fold(0, |word, byte| word << 8 | u64::from(*byte));
        Self(bytes.chunks(8).map(word).collect(), bytes.len() as u32)
    }

    fn pointer(&mut self) -> *mut c_void {
        self.0.as_mut_ptr().cast()
    }

    fn first(&self, length: usize) -> Vec<u8> {
        self.0.iter().flat_map(|word| word.to_le_bytes()).take(length).collect()
    }
}

/// Opens `name` in the open folder `at`, or with no name `at` itself again.
pub fn create(at: &File, name: &[u16], how: &Opening<'_>) -> io::Result<File> {
    let (name, mut security) = (counted(name)?, how.security.map(Buffer::of));
    let object = OBJECT_ATTRIBUTES {
        Length: size_of::<OBJECT_ATTRIBUTES>() as u32,
        RootDirectory: at.as_raw_handle(),
        ObjectName: &name,
        Attributes: OBJ_CASE_INSENSITIVE,
        SecurityDescriptor: security.as_mut().map_or(null(), |bytes| bytes.pointer().cast()),
        SecurityQualityOfService: null(),
    };
    let (mut handle, mut status) = (null_mut(), IO_STATUS_BLOCK::default());
    // SAFETY: all that the pointers lead to outlives the call, and on success the handle is new and ours.
    unsafe {
        check(NtCreateFile(
            &mut handle,
            how.access | SYNCHRONIZE | FILE_READ_ATTRIBUTES,
            &object,
            &mut status,
            null(),
            FILE_ATTRIBUTE_NORMAL,
            how.share,
            how.disposition,
            how.options | FILE_SYNCHRONOUS_IO_NONALERT,
            null(),
            0,
        ))?;
        Ok(File::from_raw_handle(handle))
    }
}

/// Returns at most `room` bytes.
pub fn query(file: &File, class: i32, room: usize) -> io::Result<Vec<u8>> {
    let (mut out, mut status) = (Buffer::new(room), IO_STATUS_BLOCK::default());
    // SAFETY: the buffer has the length that is given, and every handle here is synchronous.
    check(unsafe { NtQueryInformationFile(file.as_raw_handle(), &mut status, out.pointer(), out.1, class) })?;
    Ok(out.first(status.Information))
}

pub fn query_volume(file: &File, class: i32) -> io::Result<Vec<u8>> {
    let (mut out, mut status) = (Buffer::new(1024), IO_STATUS_BLOCK::default());
    // SAFETY: as in `query`.
    check(unsafe {
        NtQueryVolumeInformationFile(file.as_raw_handle(), &mut status, out.pointer(), out.1, class)
    })?;
    Ok(out.first(status.Information))
}

/// The next entries of a folder, or only the one that has the long or short name `only`. None are left if it is empty.
pub fn query_folder(folder: &File, class: i32, only: Option<&[u16]>) -> io::Result<Vec<u8>> {
    let mut out = Buffer::new(if only.is_some() { 1024 } else { 64 << 10 });
    let (mask, mut status) = (only.map(counted).transpose()?, IO_STATUS_BLOCK::default());
    // SAFETY: as in `query`, and the mask outlives the call.
    let done = unsafe {
        NtQueryDirectoryFile(
            folder.as_raw_handle(),
            null_mut(),
            None,
            null(),
            &mut status,
            out.pointer(),
            out.1,
            class,
            only.is_some(),
            mask.as_ref().map_or(null(), std::ptr::from_ref),
            false,
        )
    };
    if matches!(done, STATUS_NO_MORE_FILES | STATUS_NO_SUCH_FILE) {
        return Ok(Vec::new());
    }
    check(done).map(|()| out.first(status.Information))
}

pub fn set(file: &File, class: i32, bytes: &[u8]) -> io::Result<()> {
    let (mut input, mut status) = (Buffer::of(bytes), IO_STATUS_BLOCK::default());
    // SAFETY: as in `query`.
    check(unsafe { NtSetInformationFile(file.as_raw_handle(), &mut status, input.pointer(), input.1, class) })
}

/// Sends a filesystem control code, and returns at most `room` bytes.
pub fn control(file: &File, code: u32, bytes: &[u8], room: usize) -> io::Result<Vec<u8>> {
    let (mut input, mut out, mut length) = (Buffer::of(bytes), Buffer::new(room), 0);
    let [from, to] = [&mut input, &mut out].map(|it| if it.1 == 0 { null_mut() } else { it.pointer() });
    // SAFETY: as in `query`.
    succeeded(unsafe {
        DeviceIoControl(file.as_raw_handle(), code, from, input.1, to, out.1, &mut length, null_mut())
    })?;
    Ok(out.first(length as usize))
}

/// The owner and the access list, as a self-relative security descriptor.
pub fn security(file: &File) -> io::Result<Vec<u8>> {
    let (mut out, mut length) = (Buffer::new(MAX_DESCRIPTOR), 0);
    let parts = OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION;
    // SAFETY: as in `query`.
    check(unsafe { NtQuerySecurityObject(file.as_raw_handle(), parts, out.pointer(), out.1, &mut length) })?;
    Ok(out.first(length as usize))
}

pub fn set_security(file: &File, parts: u32, descriptor: &[u8]) -> io::Result<()> {
    // The system is given no length, and goes by the offsets. `Descriptor` has checked those.
    let mut input = Buffer::of(descriptor);
    // SAFETY: the kernel copies the descriptor, and fails where it cannot read it.
    check(unsafe { NtSetSecurityObject(file.as_raw_handle(), parts, input.pointer()) })
}

/// The security identifier of this process's user.
pub fn user() -> io::Result<Vec<u8>> {
    let (mut token, mut out, mut length) = (null_mut(), Buffer::new(256), 0);
    // SAFETY: the token is new and ours. On success the buffer starts with a `TOKEN_USER`, which points into it.
    unsafe {
        succeeded(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token))?;
        let token = OwnedHandle::from_raw_handle(token);
        let user = out.pointer();
        succeeded(GetTokenInformation(token.as_raw_handle(), TokenUser, user, out.1, &mut length))?;
        let sid = (*user.cast::<TOKEN_USER>()).User.Sid;
        Ok(std::slice::from_raw_parts(sid.cast(), GetLengthSid(sid) as usize).to_vec())
    }
}

pub fn final_path(file: &File) -> io::Result<PathBuf> {
    let mut path = vec![0; MAX_PATH_UNITS as usize];
    // SAFETY: the buffer has the length that is given.
    let length =
        unsafe { GetFinalPathNameByHandleW(file.as_raw_handle(), path.as_mut_ptr(), MAX_PATH_UNITS, 0) };
    succeeded((1..MAX_PATH_UNITS).contains(&length).into())?;
    Ok(OsString::from_wide(&path[..length as usize]).into())
}

/// Returns false if another handle has the byte at `offset` locked.
pub fn try_lock_byte(file: &File, offset: u32) -> io::Result<bool> {
    // SAFETY: the call takes only numbers.
    match succeeded(unsafe { LockFile(file.as_raw_handle(), offset, 0, 1, 0) }) {
        Err(error) if has_code(&error, &[ERROR_LOCK_VIOLATION]) => Ok(false),
        locked => locked.map(|()| true),
    }
}

pub fn unlock_byte(file: &File, offset: u32) -> io::Result<()> {
    // SAFETY: the call takes only numbers.
    succeeded(unsafe { UnlockFile(file.as_raw_handle(), offset, 0, 1, 0) })
}

impl Mutex {
    /// Returns `None` if one of that name exists, be it another user's.
    pub fn create_new(name: &str) -> io::Result<Option<Self>> {
        let name: Vec<_> = name.encode_utf16().chain([0]).collect();
        // SAFETY: the name ends in a zero.
        let handle = unsafe { CreateMutexW(null(), 0, name.as_ptr()) };
        let last = io::Error::last_os_error();
        if handle.is_null() {
            return if has_code(&last, &[ERROR_ACCESS_DENIED]) { Ok(None) } else { Err(last) };
        }
        // SAFETY: the handle is new and ours.
        let mutex = Self { _handle: unsafe { OwnedHandle::from_raw_handle(handle) } };
        Ok((!has_code(&last, &[ERROR_ALREADY_EXISTS])).then_some(mutex))
    }
}

/// The number at `offset` of a structure, which is zero past its end.
pub fn number<const BYTES: usize>(bytes: &[u8], offset: usize) -> u64 {
    let field = bytes.get(offset..).and_then(|rest| rest.get(..BYTES)).unwrap_or_default();
    field.iter().rev().fold(0, |number, byte| number << 8 | u64::from(*byte))
}

/// The UTF-16 text of `length` bytes at `offset` of a structure.
pub fn text(bytes: &[u8], offset: usize, length: u64) -> Vec<u16> {
    let field = bytes.get(offset..).and_then(|rest| rest.get(..length as usize)).unwrap_or_default();
    field.as_chunks().0.iter().map(|unit| u16::from_le_bytes(*unit)).collect()
}

/// The structures of a list in which each begins with the distance to the next.
pub fn chained(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::successors(Some(bytes).filter(|bytes| !bytes.is_empty()), |rest| match number::<4>(rest, 0) {
        0 => None,
        distance => rest.get(distance as usize..),
    })
}

fn counted(name: &[u16]) -> io::Result<UNICODE_STRING> {
    let length = size_of_val(name).try_into().map_err(|_| io::ErrorKind::InvalidFilename)?;
    Ok(UNICODE_STRING { Length: length, MaximumLength: length, Buffer: name.as_ptr().cast_mut() })
}

fn check(status: NTSTATUS) -> io::Result<()> {
    Err(error(match status {
        0.. => return Ok(()),
        // Win32 would call both of these a denied access.
        STATUS_DELETE_PENDING => ERROR_FILE_NOT_FOUND,
        STATUS_FILE_IS_A_DIRECTORY => ERROR_DIRECTORY_NOT_SUPPORTED,
        // SAFETY: the call takes only a number.
        _ => unsafe { RtlNtStatusToDosError(status) },
    }))
}

fn succeeded(result: i32) -> io::Result<()> {
    if result == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
