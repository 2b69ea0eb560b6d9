//! Sets a new file's attributes, times, streams, owner and access list. This is a private module of `commit`.

use std::fs::File;
use std::io::{self, ErrorKind, Write};

use windows_sys::Wdk::Storage::FileSystem::FileBasicInformation;
use windows_sys::Win32::Security::{DACL_SECURITY_INFORMATION, OWNER_SECURITY_INFORMATION};
use windows_sys::Win32::Storage::FileSystem::{
    COMPRESSION_FORMAT_DEFAULT, FILE_ATTRIBUTE_ARCHIVE, FILE_ATTRIBUTE_COMPRESSED, FILE_ATTRIBUTE_ENCRYPTED,
    FILE_ATTRIBUTE_NORMAL, FILE_ATTRIBUTE_READONLY, FILE_WRITE_ATTRIBUTES, WRITE_DAC, WRITE_OWNER,
};
use windows_sys::Win32::System::Ioctl::FSCTL_SET_COMPRESSION;

use crate::sys::raw::{self, Descriptor, number};
use crate::sys::{self, ATTRIBUTES_SHIFT, Attributes, KEPT_ATTRIBUTES, SECURITY, Time};

/// Gives `new` these attributes, as far as this user and this filesystem can.
pub fn restore(new: &File, wanted: &Attributes) -> io::Result<()> {
    let (security, streams): (Vec<_>, Vec<_>) =
        wanted.extended.iter().partition(|(name, _)| name == SECURITY);
    for (name, value) in streams {
        if_allowed(write_stream(new, name, value))?;
    }
    if_allowed(set_mode(new, wanted.mode))?;
    if_allowed(set_times(new, None, Some(wanted.modified)))?;
    for (_, bytes) in security {
        // A user who cannot give a file away can still give it its access list.
        let set = |with_owner| set_security(new, Descriptor::parse(bytes)?, with_owner);
        if_allowed(set(true).or_else(|_| set(false)))?;
    }
    Ok(())
}

pub fn restore_link(folder: &File, name: &str, wanted: &Attributes) {
    // The time has no bearing on where the link leads or who can follow it.
    let _ = raw::open_at(folder, &name, FILE_WRITE_ATTRIBUTES, 0)
        .and_then(|link| set_times(&link, None, Some(wanted.modified)));
}

pub fn if_allowed(done: io::Result<()>) -> io::Result<()> {
    done.or_else(|error| if sys::is_forbidden(&error) { Ok(()) } else { Err(error) })
}

/// Sets the attributes that `mode` stands for. Who may use the file was settled when it was made.
pub fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    let kept = KEPT_ATTRIBUTES | FILE_ATTRIBUTE_READONLY;
    let read_only = if mode & 0o222 == 0 { FILE_ATTRIBUTE_READONLY } else { 0 };
    let (wanted, (_, current)) = ((mode >> ATTRIBUTES_SHIFT) & kept | read_only, birth_and_attributes(file)?);
    if current & kept == wanted {
        return Ok(());
    }
    let attributes = current & FILE_ATTRIBUTE_ARCHIVE | wanted;
    set_basics(file, [0; 3], if attributes == 0 { FILE_ATTRIBUTE_NORMAL } else { attributes })
}

/// A time that is `None` stays as it is.
pub fn set_times(file: &File, accessed: Option<Time>, modified: Option<Time>) -> io::Result<()> {
    set_basics(file, [None, accessed, modified].map(|time| time.map_or(0, Time::ticks)), 0)
}

/// Gives `new` all that `ReplaceFile` would take over from `old`, or fails. If `widest` is private, `new` stays so.
pub fn carry_over(old: &File, new: &File, widest: u32) -> io::Result<()> {
    let (born, attributes) = birth_and_attributes(old)?;
    if attributes & !birth_and_attributes(new)?.1 & FILE_ATTRIBUTE_ENCRYPTED != 0 {
        return Err(ErrorKind::Unsupported.into());
    }
    if attributes & FILE_ATTRIBUTE_COMPRESSED != 0 {
        if_allowed(
            raw::control(new, FSCTL_SET_COMPRESSION, &COMPRESSION_FORMAT_DEFAULT.to_le_bytes(), 0).map(drop),
        )?;
    }
    for name in sys::attribute_names(old)?.iter().filter(|name| *name != SECURITY) {
        write_stream(new, name, &sys::attribute(old, name)?)?;
    }
    set_basics(new, [born, 0, 0], 0)?;
    set_mode(new, sys::stat(old)?.mode & (widest | !0o777))?;
    if widest & 0o077 == 0 { Ok(()) } else { set_security(new, Descriptor::of(old)?, true) }
}

fn set_security(file: &File, wanted: Descriptor, with_owner: bool) -> io::Result<()> {
    let current = Descriptor::of(file)?;
    if current == wanted {
        return Ok(());
    }
    let (access, parts) = match with_owner && !current.has_owner_of(&wanted) {
        true => (WRITE_DAC | WRITE_OWNER, DACL_SECURITY_INFORMATION | OWNER_SECURITY_INFORMATION),
        false => (WRITE_DAC, DACL_SECURITY_INFORMATION),
    };
    raw::set_security(&raw::reopen(file, access)?, parts, &wanted.into_bytes())
}

fn write_stream(file: &File, name: &[u8], value: &[u8]) -> io::Result<()> {
    raw::open_stream(file, name, true)?.write_all(value)
}

fn birth_and_attributes(file: &File) -> io::Result<(i64, u32)> {
    let basics = raw::query(file, FileBasicInformation, 40)?;
    Ok((number::<8>(&basics, 0).cast_signed(), number::<4>(&basics, 32) as u32))
}

/// The times are those of birth, access and writing. What is zero stays as it is.
fn set_basics(file: &File, [born, accessed, written]: [i64; 3], attributes: u32) -> io::Result<()> {
    let basics = [born, accessed, written, 0, attributes.into()].map(i64::to_le_bytes);
    let set = |file: &File| raw::set(file, FileBasicInformation, basics.as_flattened());
    match set(file) {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            set(&raw::reopen(file, FILE_WRITE_ATTRIBUTES)?)
        }
        done => done,
    }
}
