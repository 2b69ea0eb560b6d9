//! Interception by seccomp's notifications.

use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::sync::mpsc;

use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W, sock_filter};

use super::Point;

/// SQLite writes with `pwrite64` too, which adds points and does no harm.
const STOPS: [(libc::c_long, &str); 9] = [
    (libc::SYS_renameat2, "rename"),
    (libc::SYS_renameat, "rename"),
    (libc::SYS_linkat, "link"),
    (libc::SYS_unlinkat, "unlink"),
    (libc::SYS_mkdirat, "mkdir"),
    (libc::SYS_pwrite64, "write"),
    (libc::SYS_ftruncate, "truncate"),
    (libc::SYS_fsync, "fsync"),
    (libc::SYS_fdatasync, "fdatasync"),
];

/// Runs `work` on a thread of its own, and `visit` before each of those calls that it makes. `visit` may return an
/// error number for the call to fail with. No sync is really made, which keeps many runs quick.
pub fn intercept<T: Send>(work: impl FnOnce() -> T + Send, visit: impl FnMut(&Point) -> Option<i32>) -> T {
    intercept_only(&STOPS, work, visit)
}

/// Like [`intercept`], for other system calls. With the error number 0, a call succeeds without being made.
pub fn intercept_only<T: Send>(
    stops: &[(libc::c_long, &'static str)],
    work: impl FnOnce() -> T + Send,
    mut visit: impl FnMut(&Point) -> Option<i32>,
) -> T {
    std::thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        let worker = scope.spawn(move || {
            sender.send(install_filter(stops)).unwrap();
            work()
        });
        let listener = receiver.recv().unwrap();
        let mut number = 0;
        while !worker.is_finished() {
            let Some(call) = receive(&listener) else { continue };
            let name = stops.iter().find(|(stop, _)| *stop == libc::c_long::from(call.data.nr)).unwrap().1;
            let has_flags = libc::c_long::from(call.data.nr) == libc::SYS_renameat2;
            let is_exchange = has_flags && call.data.args[4] == u64::from(libc::RENAME_EXCHANGE);
            let error = visit(&Point { number, name, is_exchange, first_argument: call.data.args[0] });
            let is_made = error.is_none() && !name.contains("sync");
            let flags = if is_made { libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32 } else { 0 };
            let answer = libc::seccomp_notif_resp { id: call.id, val: 0, error: -error.unwrap_or(0), flags };
            // SAFETY: the request reads one such structure.
            unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw const answer) };
            number += 1;
        }
        worker.join().unwrap()
    })
}

/// The filter holds for this thread, and for those that it starts.
fn install_filter(stops: &[(libc::c_long, &str)]) -> OwnedFd {
    let instruction =
        |code: u32, k: u32, jt: usize| sock_filter { code: code as u16, jt: jt as u8, jf: 0, k };
    let mut filter = vec![instruction(BPF_LD | BPF_W | BPF_ABS, 0, 0)];
    let stop = |(index, (call, _)): (usize, &(_, _))| {
        instruction(BPF_JMP | BPF_JEQ | BPF_K, *call as u32, stops.len() - index)
    };
    filter.extend(stops.iter().enumerate().map(stop));
    filter.extend(
        [libc::SECCOMP_RET_ALLOW, libc::SECCOMP_RET_USER_NOTIF]
            .map(|verdict| instruction(BPF_RET | BPF_K, verdict, 0)),
    );
    let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
    // SAFETY: `program` points to `filter`, which outlives the call, and the new descriptor has no other owner.
    unsafe {
        libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
        let listener =
            libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &raw const program);
        assert!(listener >= 0, "seccomp: {}", std::io::Error::last_os_error());
        OwnedFd::from_raw_fd(listener as i32)
    }
}

/// Returns `None` if no call comes within a millisecond.
fn receive(listener: &OwnedFd) -> Option<libc::seccomp_notif> {
    let mut ready = libc::pollfd { fd: listener.as_raw_fd(), events: libc::POLLIN, revents: 0 };
    // SAFETY: all zeros are a valid notification, and each call writes only to the structure that it is given.
    unsafe {
        let mut call = std::mem::zeroed();
        let has_come = libc::poll(&raw mut ready, 1, 1) == 1 && ready.revents & libc::POLLIN != 0;
        (has_come && libc::ioctl(ready.fd, libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut call) == 0)
            .then_some(call)
    }
}
