//! Adds a coverage build's counts to its `.gcda` file.
//!
//! The compiler supplies the file as it would be after no run, so this needs to know only where
//! the counters lie in it. Nothing here allocates: it also runs after a crash.

use core::ffi::{CStr, c_int};
use core::ptr::null_mut;
use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicPtr, AtomicU64};

use crate::c;
use crate::sys::{self, close, flock, ftruncate, lseek, mkdir, mmap, munmap, open, pread, pwrite};

const HEADER_WORDS: usize = 3;
const COUNTERS: u32 = 0x01a1_0000;
const SUMMARY: u32 = 0xa300_0000;
const PATH_MAX: usize = 4096;

const CREATE_READ_WRITE: c_int = 0o2 | 0o100 | 0o2000000;
const EXCLUSIVE_LOCK: c_int = 2;

static TEMPLATE: AtomicPtr<u32> = AtomicPtr::new(null_mut());
static COUNTS: AtomicPtr<AtomicU64> = AtomicPtr::new(null_mut());

struct Registered {
    template: &'static [u32],
    path: &'static CStr,
    counts: &'static [AtomicU64],
}

/// `template` is a whole data file, followed by its NUL-terminated path.
#[unsafe(no_mangle)]
extern "C" fn __nurl_coverage_start(template: *mut u32, counts: *mut AtomicU64) {
    TEMPLATE.store(template, Relaxed);
    COUNTS.store(counts, Relaxed);
    sys::atexit(dump_at_exit);
    c::pthread_atfork(None, None, Some(forget_parents_counts));
}

extern "C" fn dump_at_exit() {
    dump();
}

extern "C" fn forget_parents_counts() {
    registered()
        .iter()
        .flat_map(|registered| registered.counts)
        .for_each(|count| count.store(0, Relaxed));
}

fn registered() -> Option<Registered> {
    let start = TEMPLATE.load(Relaxed).cast_const();
    if start.is_null() {
        return None;
    }
    // SAFETY: the compiler wrote the template, whose records end with a zero tag and a zero length. The path follows
    // them, and there is one count for each counter in them.
    unsafe {
        let (mut length, mut counters) = (HEADER_WORDS, 0);
        while *start.add(length) != 0 {
            let words = *start.add(length + 1) as usize;
            counters += if *start.add(length) == COUNTERS { words / 2 } else { 0 };
            length += 2 + words;
        }
        Some(Registered {
            template: core::slice::from_raw_parts(start, length + 2),
            path: CStr::from_ptr(start.add(length + 2).cast()),
            counts: core::slice::from_raw_parts(COUNTS.load(Relaxed), counters),
        })
    }
}

/// Called when the process is about to end, or be replaced. A second call adds only what has run since.
pub fn dump() {
    let Some(registered) = registered() else { return };
    let mut path = [0; PATH_MAX];
    if relocate(registered.path.to_bytes(), &mut path)
        .and_then(|length| add_to_file(&mut path[..=length], &registered))
        .is_none()
    {
        // SAFETY: the format takes two C strings, and both are.
        unsafe {
            c::fprintf(
                c::stderr,
                c"nurl: cannot write the coverage counts to %s: %s\n".as_ptr(),
                path.as_ptr(),
                c::strerror(c::errno()),
            )
        };
    }
}

/// Writes the path as `GCOV_PREFIX` and `GCOV_PREFIX_STRIP` have it, and returns its length.
fn relocate(original: &[u8], path: &mut [u8; PATH_MAX]) -> Option<usize> {
    let prefix = sys::variable(c"GCOV_PREFIX");
    let digits = sys::variable(c"GCOV_PREFIX_STRIP").iter().take_while(|it| it.is_ascii_digit());
    let strip = digits.fold(0, |count, digit| PATH_MAX.min(10 * count + usize::from(digit - b'0')));
    let slashes = (0..original.len()).filter(|&at| original[at] == b'/');
    let kept = &original[slashes.take(strip + 1).last().unwrap_or(0)..];
    let prefix = if prefix.is_empty() && strip > 0 { b"." } else { prefix };
    let room = path[..PATH_MAX - 1].get_mut(..prefix.len() + kept.len())?;
    room.iter_mut().zip(prefix.iter().chain(kept)).for_each(|(to, &from)| *to = from);
    Some(room.len())
}

/// `path` ends with its NUL.
fn add_to_file(path: &mut [u8], registered: &Registered) -> Option<()> {
    for at in 1..path.len() {
        if path[at] == b'/' {
            path[at] = 0;
            // SAFETY: the path has just been ended there.
            unsafe { mkdir(path.as_ptr().cast(), 0o777) };
            path[at] = b'/';
        }
    }
    // SAFETY: the path is NUL-terminated.
    let file = unsafe { open(path.as_ptr().cast(), CREATE_READ_WRITE, 0o666) };
    if file < 0 {
        return None;
    }
    flock(file, EXCLUSIVE_LOCK);
    let added = add_to_locked_file(file, registered);
    // SAFETY: the descriptor is ours.
    unsafe { close(file) };
    added
}

fn add_to_locked_file(file: c_int, Registered { template, counts, .. }: &Registered) -> Option<()> {
    let (size, mut header) = (size_of_val(*template), [0u32; HEADER_WORDS]);
    // SAFETY: each call gets a buffer with its own length, and the mapping covers just the file, which is locked.
    unsafe {
        pread(file, header.as_mut_ptr().cast(), size_of_val(&header), 0);
        // The stamp in the header differs if the counts are of another build.
        let is_ours = template.starts_with(&header) && lseek(file, 0, sys::SEEK_END) == size as i64;
        if !is_ours
            && (ftruncate(file, 0) != 0
                || pwrite(file, template.as_ptr().cast(), size, 0) != size as isize)
        {
            return None;
        }
        let mapped = mmap(0, size, sys::PROT_READ_WRITE, sys::MAP_SHARED, file, 0);
        if mapped == -1 {
            return None;
        }
        add_counts(
            core::slice::from_raw_parts_mut(mapped as *mut u32, template.len()),
            template,
            counts,
        );
        munmap(mapped as usize, size);
    }
    Some(())
}

fn add_counts(words: &mut [u32], template: &[u32], counts: &[AtomicU64]) -> Option<()> {
    let (mut at, mut counts) = (HEADER_WORDS, counts.iter());
    while let &[tag, length, ..] = template.get(at..)? {
        let body = words.get_mut(at + 2..at + 2 + length as usize)?;
        match (tag, body) {
            (COUNTERS, body) => {
                for ([low, high], count) in body.as_chunks_mut().0.iter_mut().zip(&mut counts) {
                    let sum = (u64::from(*high) << 32 | u64::from(*low))
                        .saturating_add(count.swap(0, Relaxed));
                    (*low, *high) = (sum as u32, (sum >> 32) as u32);
                }
            }
            (SUMMARY, [_, _, runs]) => *runs = runs.saturating_add(1),
            _ => {}
        }
        at += 2 + length as usize;
    }
    Some(())
}
