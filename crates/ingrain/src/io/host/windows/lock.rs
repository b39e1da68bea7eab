//! Makes two updates of one file take turns.

use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::path::Path;
use std::ptr;

use windows_sys::Win32::System::Threading::{CreateMutexW, INFINITE, ReleaseMutex, WaitForSingleObject};

use super::wide;
use crate::io::host::fold_case;

/// A mutex that is named after the path. A lock on the file itself would keep readers out, and its
/// handle would be in the way of the rename. Drop it on the thread that took it.
pub struct UpdateLock(OwnedHandle);

impl UpdateLock {
    /// Waits for the lock on a resolved path. `None` if the system gives none.
    pub fn take(path: &Path) -> Option<Self> {
        let name = format!(r"Global\ingrain-{}", blake3::hash(fold_case(path).as_bytes()));
        // SAFETY: the name ends in a NUL, and the result is null or a handle that nothing else owns.
        let mutex =
            unsafe { HandleOrNull::from_raw_handle(CreateMutexW(ptr::null(), 0, wide(name.as_ref()).as_ptr())) };
        let mutex = OwnedHandle::try_from(mutex).ok()?;
        // SAFETY: the handle is open. If the holder is killed, the wait ends too.
        unsafe { WaitForSingleObject(mutex.as_raw_handle(), INFINITE) };
        Some(Self(mutex))
    }
}

impl Drop for UpdateLock {
    fn drop(&mut self) {
        // SAFETY: the handle is open.
        unsafe { ReleaseMutex(self.0.as_raw_handle()) };
    }
}
