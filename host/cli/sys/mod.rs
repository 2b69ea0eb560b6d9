//! The binary's calls that differ between systems.

pub mod allocator;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;
pub mod second_wall;
pub mod signals;
pub mod sockets;

use std::net::{SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::net::TcpStream;

pub use self::platform::*;

/// The path as the library gives a root's, if something is there.
pub fn real_path(path: &Path) -> Option<PathBuf> {
    path.exists().then(|| rootbound::internal::real_path(path))
}

/// Listens before there is a runtime, whose threads must start behind the second wall.
pub fn listen(addresses: &[SocketAddr]) -> std::io::Result<TcpListener> {
    let listener = TcpListener::bind(addresses)?;
    listener.set_nonblocking(true)?;
    Ok(listener)
}

/// Drops a client that reads nothing of its answer for this long.
#[cfg(target_os = "linux")]
pub fn drop_when_stalled(stream: &TcpStream, after: Duration) {
    let _ =
        rustix::net::sockopt::set_tcp_user_timeout(stream, after.as_millis().try_into().unwrap_or(u32::MAX));
}

#[cfg(not(target_os = "linux"))]
pub fn drop_when_stalled(_: &TcpStream, _: Duration) {}

/// The name of the filesystem at `path`, if it is one that a restart or redeploy wipes.
#[cfg(target_os = "linux")]
pub fn ephemeral_filesystem(path: &Path) -> Option<&'static str> {
    // The magic numbers of statfs(2).
    match rustix::fs::statfs(path).ok()?.f_type as u32 {
        0x0102_1994 => Some("tmpfs"),
        0x8584_58f6 => Some("ramfs"),
        0x794c_7630 => Some("overlay"),
        _ => None,
    }
}

#[cfg(not(target_os = "linux"))]
pub fn ephemeral_filesystem(_: &Path) -> Option<&'static str> {
    None
}
