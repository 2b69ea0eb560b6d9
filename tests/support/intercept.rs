//! Stops a call at each system call by which it changes a disk, so that a test can act in that very moment.

#[cfg(target_os = "linux")]
mod seccomp;

#[cfg(target_os = "linux")]
pub use self::seccomp::{intercept, intercept_only};

/// A system call that is about to be made.
pub struct Point {
    /// Counted from 0.
    pub number: usize,
    pub name: &'static str,
    /// Whether it is a rename that exchanges two names.
    pub is_exchange: bool,
    #[cfg(target_os = "linux")]
    first_argument: u64,
}

#[cfg(target_os = "linux")]
impl Point {
    /// The path of the open file that the call is about.
    pub fn file(&self) -> std::path::PathBuf {
        std::fs::read_link(format!("/proc/self/fd/{}", self.first_argument)).unwrap()
    }
}

/// The tests that call it are ignored, and so are listed as not run.
#[cfg(not(target_os = "linux"))]
pub fn intercept<T>(_: impl FnOnce() -> T, _: impl FnMut(&Point) -> Option<i32>) -> T {
    panic!("only Linux has seccomp")
}
