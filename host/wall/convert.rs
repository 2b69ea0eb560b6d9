//! Between WASI's types and the system's.

use rustix::fs::{FileType, Stat, Timespec, Timestamps};
use wasmtime_wasi::p2::bindings::clocks::wall_clock::Datetime;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::{
    DescriptorStat, DescriptorType, MetadataHashValue, NewTimestamp, PathFlags,
};

use super::resolve::Links;
use super::tree::{self, Id};

pub fn links(flags: PathFlags) -> Links {
    if flags.contains(PathFlags::SYMLINK_FOLLOW) { Links::Follow } else { Links::Keep }
}

pub fn descriptor_type(kind: FileType) -> DescriptorType {
    match kind {
        FileType::RegularFile => DescriptorType::RegularFile,
        FileType::Directory => DescriptorType::Directory,
        FileType::Symlink => DescriptorType::SymbolicLink,
        FileType::Fifo => DescriptorType::Fifo,
        FileType::Socket => DescriptorType::Socket,
        FileType::CharacterDevice => DescriptorType::CharacterDevice,
        FileType::BlockDevice => DescriptorType::BlockDevice,
        FileType::Unknown => DescriptorType::Unknown,
    }
}

#[allow(clippy::unnecessary_cast, reason = "the types differ between systems")]
pub fn describe(stat: &Stat) -> DescriptorStat {
    let time = |seconds: i64, nanoseconds| Some(Datetime { seconds: seconds.try_into().ok()?, nanoseconds });
    DescriptorStat {
        type_: descriptor_type(tree::kind(stat)),
        link_count: stat.st_nlink as u64,
        size: tree::size(stat),
        data_access_timestamp: time(stat.st_atime as i64, stat.st_atime_nsec as u32),
        data_modification_timestamp: time(stat.st_mtime as i64, stat.st_mtime_nsec as u32),
        status_change_timestamp: time(stat.st_ctime as i64, stat.st_ctime_nsec as u32),
    }
}

/// The halves are kept apart because only the inode is the same on every machine that shares a disk.
pub fn identify(stat: &Stat) -> MetadataHashValue {
    let id = Id::of(stat);
    MetadataHashValue { lower: id.inode, upper: id.device }
}

pub fn times(accessed: NewTimestamp, modified: NewTimestamp) -> Timestamps {
    let convert = |time| match time {
        NewTimestamp::NoChange => Timespec { tv_sec: 0, tv_nsec: rustix::fs::UTIME_OMIT },
        NewTimestamp::Now => Timespec { tv_sec: 0, tv_nsec: rustix::fs::UTIME_NOW },
        NewTimestamp::Timestamp(at) => {
            Timespec { tv_sec: at.seconds.try_into().unwrap_or(i64::MAX), tv_nsec: at.nanoseconds.into() }
        }
    };
    Timestamps { last_access: convert(accessed), last_modification: convert(modified) }
}
