//! What the standard library lacks on wasm32-unknown-unknown, taken from WASI on either target.
//! Each call passes memory that is valid for the length given with it.

import!("wasi_snapshot_preview1", "random_get", fn random_get(at: *mut u8, len: usize) -> u32);
import!("wasi_snapshot_preview1", "clock_time_get", fn clock_time_get(clock: u32, precision: u64, nanos: *mut u64) -> u32);
import!("wasi_snapshot_preview1", "fd_write", fn fd_write(fd: u32, buffers: *const [usize; 2], count: usize, written: *mut usize) -> u32);

/// Fills `bytes` from the system's generator. There is no state for a snapshot to freeze.
pub fn fill_random(bytes: &mut [u8]) {
    let errno = unsafe { random_get(bytes.as_mut_ptr(), bytes.len()) };
    assert!(errno == 0, "random_get failed with errno {errno}");
}

/// Returns a number from the system's generator.
pub fn random() -> u64 {
    let mut bytes = [0; 8];
    fill_random(&mut bytes);
    u64::from_le_bytes(bytes)
}

/// A moment, in microseconds since 1970-01-01T00:00:00Z. Unlike `SystemTime` in WebAssembly, it can be earlier.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timestamp(pub i64);

impl Timestamp {
    /// Reads the host's clock.
    pub fn now() -> Self {
        let mut nanos = 0;
        let errno = unsafe { clock_time_get(0, 1000, &mut nanos) };
        assert!(errno == 0, "clock_time_get failed with errno {errno}");
        Self((nanos / 1000) as i64)
    }
}

impl std::ops::Add<std::time::Duration> for Timestamp {
    type Output = Self;
    fn add(self, length: std::time::Duration) -> Self {
        Self(self.0.saturating_add(length.as_micros().try_into().unwrap_or(i64::MAX)))
    }
}

/// A panic traps, and the host quotes the standard error of a call that trapped.
pub(crate) fn report_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let text = format!("{panic}\n");
        unsafe { fd_write(2, &[text.as_ptr() as usize, text.len()], 1, &mut 0) };
    }));
}
