//! The addresses of interpreted functions. Each is real code, so C can call it: as a thread, a fiber or a comparator.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};
use std::{io, ptr};

use super::x86_64::{self, Stub};
use super::{Registers, Returned, Signature};
use crate::activation::Activation;
use crate::code::{Link, Op};
use crate::execute::execute;
use crate::fault::Fault;

const MAX_STUBS: usize = 1 << 22;
const STUBS_PER_PAGE: usize = 4096 / size_of::<Stub>();

static STUBS: OnceLock<usize> = OnceLock::new();
/// How many have been handed out, and how many of those can be called.
static RESERVED: AtomicUsize = AtomicUsize::new(0);
static SEALED: AtomicUsize = AtomicUsize::new(0);

pub struct Callable {
    name: String,
    signature: Signature,
    /// Set when its image is complete.
    entry: AtomicPtr<Op>,
}

impl Callable {
    /// Gives its address too, which works after [`Self::seal`].
    pub fn new(name: String, signature: Signature) -> io::Result<(&'static Self, u64)> {
        let callable = crate::leak(Self { name, signature, entry: AtomicPtr::default() });
        let index = RESERVED.fetch_add(1, Ordering::Relaxed);
        let address = stubs()? + index * size_of::<Stub>();
        if index >= MAX_STUBS {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        // SAFETY: the stub is in the mapping, past the pages that are sealed.
        unsafe { (address as *mut Stub).write(x86_64::stub(ptr::from_ref(callable) as u64)) };
        Ok((callable, address as u64))
    }

    pub fn define(&self, entry: &'static Op) {
        self.entry.store(ptr::from_ref(entry).cast_mut(), Ordering::Release);
    }

    /// Makes the stubs so far executable, and no longer writable.
    pub fn seal() -> io::Result<()> {
        let count = RESERVED.load(Ordering::Relaxed);
        let whole_pages = count.next_multiple_of(STUBS_PER_PAGE);
        let (start, size) = (stubs()? as *mut libc::c_void, whole_pages * size_of::<Stub>());
        // SAFETY: the pages are of the mapping, and no more stubs go into them.
        if unsafe { libc::mprotect(start, size, libc::PROT_READ | libc::PROT_EXEC) } != 0 {
            return Err(io::Error::last_os_error());
        }
        RESERVED.store(whole_pages, Ordering::Relaxed);
        SEALED.store(count, Ordering::Release);
        Ok(())
    }

    #[inline]
    pub fn at(address: u64) -> Option<&'static Self> {
        let offset = (address as usize).wrapping_sub(*STUBS.get()?);
        let is_stub = offset.is_multiple_of(size_of::<Stub>())
            && offset / size_of::<Stub>() < SEALED.load(Ordering::Acquire);
        // SAFETY: a sealed stub names a callable that is never freed, or is all zeros.
        is_stub.then(|| unsafe {
            (x86_64::callable_of(&*(address as *const Stub)) as *const Self).as_ref()
        })?
    }

    pub fn entry(&self) -> *const Op {
        self.entry.load(Ordering::Acquire)
    }

    /// Calls a function of integers.
    pub fn call(&self, arguments: &[u64]) -> u64 {
        self.answer(|register| arguments[register])[0]
    }

    fn answer(&self, register: impl Fn(usize) -> u64) -> Returned {
        if let Some(reason) = self.signature.obstacle {
            Fault::CannotCall { name: &self.name, reason }.report();
        }
        // SAFETY: the frame gets its arguments and a link that leads back here.
        Activation::enter(|activation| unsafe {
            let frame = activation.stack.start();
            self.signature.answer(register, frame, |result| {
                let (resume, caller) = (ptr::null(), ptr::null_mut());
                frame.cast::<Link>().write(Link { resume, caller, result, result_flag: 0 });
                execute(activation, self.entry());
            })
        })
    }
}

fn stubs() -> io::Result<usize> {
    if let Some(&start) = STUBS.get() {
        return Ok(start);
    }
    let (size, rights) = (MAX_STUBS * size_of::<Stub>(), libc::PROT_READ | libc::PROT_WRITE);
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: the kernel picks the place.
    match unsafe { libc::mmap(ptr::null_mut(), size, rights, flags, -1, 0) } {
        libc::MAP_FAILED => Err(io::Error::last_os_error()),
        start => Ok(*STUBS.get_or_init(|| start as usize)),
    }
}

/// Where every stub leads.
pub(super) unsafe extern "C" fn answer(
    callable: &Callable,
    registers: &[u64; Registers::ON_STACK],
    stack: *const u64,
    returned: *mut Returned,
) {
    // SAFETY: C has put the arguments that the signature asks for on its stack, and the stub gives room for the result.
    unsafe {
        let on_stack = |register| stack.add(register - Registers::ON_STACK).read();
        let word =
            |register| registers.get(register).copied().unwrap_or_else(|| on_stack(register));
        returned.write(callable.answer(word));
    }
}
