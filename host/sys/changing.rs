//! The calls that change a root. This is a private module of `commit`.

#[cfg_attr(unix, path = "unix/attributes.rs")]
#[cfg_attr(windows, path = "windows/attributes.rs")]
pub mod attributes;
#[cfg_attr(unix, path = "unix/change.rs")]
#[cfg_attr(windows, path = "windows/change.rs")]
pub mod change;
#[cfg_attr(unix, path = "unix/lock.rs")]
#[cfg_attr(windows, path = "windows/lock.rs")]
pub mod lock_file;
#[cfg_attr(unix, path = "unix/locked.rs")]
#[cfg_attr(windows, path = "windows/locked.rs")]
pub mod locked;
