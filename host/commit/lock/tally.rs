//! What a root counts against a quota. Each holder of the lock hands it to the next, so that few have to count.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// What other programs have changed is picked up when a tally is this old.
const LIFETIME: Duration = Duration::from_secs(60);
/// The machine that counted may have a clock that is ahead by this much.
const CLOCK_ERROR: Duration = Duration::from_secs(5);

#[derive(Clone, Copy)]
pub struct Tally {
    /// This can be too high, but no change that is made under the lock leaves it too low.
    pub bytes: u64,
    /// When the root was last walked.
    pub counted: SystemTime,
}

impl Tally {
    /// Returns `None` if it is too old or damaged, or was copied here with another folder than `inode`.
    pub(super) fn parse(note: &str, inode: u64) -> Option<Self> {
        let numbers: Option<Vec<u64>> = note.split(' ').map(|word| word.parse().ok()).collect();
        let [of_inode, bytes, seconds] = numbers?.try_into().ok()?;
        let counted = UNIX_EPOCH.checked_add(Duration::from_secs(seconds))?;
        let is_recent = match counted.elapsed() {
            Ok(age) => age < LIFETIME,
            Err(ahead) => ahead.duration() < CLOCK_ERROR,
        };
        (of_inode == inode && is_recent).then_some(Self { bytes, counted })
    }

    pub(super) fn note(&self, inode: u64) -> String {
        let seconds = self.counted.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        format!("{inode} {} {seconds}", self.bytes)
    }
}
