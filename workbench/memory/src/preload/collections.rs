//! A vector and a hash table on pages of their own. Both are valid and empty when all zero.

use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};

use super::sys::{self, PAGE};

/// Growing returns `None` when the kernel refuses more memory.
pub struct PageVec<T> {
    address: usize,
    mapped_bytes: usize,
    len: usize,
    items: PhantomData<T>,
}

impl<T> Default for PageVec<T> {
    fn default() -> Self {
        PageVec { address: 0, mapped_bytes: 0, len: 0, items: PhantomData }
    }
}

impl<T: Copy> PageVec<T> {
    /// # Safety
    /// All-zero bytes must be a valid `T`.
    pub unsafe fn zeroed(len: usize) -> Option<Self> {
        let mapped_bytes = (len * size_of::<T>()).next_multiple_of(PAGE);
        let address = sys::map_private(mapped_bytes)?;
        Some(PageVec { address, mapped_bytes, len, items: PhantomData })
    }

    #[inline]
    pub fn push(&mut self, item: T) -> Option<()> {
        if (self.len + 1) * size_of::<T>() > self.mapped_bytes {
            self.grow()?;
        }
        // SAFETY: the mapping has room for one more.
        unsafe { (self.address as *mut T).add(self.len).write(item) };
        self.len += 1;
        Some(())
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    pub fn pop(&mut self) -> Option<T> {
        let last = *self.last()?;
        self.len -= 1;
        Some(last)
    }

    #[cold]
    fn grow(&mut self) -> Option<()> {
        let bytes = (self.mapped_bytes * 2).max(PAGE);
        self.address = match self.address {
            0 => sys::map_private(bytes)?,
            // SAFETY: the mapping is ours, and `&mut self` rules out references into it.
            address => unsafe { sys::remap(address, self.mapped_bytes, bytes) }?,
        };
        self.mapped_bytes = bytes;
        Some(())
    }
}

impl<T> PageVec<T> {
    fn items(&self) -> *mut [T] {
        let address = self.address.max(align_of::<T>());
        core::ptr::slice_from_raw_parts_mut(address as *mut T, self.len)
    }
}

impl<T> Deref for PageVec<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the first `len` items are initialised.
        unsafe { &*self.items() }
    }
}

impl<T> DerefMut for PageVec<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: the first `len` items are initialised, and ours alone.
        unsafe { &mut *self.items() }
    }
}

impl<T> Drop for PageVec<T> {
    fn drop(&mut self) {
        if self.address != 0 {
            // SAFETY: the mapping is ours, and is not used again.
            let _ = unsafe { sys::call(sys::number::MUNMAP, [self.address, self.mapped_bytes]) };
        }
    }
}

/// Maps keys other than 0 to values that are plain numbers, by open addressing.
#[derive(Default)]
pub struct Table<V> {
    slots: PageVec<(u64, V)>,
    len: usize,
}

impl<V: Copy> Table<V> {
    #[inline]
    pub fn get(&self, key: u64) -> Option<&V> {
        let (found, value) = self.slots.get(self.position(key)?)?;
        (*found == key).then_some(value)
    }

    #[cold]
    pub fn insert(&mut self, key: u64, value: V) -> Option<()> {
        if self.len * 2 >= self.slots.len() {
            // SAFETY: the values are plain numbers.
            let larger = unsafe { PageVec::zeroed((self.slots.len() * 2).max(256)) }?;
            let smaller = core::mem::replace(self, Table { slots: larger, len: 0 });
            smaller.iter().try_for_each(|(key, value)| self.insert(key, value))?;
        }
        let position = self.position(key)?;
        self.len += usize::from(self.slots[position].0 == 0);
        self.slots[position] = (key, value);
        Some(())
    }

    pub fn iter(&self) -> impl Iterator<Item = (u64, V)> {
        self.slots.iter().copied().filter(|&(key, _)| key != 0)
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn footprint(&self) -> usize {
        self.slots.mapped_bytes
    }

    /// Where the key is, or would go.
    #[inline]
    fn position(&self, key: u64) -> Option<usize> {
        let mask = self.slots.len().checked_sub(1)?;
        let mut position = spread(key) & mask;
        while ![key, 0].contains(&self.slots[position].0) {
            position = (position + 1) & mask;
        }
        Some(position)
    }
}

/// Mixes every bit of `key` into the low ones.
#[inline]
pub fn spread(key: u64) -> usize {
    let product = u128::from(key) * 0x9e37_79b9_7f4a_7c15;
    (product as u64 ^ (product >> 64) as u64) as usize
}
