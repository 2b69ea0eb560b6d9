//! The binary's calls that differ between systems.

pub mod allocator;
pub mod second_wall;
pub mod signals;
pub mod sockets;

use std::net::{SocketAddr, TcpListener};
use std::path::Path;
use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::net::TcpStream;

/// Parallel calls hold more files than the usual soft limit allows. Failing to raise it only makes
/// some of them fail.
pub fn raise_file_limit() {
    let files = getrlimit(Resource::Nofile);
    let _ = setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files });
}

/// Listens before there is a runtime, whose threads must start behind the second wall.
pub fn listen(addresses: &[SocketAddr]) -> std::io::Result<TcpListener> {
    let listener = TcpListener::bind(addresses)?;
    listener.set_nonblocking(true)?;
    Ok(listener)
}

pub fn may_write(path: &Path) -> std::io::Result<()> {
    Ok(rustix::fs::access(path, rustix::fs::Access::WRITE_OK)?)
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
