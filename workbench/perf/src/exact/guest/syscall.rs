//! The system calls that cannot simply be passed on to the kernel.

#![allow(non_upper_case_globals, reason = "the names of system calls")]

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use libc::*;

use super::dispatch::Thread;
use super::emit::Reg;
use super::exec::{Exec, ExecError};
use super::layout::{self, page_up};
use super::refusal::{self, Refusal};
use super::state::ARCH_SET_GS;
use super::sys::{self, Errno};
use super::{Locked, Process, procfs};

const ARCH_SET_FS: u64 = 0x1002;
const ARCH_GET_FS: u64 = 0x1003;
const ARCH_GET_GS: u64 = 0x1004;
const ARCH_SHSTK_ENABLE: u64 = 0x5001;
const PR_SET_SECCOMP: u64 = 22;
const PR_SET_SYSCALL_USER_DISPATCH: u64 = 59;
const RSEQ_CPU_ID_REGISTRATION_FAILED: i32 = -2;

pub enum Outcome {
    Returned(i64),
    /// It has set the registers itself.
    Jumped,
    /// A signal came first; the call is made after its handler.
    PutOff,
    ThreadEnded(u64),
}

impl From<Result<i64, Errno>> for Outcome {
    fn from(result: Result<i64, Errno>) -> Self {
        Outcome::Returned(result.unwrap_or_else(|Errno(errno)| -i64::from(errno)))
    }
}

impl Thread {
    /// Takes the lock and gives it back, since a call that can wait must not hold it.
    pub fn syscall(&mut self, mut process: Locked) -> Result<(Locked, Outcome), Refusal> {
        let registers = &self.state.registers;
        let number = i64::from(registers.get(Reg::RAX) as i32);
        let args = [7, 6, 2, 10, 8, 9].map(|register| registers.get(Reg(register)));
        let outcome = match (number, args[0]) {
            (SYS_brk, end) => Outcome::Returned(process.set_heap_end(end) as i64),
            (SYS_mmap | SYS_munmap | SYS_mprotect | SYS_pkey_mprotect | SYS_mremap, _) => {
                let result = process.change_mappings(number, args)?;
                self.forget_unloaded(&process);
                Outcome::Returned(result)
            }
            (SYS_rt_sigaction, _) => self.sigaction(&mut process, args).into(),
            (SYS_sigaltstack, _) => self.sigaltstack(args).into(),
            (SYS_rt_sigreturn | SYS_exit | SYS_fork | SYS_vfork | SYS_clone | SYS_clone3, _) => {
                match (self.hold_signals(), number) {
                    (None, _) => Outcome::PutOff,
                    (_, SYS_exit) => Outcome::ThreadEnded(args[0]),
                    (_, SYS_rt_sigreturn) => {
                        self.sigreturn(&mut process).map(|()| Outcome::Jumped)?
                    }
                    (Some(mask), _) => return self.spawn(process, number, args, mask),
                }
            }
            (SYS_execve, path) => return self.execve(process, AT_FDCWD, [path, args[1], args[2]]),
            (SYS_execveat, folder) => {
                return self.execve(process, folder as i32, [args[1], args[2], args[3]]);
            }
            (SYS_arch_prctl, ARCH_SET_FS) => {
                registers.fs.set(args[1]);
                Outcome::Returned(0)
            }
            (SYS_arch_prctl, ARCH_GET_FS) => {
                sys::write_words(args[1], &[registers.fs.get()]).map(|()| 0).into()
            }
            (SYS_arch_prctl, ARCH_GET_GS) => sys::write_words(args[1], &[0]).map(|()| 0).into(),
            (SYS_arch_prctl, ARCH_SET_GS) => return Err(Refusal::Behaviour("uses the gs segment")),
            (SYS_arch_prctl, ARCH_SHSTK_ENABLE) => Err(Errno(ENOTSUP)).into(),
            (SYS_prctl, PR_SET_SYSCALL_USER_DISPATCH) => {
                return Err(Refusal::Behaviour("intercepts its own system calls"));
            }
            // Without a filter, the call only asks whether filters exist.
            (SYS_seccomp, 0 | 1) | (SYS_prctl, PR_SET_SECCOMP) if args[2] != 0 => {
                return Err(Refusal::Behaviour(
                    "installs a seccomp filter, which would also bind the counter",
                ));
            }
            // The kernel cannot restart a copied critical section. With no CPU number, libraries do without.
            (SYS_rseq, area) => {
                sys::write(area.wrapping_add(4), &RSEQ_CPU_ID_REGISTRATION_FAILED.to_le_bytes())
                    .map(|()| 0)
                    .into()
            }
            // It would make our reserved address space real.
            (SYS_mlockall, _) => Outcome::Returned(0),
            // Bytes that the program has said need not be secret seed its hash tables, and so its count.
            (SYS_getrandom, buffer) if args[2] as u32 == GRND_INSECURE && args[1] <= 32 => {
                sys::write(buffer, &b"the same seed on every run, then"[..args[1] as usize])
                    .map(|()| args[1] as i64)
                    .into()
            }
            _ => {
                drop(process);
                let result = self.state.syscall(number, args);
                process = self.lock();
                if result == Some(-i64::from(EINTR)) {
                    self.note_interrupted(number, args);
                }
                result.map_or(Outcome::PutOff, |result| {
                    process.correct_result(number, args, result).into()
                })
            }
        };
        Ok((process, outcome))
    }

