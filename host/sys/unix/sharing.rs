//! Filesystems that other machines change too: whether they share locks, and how to get past their caches.

use std::fs::File;
use std::path::Path;

use rustix::fs::{Mode, OFlags};
use rustix::path::Arg;

use super::read::TO_PASS;
use crate::sys::Disk;

impl Disk {
    /// The disk that `path` is on, or would be made on.
    pub fn at(path: &Path) -> Self {
        let nearest = path.ancestors().find_map(open_to_pass);
        nearest.map_or(Self::Local, |folder| Self::of(&folder))
    }

    /// Like [`Self::refresh`], for one of the operator's paths.
    pub fn refresh_path(self, path: &Path) {
        if self != Self::Local
            && let Some((folder, name)) = path.parent().zip(path.file_name())
            && let Some(folder) = open_to_pass(folder)
        {
            self.refresh(&folder, name);
        }
    }
}

/// The second wall may not let the folder be listed.
fn open_to_pass(path: &Path) -> Option<File> {
    rustix::fs::open(path, TO_PASS | OFlags::CLOEXEC, Mode::empty()).ok().map(File::from)
}

#[cfg(target_os = "linux")]
impl Disk {
    pub fn of(file: &File) -> Self {
        // The magic numbers of statfs(2).
        const FUSE: u32 = 0x6573_5546;
        const LOCAL: [u32; 16] = [
            0xEF53,      // ext2, ext3 and ext4
            0x5846_5342, // XFS
            0x9123_683E, // Btrfs
            0x2FC1_2FC1, // ZFS
            0xF2F5_2010, // F2FS
            0xCA45_1A4E, // bcachefs
            0x3153_464A, // JFS
            0x794C_7630, // overlayfs
            0x0102_1994, // tmpfs
            0x8584_58F6, // ramfs
            0x4D44,      // FAT
            0x2011_BAB0, // exFAT
            0x7366_746E, // NTFS
            0xF15F,      // eCryptfs
            0x7371_7368, // SquashFS
            0xE0F5_E1E2, // EROFS
        ];
        match rustix::fs::fstatfs(file).map(|disk| disk.f_type as u32) {
            Ok(kind) if LOCAL.contains(&kind) => Self::Local,
            Ok(FUSE) => Self::Fuse,
            _ => Self::Network,
        }
    }

    /// Has the kernel ask again what has `name` in `folder`, so that the next look at it is not outdated.
    /// A failure here shows in that look.
    pub fn refresh(self, folder: &File, name: impl Arg + Copy) {
        use rustix::fs::{AtFlags, StatxFlags, linkat, statx};

        let afresh = AtFlags::STATX_FORCE_SYNC | AtFlags::SYMLINK_NOFOLLOW;
        match self {
            Self::Local => {}
            // FUSE trusts a cached name unless that name is about to be made. This makes nothing,
            // because Linux never links a folder.
            Self::Fuse => _ = linkat(folder, ".", folder, name, AtFlags::empty()),
            // NFS trusts a cached name until it sees that the folder has changed.
            Self::Network => {
                let _ = statx(folder, ".", afresh, StatxFlags::BASIC_STATS);
                let _ = statx(folder, name, afresh, StatxFlags::BASIC_STATS);
            }
        }
    }

    /// Why other machines cannot see the lock that is held on `locked`, if the system shows that.
    pub fn why_unshared(self, locked: &File) -> Option<String> {
        const LOCAL_OPTIONS: [&str; 7] =
            ["nolock", "local_lock=all", "local_lock=flock", "nobrl", "noflock", "localflock", "localflocks"];

        let mount = linux::Mount::of(locked)?;
        let kind = &mount.kind;
        if let Some(option) = mount.options.split(',').find(|option| LOCAL_OPTIONS.contains(option)) {
            return Some(format!("{kind} is mounted with {option}"));
        }
        // The kernel lists a lock on FUSE only if it has granted that lock by itself.
        let is_local = match self {
            Self::Fuse => linux::lists_lock(locked),
            _ => matches!(kind.as_str(), "9p" | "vboxsf"),
        };
        is_local.then(|| format!("{kind} grants locks on this machine alone"))
    }

    /// Whether it is a disk of this machine that a FUSE program drives, as for NTFS.
    pub fn is_local_fuse(self, file: &File) -> bool {
        self == Self::Fuse && linux::Mount::of(file).is_some_and(|mount| mount.kind.starts_with("fuseblk"))
    }
}

#[cfg(not(target_os = "linux"))]
impl Disk {
    pub fn of(file: &File) -> Self {
        const MNT_LOCAL: u64 = 0x1000;
        let is_local = rustix::fs::fstatfs(file).is_ok_and(|disk| disk.f_flags as u64 & MNT_LOCAL != 0);
        if is_local { Self::Local } else { Self::Network }
    }

    pub fn refresh(self, _: &File, _: impl Arg + Copy) {}

    pub fn why_unshared(self, _: &File) -> Option<String> {
        None
    }

    pub fn is_local_fuse(self, _: &File) -> bool {
        false
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::fs::File;
    use std::os::fd::AsRawFd;

    use crate::sys::start::{MOUNT_DETAILS, OPEN_FILES};

    pub struct Mount {
        pub kind: String,
        pub options: String,
    }

    impl Mount {
        pub fn of(file: &File) -> Option<Self> {
            let device = rustix::fs::fstat(file).ok()?.st_dev;
            let device = format!("{}:{}", rustix::fs::major(device), rustix::fs::minor(device));
            Self::find(&String::from_utf8_lossy(&std::fs::read(MOUNT_DETAILS).ok()?), &device)
        }

        /// proc_pid_mountinfo(5) has the format.
        fn find(table: &str, device: &str) -> Option<Self> {
            let line = table.lines().find(|line| line.split(' ').nth(2) == Some(device))?;
            let mut fields = line.split_once(" - ")?.1.split(' ');
            Some(Self { kind: fields.next()?.into(), options: fields.nth(1)?.into() })
        }
    }

    pub fn lists_lock(file: &File) -> bool {
        let details = std::fs::read_to_string(format!("{OPEN_FILES}/{}", file.as_raw_fd()));
        details.is_ok_and(|details| details.lines().any(|line| line.starts_with("lock:")))
    }

    #[test]
    fn a_mount_is_found_by_its_device() {
        let table = "25 1 254:0 / / rw - ext4 /dev/vda rw\n\
                     61 25 0:52 / /my\\040files rw shared:9 - nfs4 store:/files rw,vers=4.1,local_lock=all\n";
        let mount = Mount::find(table, "0:52").unwrap();
        assert_eq!((&*mount.kind, &*mount.options), ("nfs4", "rw,vers=4.1,local_lock=all"));
        assert!(Mount::find(table, "0:5").is_none());
    }
}
