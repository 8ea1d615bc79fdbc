//! A lock that the program cannot notice: it leaves `errno` alone, and can be held across its `fork`.

use std::cell::UnsafeCell;
use std::sync::atomic::{AtomicBool, Ordering};

pub struct Lock<T> {
    is_held: AtomicBool,
    value: UnsafeCell<T>,
}

// SAFETY: the value is reached only while the lock is held.
unsafe impl<T: Send> Sync for Lock<T> {}

impl<T> Lock<T> {
    pub const fn new(value: T) -> Self {
        Self { is_held: AtomicBool::new(false), value: UnsafeCell::new(value) }
    }

    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        self.acquire();
        // SAFETY: this thread holds the lock.
        let result = work(unsafe { &mut *self.value.get() });
        self.is_held.store(false, Ordering::Release);
        result
    }

    pub fn acquire(&self) {
        while self.is_held.swap(true, Ordering::Acquire) {
            std::thread::yield_now();
        }
    }

    /// # Safety
    /// The caller took the lock with [`Self::acquire`].
    pub unsafe fn release(&self) {
        self.is_held.store(false, Ordering::Release);
    }
}
