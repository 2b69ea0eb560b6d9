//! A file's owner and access list, in the self-relative form of [MS-DTYP] 2.4.6.

use std::fs::File;
use std::io;
use std::sync::OnceLock;

use windows_sys::Win32::Foundation::{GENERIC_ALL, GENERIC_WRITE};
use windows_sys::Win32::Security::{
    CONTAINER_INHERIT_ACE, INHERIT_ONLY_ACE, OBJECT_INHERIT_ACE, SE_DACL_AUTO_INHERIT_REQ,
    SE_DACL_AUTO_INHERITED, SE_DACL_PRESENT, SE_DACL_PROTECTED, SE_SELF_RELATIVE,
};
use windows_sys::Win32::Storage::FileSystem::{
    DELETE, FILE_ALL_ACCESS, FILE_APPEND_DATA, FILE_DELETE_CHILD, FILE_WRITE_DATA, WRITE_DAC, WRITE_OWNER,
};
use windows_sys::Win32::System::SystemServices::{ACCESS_ALLOWED_ACE_TYPE, ACCESS_DENIED_ACE_TYPE};

use super::nt::{self, number};
use crate::sys::Disk;

const HEADER: usize = 20;
const LIST_HEADER: usize = 8;
const ENTRY_HEADER: usize = 8;
const WRITING: u32 = FILE_WRITE_DATA
    | FILE_APPEND_DATA
    | FILE_DELETE_CHILD
    | DELETE
    | WRITE_DAC
    | WRITE_OWNER
    | GENERIC_WRITE
    | GENERIC_ALL;
/// SYSTEM and Administrators, who can take any file as root can, and OWNER RIGHTS.
const TRUSTED: [&[u8]; 3] = [
    &[1, 1, 0, 0, 0, 0, 0, 5, 18, 0, 0, 0],
    &[1, 2, 0, 0, 0, 0, 0, 5, 32, 0, 0, 0, 32, 2, 0, 0],
    &[1, 1, 0, 0, 0, 0, 0, 3, 4, 0, 0, 0],
];
/// The system puts a new file's owner in its place.
const CREATOR_OWNER: &[u8] = &[1, 1, 0, 0, 0, 0, 0, 3, 0, 0, 0, 0];

#[derive(PartialEq, Eq)]
pub struct Descriptor {
    control: u16,
    owner: Vec<u8>,
    /// Without a list, everyone may do anything.
    list: Option<Vec<u8>>,
}

struct Entry<'a> {
    is_denial: bool,
    rights: u32,
    /// Empty for a kind of entry that is not known here.
    trustee: &'a [u8],
}

impl Descriptor {
    pub fn of(file: &File) -> io::Result<Self> {
        Self::parse(&nt::security(file)?)
    }

    pub fn parse(bytes: &[u8]) -> io::Result<Self> {
        let part = |field, length: fn(&[u8]) -> u64| match number::<4>(bytes, field) as usize {
            0 => Ok(None),
            offset => {
                let part = bytes.get(offset..).and_then(|rest| rest.get(..length(rest).max(8) as usize));
                part.map(|part| Some(part.to_vec())).ok_or(io::ErrorKind::InvalidData)
            }
        };
        Ok(Self {
            control: number::<2>(bytes, 2) as u16 & (SE_DACL_PROTECTED | SE_DACL_AUTO_INHERITED),
            owner: part(4, |sid| 8 + 4 * number::<1>(sid, 1))?.unwrap_or_default(),
            list: part(16, |list| number::<2>(list, 2))?,
        })
    }

    /// For this user alone, whatever the folder above allows. What a folder comes to hold inherits that.
    pub fn private(is_folder: bool, disk: Disk) -> io::Result<Self> {
        // A server may know this user by another SID, and refuses any owner but that one.
        let (owner, trustee) =
            if disk == Disk::Local { (user()?, user()?) } else { (&[][..], CREATOR_OWNER) };
        let flags = if is_folder { OBJECT_INHERIT_ACE | CONTAINER_INHERIT_ACE } else { 0 };
        let size = (ENTRY_HEADER + trustee.len()) as u16;
        let list: [&[u8]; 7] = [
            &[2, 0],
            &(LIST_HEADER as u16 + size).to_le_bytes(),
            &[1, 0, 0, 0],
            &[ACCESS_ALLOWED_ACE_TYPE as u8, flags as u8],
            &size.to_le_bytes(),
            &FILE_ALL_ACCESS.to_le_bytes(),
            trustee,
        ];
        Ok(Self { control: SE_DACL_PROTECTED, list: Some(list.concat()), owner: owner.into() })
    }

    pub fn into_bytes(self) -> Vec<u8> {
        // The system keeps the mark of an inherited list only if it is asked to.
        let request = if self.control & SE_DACL_AUTO_INHERITED == 0 { 0 } else { SE_DACL_AUTO_INHERIT_REQ };
        let control = self.control | request | SE_SELF_RELATIVE | SE_DACL_PRESENT;
        let owner_at = if self.owner.is_empty() { 0 } else { HEADER };
        let list_at = self.list.as_ref().map_or(0, |_| HEADER + self.owner.len());
        let offsets = [owner_at, 0, 0, list_at].map(|offset| (offset as u32).to_le_bytes());
        [&[1, 0], &control.to_le_bytes(), offsets.as_flattened(), &self.owner, &self.list.unwrap_or_default()]
            .concat()
    }

    pub fn has_owner_of(&self, other: &Self) -> bool {
        self.owner == other.owner
    }

    /// Whether fewer people may have access than its folder hands down.
    pub fn is_restricted(&self) -> bool {
        self.control & SE_DACL_PROTECTED != 0 || self.entries().any(|entry| entry.is_denial)
    }

    /// This is for a file that the user has opened. On a share, its owner is then the user under the server's SID.
    pub fn is_private(&self, disk: Disk) -> bool {
        !self.grants_others(u32::MAX, if disk == Disk::Local { user().ok() } else { Some(&self.owner) })
    }

    pub fn lets_others_write(&self) -> bool {
        self.grants_others(WRITING, user().ok())
    }

    fn grants_others(&self, rights: u32, user: Option<&[u8]>) -> bool {
        let is_other = |sid: &[u8]| !TRUSTED.contains(&sid) && (sid.is_empty() || user != Some(sid));
        let grants =
            |entry: Entry<'_>| !entry.is_denial && entry.rights & rights != 0 && is_other(entry.trustee);
        is_other(&self.owner) || self.list.is_none() || self.entries().any(grants)
    }

    /// Those that hold for the file itself.
    fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        let list = self.list.as_deref().unwrap_or_default();
        let mut rest = list.get(LIST_HEADER..).unwrap_or_default();
        let entries =
            (0..number::<2>(list, 4)).map_while(move |_| rest.split_off(..number::<2>(rest, 2) as usize));
        entries.filter(|entry| number::<1>(entry, 1) as u32 & INHERIT_ONLY_ACE == 0).map(|entry| {
            let kind = number::<1>(entry, 0) as u32;
            let trustee = entry.get(ENTRY_HEADER..).filter(|_| kind == ACCESS_ALLOWED_ACE_TYPE);
            Entry {
                is_denial: kind == ACCESS_DENIED_ACE_TYPE,
                rights: number::<4>(entry, 4) as u32,
                trustee: trustee.unwrap_or_default(),
            }
        })
    }
}

pub(super) fn user() -> io::Result<&'static [u8]> {
    static USER: OnceLock<Option<Vec<u8>>> = OnceLock::new();
    USER.get_or_init(|| nt::user().ok()).as_deref().ok_or_else(|| io::Error::other("the user is not known"))
}
