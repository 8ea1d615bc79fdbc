//! A hash table in memory of its own, out of reach of the heap that it describes.

use crate::sys;

const FIRST_CAPACITY: usize = 1 << 12;

/// Open addressing. Key 0 marks an empty slot, so all zeroes must be a valid `V`.
pub struct Table<V: 'static> {
    slots: &'static mut [(usize, V)],
    count: usize,
}

impl<V: Copy> Table<V> {
    pub const fn new() -> Self {
        Self { slots: &mut [], count: 0 }
    }

    pub fn get(&mut self, key: usize) -> Option<&mut V> {
        let index = self.position(key);
        self.slots.get_mut(index).filter(|slot| key != 0 && slot.0 == key).map(|slot| &mut slot.1)
    }

    /// `None` where there is no memory to grow.
    pub fn insert(&mut self, key: usize, value: V) -> Option<()> {
        if self.count * 2 >= self.slots.len() {
            self.grow()?;
        }
        let index = self.position(key);
        let slot = self.slots.get_mut(index)?;
        self.count += usize::from(slot.0 == 0);
        *slot = (key, value);
        Some(())
    }

    pub fn remove(&mut self, key: usize) {
        if self.get(key).is_none() {
            return;
        }
        self.count -= 1;
        let mask = self.slots.len() - 1;
        let mut hole = self.position(key);
        let mut next = (hole + 1) & mask;
        // Move back each later entry of the run whose search would otherwise stop at the hole.
        while self.slots[next].0 != 0 {
            let displacement = next.wrapping_sub(self.home(self.slots[next].0)) & mask;
            if displacement >= next.wrapping_sub(hole) & mask {
                self.slots[hole] = self.slots[next];
                hole = next;
            }
            next = (next + 1) & mask;
        }
        self.slots[hole].0 = 0;
    }

    pub fn entries(&self) -> impl Iterator<Item = (usize, V)> {
        self.slots.iter().copied().filter(|slot| slot.0 != 0)
    }

    fn home(&self, key: usize) -> usize {
        (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) & self.slots.len().wrapping_sub(1)
    }

    /// The key's slot, or the empty one where it would go.
    fn position(&self, key: usize) -> usize {
        let mut index = self.home(key);
        while self.slots.get(index).is_some_and(|slot| slot.0 != 0 && slot.0 != key) {
            index = (index + 1) & (self.slots.len() - 1);
        }
        index
    }

    fn grow(&mut self) -> Option<()> {
        let capacity = (self.slots.len() * 2).max(FIRST_CAPACITY);
        let start = sys::map_zeroes(capacity * size_of::<(usize, V)>())?;
        // SAFETY: the mapping is new, large enough, and all empty slots.
        let slots = unsafe { core::slice::from_raw_parts_mut(start as *mut _, capacity) };
        let old = core::mem::replace(self, Self { slots, count: 0 });
        for (key, value) in old.entries() {
            self.insert(key, value);
        }
        if !old.slots.is_empty() {
            // SAFETY: the old slots were a mapping of that size, and are used no more.
            unsafe { sys::munmap(old.slots.as_ptr() as usize, size_of_val(old.slots)) };
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    #[test]
    fn it_agrees_with_a_standard_map() {
        let (mut table, mut expected) = (super::Table::new(), HashMap::new());
        let mut seed = 1usize;
        for step in 0..200_000 {
            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let key = 16 * (1 + (seed >> 40) % 12_000);
            assert_eq!(table.get(key), expected.get_mut(&key));
            if seed >> 63 == 0 {
                table.insert(key, step);
                expected.insert(key, step);
            } else {
                table.remove(key);
                expected.remove(&key);
            }
        }
        assert_eq!(table.entries().collect::<HashMap<_, _>>(), expected);
    }
}
