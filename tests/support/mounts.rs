//! Filesystems of a test's own. All of this needs root.

use std::path::{Path, PathBuf};
use std::process::Command;

/// It is unmounted when dropped.
pub struct Mounted(pub PathBuf);

impl Mounted {
    /// Runs `command`, which mounts something at its last argument.
    pub fn by(command: &[&str], at: &Path) -> Self {
        succeed(Command::new(command[0]).args(&command[1..]).arg(at));
        Self(at.into())
    }

    pub fn remount(&self, options: &str) {
        succeed(Command::new("mount").args(["-o", &format!("remount,{options}")]).arg(&self.0));
    }

    /// A disk of 128 KiB.
    pub fn small_disk(at: &Path) -> Self {
        Self::by(&["mount", "-t", "tmpfs", "-o", "size=128k", "tmpfs"], at)
    }
}

impl Drop for Mounted {
    fn drop(&mut self) {
        let _ = Command::new("umount").arg("--lazy").arg(&self.0).status();
    }
}

/// Returns what it printed.
#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
