//! A seccomp filter against sockets of every kind, since Landlock knows only TCP.
//!
//! Like Landlock, it binds the calling thread and those that it starts.

use anyhow::Result;

/// The sockets that are open stay usable.
#[cfg(target_os = "linux")]
pub fn forbid() -> Result<()> {
    use seccompiler::{
        BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
        SeccompRule,
    };

    /// On x86-64, each call has a second number for the x32 interface.
    const X32: i64 = 0x4000_0000;
    /// The bit of a socket's type that `SOCK_DGRAM` and `SOCK_RAW` share.
    const DATAGRAMS: u64 = 2;

    // io_uring could do the first two without their system calls.
    let mut calls = Vec::from(
        [libc::SYS_socket, libc::SYS_connect, libc::SYS_io_uring_setup].map(|call| (call, Vec::new())),
    );
    // Signals need a pair of streams. A pair for datagrams could send to any named socket.
    let is_for_datagrams =
        SeccompCondition::new(1, SeccompCmpArgLen::Dword, SeccompCmpOp::MaskedEq(DATAGRAMS), DATAGRAMS)?;
    calls.push((libc::SYS_socketpair, vec![SeccompRule::new(vec![is_for_datagrams])?]));
    let rules =
        calls.into_iter().flat_map(|(call, when)| [(call, when.clone()), (call | X32, when)]).collect();
    let refusal = SeccompAction::Errno(libc::EACCES as u32);
    let processor = std::env::consts::ARCH.try_into()?;
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, refusal, processor)?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}

#[cfg(not(target_os = "linux"))]
pub fn forbid() -> Result<()> {
    Ok(())
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::io::ErrorKind::PermissionDenied;
    use std::net::{TcpListener, TcpStream, UdpSocket};
    use std::os::unix::net::UnixDatagram;

    #[test]
    #[ignore = "needs a kernel with seccomp"]
    fn no_socket_of_any_kind_can_be_made() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let attempts = move || {
            super::forbid().unwrap();
            let tcp = TcpStream::connect(listener.local_addr().unwrap()).map(drop);
            [
                tcp,
                UdpSocket::bind("127.0.0.1:0").map(drop),
                UnixDatagram::unbound().map(drop),
                UnixDatagram::pair().map(drop),
            ]
        };
        let results = std::thread::spawn(attempts).join().unwrap();
        assert_eq!(results.map(|result| result.unwrap_err().kind()), [PermissionDenied; 4]);
    }
}
