//! A path in a preopen, and the WASI calls on it.

use std::rc::Rc;

use crate::wasi::filesystem::types::{
    Descriptor, DescriptorFlags, DescriptorStat, DescriptorType, DirectoryEntry, ErrorCode, OpenFlags,
    PathFlags,
};

/// The tools show no name that starts with this.
pub const TEMP_PREFIX: &str = ".rootbound-tmp-";
/// How much is read or written in one WASI call.
const BLOCK: usize = 1 << 20;

pub type Result<T> = std::result::Result<T, ErrorCode>;

#[derive(Clone)]
pub struct Path {
    pub root: Rc<Descriptor>,
    pub path: String,
}

impl Path {
    pub fn join(&self, name: &str) -> Self {
        self.at(if self.path == "." { name.into() } else { format!("{}/{name}", self.path) })
    }

    pub fn parent(&self) -> Self {
        self.at(self.path.rsplit_once('/').map_or(".", |(parent, _)| parent).into())
    }

    fn at(&self, path: String) -> Self {
        Self { root: self.root.clone(), path }
    }

    pub fn is_writable(&self) -> bool {
        // jco gives no flags at all, and has no read-only preopens.
        let is_read_only =
            |flags: DescriptorFlags| !flags.is_empty() && !flags.contains(DescriptorFlags::MUTATE_DIRECTORY);
        !self.root.get_flags().is_ok_and(is_read_only)
    }

    pub fn lstat(&self) -> Result<Option<DescriptorStat>> {
        match self.root.stat_at(PathFlags::empty(), &self.path) {
            Err(ErrorCode::NoEntry | ErrorCode::NotDirectory) => Ok(None),
            stat => stat.map(Some),
        }
    }

    pub fn is_folder(&self) -> Result<bool> {
        Ok(self.lstat()?.is_some_and(|stat| stat.type_ == DescriptorType::Directory))
    }

    pub fn open(&self, how: OpenFlags, access: DescriptorFlags) -> Result<Descriptor> {
        self.root.open_at(PathFlags::SYMLINK_FOLLOW, &self.path, how, access)
    }

    pub fn create(&self) -> Result<Descriptor> {
        self.open(OpenFlags::CREATE | OpenFlags::EXCLUSIVE, DescriptorFlags::WRITE)
    }

    pub fn rename_to(&self, other: &Self) -> Result<()> {
        self.root.rename_at(&self.path, &other.root, &other.path)
    }

    pub fn entries(&self) -> Result<Vec<DirectoryEntry>> {
        Ok(read_folder(&self.open(OpenFlags::DIRECTORY, DescriptorFlags::READ)?)?.0)
    }

    /// A reserved name that nothing in this path's folder has.
    pub fn free_name_beside(&self) -> Result<Self> {
        let mut names = (0..100_000).map(|number| self.parent().join(&format!("{TEMP_PREFIX}{number}")));
        names.find(|path| !path.lstat().is_ok_and(|stat| stat.is_some())).ok_or(ErrorCode::Exist)
    }

    /// Removes whatever is here, following no link.
    pub fn remove_whole(&self) -> Result<()> {
        if !self.is_folder()? {
            return self.root.unlink_file_at(&self.path);
        }
        self.entries()?.iter().try_for_each(|entry| self.join(&entry.name).remove_whole())?;
        self.root.remove_directory_at(&self.path)
    }

    /// WASI shows no permissions, so only making a file tells whether a folder can be emptied.
    pub fn require_removable(&self) -> Result<()> {
        let entries = if self.is_folder()? { self.entries()? } else { Vec::new() };
        if let Some(first) = entries.first() {
            let probe = self.join(&first.name).free_name_beside()?;
            match probe.create().map(drop) {
                Ok(()) => probe.remove_whole()?,
                Err(ErrorCode::Access | ErrorCode::NotPermitted) => return Err(ErrorCode::ReadOnly),
                Err(_) => {}
            }
        }
        let mut folders = entries.iter().filter(|entry| entry.type_ == DescriptorType::Directory);
        folders.try_for_each(|entry| self.join(&entry.name).require_removable())
    }

    pub fn sync_folder(&self) -> Result<()> {
        match self.open(OpenFlags::DIRECTORY, DescriptorFlags::READ).and_then(|folder| folder.sync()) {
            // Some hosts and filesystems cannot sync a folder, and a later step may have removed it.
            Err(ErrorCode::Unsupported | ErrorCode::Invalid | ErrorCode::NoEntry) => Ok(()),
            synced => synced,
        }
    }
}

/// Also returns how many names are not UTF-8.
pub fn read_folder(folder: &Descriptor) -> Result<(Vec<DirectoryEntry>, u32)> {
    let stream = folder.read_directory()?;
    let (mut entries, mut bad_names, mut vanished) = (Vec::new(), 0, 0);
    loop {
        match stream.read_directory_entry() {
            Ok(None) => return Ok((entries, bad_names)),
            Ok(Some(entry)) => entries.push(entry),
            Err(ErrorCode::IllegalByteSequence) => bad_names += 1,
            Err(ErrorCode::NoEntry) if vanished < 1000 => vanished += 1,
            Err(code) => return Err(code),
        }
    }
}

/// Returns where the bytes end.
pub fn write_all(file: &Descriptor, mut offset: u64, mut bytes: &[u8]) -> Result<u64> {
    while !bytes.is_empty() {
        match file.write(&bytes[..bytes.len().min(BLOCK)], offset)? {
            0 => return Err(ErrorCode::Io),
            written => (offset, bytes) = (offset + written, &bytes[written as usize..]),
        }
    }
    Ok(offset)
}

/// Calls `visit` on each block of `file` and its offset. Returns the size.
pub fn scan(file: &Descriptor, mut visit: impl FnMut(u64, &[u8]) -> Result<()>) -> Result<u64> {
    let mut offset = 0;
    loop {
        let (block, is_last) = file.read(BLOCK as u64, offset)?;
        visit(offset, &block)?;
        offset += block.len() as u64;
        if is_last || block.is_empty() {
            return Ok(offset);
        }
    }
}
