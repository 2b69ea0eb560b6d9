//! What SQLite asks of its platform. The component has no clock, so the time comes with the call.

use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::Relaxed};

const UNKNOWN: i64 = i64::MIN;

static NOW: AtomicI64 = AtomicI64::new(UNKNOWN);
static WAS_MISSED: AtomicBool = AtomicBool::new(false);

/// Sets what `'now'` means, in milliseconds since 1970.
pub fn set_time(now: Option<i64>) {
    NOW.store(now.unwrap_or(UNKNOWN), Relaxed);
    WAS_MISSED.store(false, Relaxed);
}

/// Whether SQLite asked for a time that was not set. Its date functions then give NULL, and no error.
pub fn missed_the_time() -> bool {
    WAS_MISSED.load(Relaxed)
}

/// sqlite-wasm-rs links to these by name. Each returns 0 for success.
#[cfg(target_arch = "wasm32")]
#[allow(unsafe_code, reason = "C calls these, with pointers to memory that it owns")]
mod hooks {
    use std::sync::atomic::AtomicU64;

    use super::{NOW, Relaxed, UNKNOWN, WAS_MISSED};

    #[unsafe(no_mangle)]
    extern "C" fn sqlite_wasm_sleep(_microseconds: u32) {}

    #[unsafe(no_mangle)]
    extern "C" fn sqlite_wasm_now_ms(now: &mut i64) -> i32 {
        *now = NOW.load(Relaxed);
        WAS_MISSED.fetch_or(*now == UNKNOWN, Relaxed);
        (*now == UNKNOWN).into()
    }

    /// The bytes name temporary files in memory, so they need only differ from call to call.
    #[unsafe(no_mangle)]
    unsafe extern "C" fn sqlite_wasm_random(bytes: *mut u8, length: usize) -> i32 {
        static CALLS: AtomicU64 = AtomicU64::new(0);
        // SAFETY: the caller passes the parts of a mutable slice.
        let bytes = unsafe { std::slice::from_raw_parts_mut(bytes, length) };
        fastrand::Rng::with_seed(CALLS.fetch_add(1, Relaxed)).fill(bytes);
        0
    }

    /// No time zone is known, so `'localtime'` is an error.
    #[unsafe(no_mangle)]
    extern "C" fn sqlite_wasm_tz_offset(_seconds: i64, _offset: &mut i32) -> i32 {
        1
    }
}