    fn execve(
        &mut self,
        process: Locked,
        folder: i32,
        args: [u64; 3],
    ) -> Result<(Locked, Outcome), Refusal> {
        let exec = match process.read_exec(folder, args) {
            Ok(exec) => exec,
            Err(ExecError::Fails(errno)) => return Ok((process, Err(errno).into())),
            Err(ExecError::Refused(refusal)) => return Err(refusal),
        };
        // The next image could not even say that it cannot.
        refusal::open_ledger(&process.ledger)?;
        let command = self.exec.insert(exec.command(&process.ledger));
        drop(exec);
        drop(process);
        let result = command.run(|number, args| self.state.syscall(number, args));
        Ok((self.lock(), result.map_or(Outcome::PutOff, Outcome::Returned)))
    }
}

impl Process {
    /// The kernel's `brk` heap is ours, so the program's is a mapping.
    fn set_heap_end(&mut self, end: u64) -> u64 {
        let (old, new) = (page_up(self.heap_end), page_up(end));
        let moved = layout::HEAP.contains(&end)
            && match new.cmp(&old) {
                std::cmp::Ordering::Greater => {
                    let flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
                    sys::syscall(
                        SYS_mmap,
                        [old, new - old, sys::READ_WRITE as u64, flags as u64, u64::MAX],
                    ) >= 0
                }
                std::cmp::Ordering::Less => sys::syscall(SYS_munmap, [new, old - new]) == 0,
                std::cmp::Ordering::Equal => true,
            };
        if moved {
            self.heap_end = end;
        }
        self.heap_end
    }

    fn change_mappings(&mut self, number: i64, mut args: [u64; 6]) -> Result<i64, Refusal> {
        // JavaScript engines ask for random addresses. One among our windows could later be wanted for a thread.
        if number == SYS_mmap
            && args[3] as i32 & MAP_FIXED == 0
            && layout::OWN_WINDOWS.contains(&args[0])
        {
            if args[3] as i32 & MAP_FIXED_NOREPLACE != 0 {
                return Ok(-i64::from(EEXIST));
            }
            args[0] = 0;
        }
        let span = |start: u64, bytes: u64| start..start.saturating_add(page_up(bytes));
        let replaced = match number {
            SYS_mmap => [(args[3] as i32 & MAP_FIXED != 0).then(|| span(args[0], args[1])), None],
            SYS_mremap => [
                Some(span(args[0], args[1])),
                (args[3] as i32 & MREMAP_FIXED != 0).then(|| span(args[4], args[2])),
            ],
            _ => [Some(span(args[0], args[1])), None],
        };
        for range in replaced.into_iter().flatten() {
            if range.start < layout::OWN_WINDOWS.end && layout::OWN_WINDOWS.start < range.end {
                return Err(Refusal::Behaviour("maps memory over the counter's own"));
            }
            let gone = self.code.forget(&range);
            if !gone.is_empty() {
                self.unloaded.extend(gone);
                self.states.iter().for_each(|state| state.wipe_tables());
            }
        }
        Ok(sys::syscall(number, args))
    }

    /// Replaces what the kernel has said about our executable with the same about the program's.
    fn correct_result(&self, number: i64, args: [u64; 6], result: i64) -> Result<i64, Errno> {
        let path_at = match number {
            SYS_open | SYS_readlink if result >= 0 => 0,
            SYS_openat | SYS_openat2 | SYS_readlinkat if result >= 0 => 1,
            _ => return Ok(result),
        };
        let path = sys::read_string(args[path_at]).unwrap_or_default();
        if !matches!(number, SYS_readlink | SYS_readlinkat) {
            self.correct_opened(&path, result)?;
        } else if procfs::own_file(&path) == Some(b"exe") {
            let name = self.exec.executable.as_os_str().as_bytes();
            let name = &name[..name.len().min(args[path_at + 2] as usize)];
            // Some callers count on a buffer that they have zeroed.
            sys::write(args[path_at + 1], &vec![0; result as usize])?;
            return sys::write(args[path_at + 1], name).map(|()| name.len() as i64);
        }
        Ok(result)
    }

    fn read_exec(&self, folder: i32, [path, argv, envp]: [u64; 3]) -> Result<Exec, ExecError> {
        let path = sys::read_string(path)?;
        let name = match path.as_slice() {
            path if procfs::own_file(path) == Some(b"exe") => {
                self.exec.executable.as_os_str().as_bytes().to_vec()
            }
            path if folder == AT_FDCWD || path.starts_with(b"/") => path.to_vec(),
            b"" => format!("/dev/fd/{folder}").into_bytes(),
            path => [format!("/dev/fd/{folder}/").as_bytes(), path].concat(),
        };
        Exec::resolve(OsString::from_vec(name), read_strings(argv)?, read_strings(envp)?)
    }
}

/// A list of C strings that ends with a null pointer, and may be one.
fn read_strings(list: u64) -> Result<Vec<OsString>, Errno> {
    let mut strings = Vec::new();
    while list != 0
        && let [string @ 1..=u64::MAX] = sys::read_words(list + 8 * strings.len() as u64)?
    {
        strings.push(OsString::from_vec(sys::read_string(string)?));
    }
    Ok(strings)
}
