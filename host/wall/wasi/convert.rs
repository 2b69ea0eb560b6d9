//! Between WASI's types and the wall's.

use wasmtime_wasi::p2::bindings::clocks::wall_clock::Datetime;
use wasmtime_wasi::p2::bindings::sync::filesystem::types::{
    DescriptorFlags, DescriptorStat, DescriptorType, MetadataHashValue, NewTimestamp, OpenFlags, PathFlags,
};

use super::bindings::changes;
use crate::sys::{Kind, Stat, Time};
use crate::wall::call::Opening;
use crate::wall::resolve::Links;
use crate::wall::step::Expected;

pub fn links(flags: PathFlags) -> Links {
    if flags.contains(PathFlags::SYMLINK_FOLLOW) { Links::Follow } else { Links::Keep }
}

pub fn opening(how: OpenFlags, access: DescriptorFlags) -> Opening {
    let creates = how.contains(OpenFlags::CREATE);
    let truncates = how.contains(OpenFlags::TRUNCATE);
    Opening {
        writes: creates || truncates || access.contains(DescriptorFlags::WRITE),
        creates,
        is_exclusive: creates && how.contains(OpenFlags::EXCLUSIVE),
        truncates,
        wants_folder: how.contains(OpenFlags::DIRECTORY),
    }
}

pub fn descriptor_type(kind: Kind) -> DescriptorType {
    match kind {
        Kind::File => DescriptorType::RegularFile,
        Kind::Folder => DescriptorType::Directory,
        Kind::Link => DescriptorType::SymbolicLink,
        Kind::Pipe => DescriptorType::Fifo,
        Kind::Socket => DescriptorType::Socket,
        Kind::CharacterDevice => DescriptorType::CharacterDevice,
        Kind::BlockDevice => DescriptorType::BlockDevice,
        Kind::Unknown => DescriptorType::Unknown,
    }
}

pub fn describe(stat: &Stat) -> DescriptorStat {
    let datetime =
        |time: Time| Some(Datetime { seconds: time.seconds.try_into().ok()?, nanoseconds: time.nanoseconds });
    DescriptorStat {
        type_: descriptor_type(stat.kind),
        link_count: stat.links,
        size: stat.size,
        data_access_timestamp: datetime(stat.accessed),
        data_modification_timestamp: datetime(stat.modified),
        status_change_timestamp: datetime(stat.changed),
    }
}

/// The halves are kept apart because only the inode is the same on every machine that shares a disk.
pub fn identify(stat: &Stat) -> MetadataHashValue {
    MetadataHashValue { lower: stat.id.inode, upper: stat.id.device }
}

/// Returns `None` for a time that is to stay as it is.
pub fn new_time(new: NewTimestamp) -> Option<Time> {
    match new {
        NewTimestamp::NoChange => None,
        NewTimestamp::Now => Some(Time::now()),
        NewTimestamp::Timestamp(at) => Some(time(at)),
    }
}

pub fn expected(old: changes::Expected) -> Expected {
    match old {
        changes::Expected::Anything => Expected::Anything,
        changes::Expected::Absent => Expected::Absent,
        changes::Expected::Version(stat) => Expected::Version {
            kind: match stat.type_ {
                DescriptorType::Directory => Kind::Folder,
                DescriptorType::SymbolicLink => Kind::Link,
                _ => Kind::File,
            },
            size: stat.size,
            modified: stat.data_modification_timestamp.map(time),
            changed: stat.status_change_timestamp.map(time),
        },
    }
}

fn time(at: Datetime) -> Time {
    Time { seconds: at.seconds.try_into().unwrap_or(i64::MAX), nanoseconds: at.nanoseconds }
}
