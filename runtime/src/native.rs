//! C's constants, sizes and macros, for programs that call libc themselves.

use core::ffi::{c_char, c_int};

use crate::c;

// Tables of plain text hold no pointers, so they cost nothing when a program loads.
const CONSTANTS: &str = "\
    E2BIG=7 EACCES=13 EADDRINUSE=98 EADDRNOTAVAIL=99 EAGAIN=11 EBADF=9 EBUSY=16 ECHILD=10 \
    ECONNABORTED=103 ECONNREFUSED=111 ECONNRESET=104 EEXIST=17 EINPROGRESS=115 EINTR=4 EINVAL=22 \
    EIO=5 EISDIR=21 ELOOP=40 EMFILE=24 ENAMETOOLONG=36 ENOENT=2 ENOEXEC=8 ENOMEM=12 ENOSPC=28 \
    ENOSYS=38 ENOTCONN=107 ENOTDIR=20 ENOTEMPTY=39 EPERM=1 EPIPE=32 ERANGE=34 EROFS=30 ESRCH=3 \
    ETIMEDOUT=110 EWOULDBLOCK=11 EXDEV=18 O_RDONLY=0 O_WRONLY=1 O_RDWR=2 O_CREAT=64 O_EXCL=128 \
    O_TRUNC=512 O_APPEND=1024 O_NONBLOCK=2048 O_CLOEXEC=524288 F_GETFD=1 F_SETFD=2 F_GETFL=3 \
    F_SETFL=4 FD_CLOEXEC=1 SEEK_SET=0 SEEK_CUR=1 SEEK_END=2 F_OK=0 R_OK=4 W_OK=2 X_OK=1 POLLIN=1 \
    POLLOUT=4 POLLERR=8 POLLHUP=16 POLLNVAL=32 WNOHANG=1 PROT_NONE=0 PROT_READ=1 PROT_WRITE=2 \
    PROT_EXEC=4 MAP_SHARED=1 MAP_PRIVATE=2 MAP_ANONYMOUS=32 MADV_NORMAL=0 MADV_RANDOM=1 \
    MADV_SEQUENTIAL=2 MADV_WILLNEED=3 MADV_DONTNEED=4 SIGHUP=1 SIGINT=2 SIGQUIT=3 SIGILL=4 \
    SIGABRT=6 SIGBUS=7 SIGFPE=8 SIGKILL=9 SIGUSR1=10 SIGSEGV=11 SIGUSR2=12 SIGPIPE=13 SIGALRM=14 \
    SIGTERM=15 SIGCHLD=17 SIGCONT=18 SIGSTOP=19 SIGTSTP=20 SIGWINCH=28 CLOCK_REALTIME=0 \
    CLOCK_MONOTONIC=1 AF_UNIX=1 AF_INET=2 AF_INET6=10 SOCK_STREAM=1 SOCK_DGRAM=2 SOL_SOCKET=1 \
    SO_REUSEADDR=2";

const SIZES: &str = "\
    int=4 long=8 size_t=8 off_t=8 time_t=8 pid_t=4 socklen_t=4 pthread_t=8 pthread_cond_t=48 \
    pthread_rwlock_t=56 sigset_t=128 sigaction=152 timespec=16 timeval=16 pollfd=8 termios=60 \
    sockaddr_in=16 sockaddr_in6=28 sockaddr_storage=128";

const ARCHITECTURE_SIZES: &str = if cfg!(target_arch = "x86_64") {
    "pthread_attr_t=56 pthread_mutex_t=40 stat=144 epoll_event=12"
} else {
    "pthread_attr_t=64 pthread_mutex_t=48 stat=128 epoll_event=16"
};

fn look_up(table: &str, name: &[u8]) -> Option<i64> {
    let mut entries = table.split(' ').filter_map(|entry| entry.split_once('='));
    entries.find(|(key, _)| key.as_bytes() == name)?.1.parse().ok()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn nurl_native_constant(name: *const c_char) -> i64 {
    // SAFETY: `name` is a NURL `s`.
    look_up(CONSTANTS, unsafe { c::bytes_of(name) }).unwrap_or(-1)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn nurl_native_sizeof(name: *const c_char) -> i64 {
    // SAFETY: `name` is a NURL `s`.
    let name = unsafe { c::bytes_of(name) };
    let name = name.strip_prefix(b"struct ").unwrap_or(name);
    look_up(SIZES, name).or_else(|| look_up(ARCHITECTURE_SIZES, name)).unwrap_or(-1)
}

#[unsafe(no_mangle)]
extern "C" fn nurl_errno_get() -> i64 {
    c::errno().into()
}

#[unsafe(no_mangle)]
extern "C" fn nurl_errno_set(number: i64) {
    c::set_errno(number as c_int);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn nurl_peek_i32(base: *const i32, index: isize) -> i32 {
    // SAFETY: the caller passes an element's address.
    unsafe { base.offset(index).read_unaligned() }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn nurl_poke_i32(base: *mut i32, index: isize, value: i32) {
    // SAFETY: the caller passes an element's address.
    unsafe { base.offset(index).write_unaligned(value) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn nurl_peek_f32(base: *const f32, index: isize) -> f64 {
    // SAFETY: the caller passes an element's address.
    unsafe { base.offset(index).read_unaligned() }.into()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn nurl_poke_f32(base: *mut f32, index: isize, value: f64) {
    // SAFETY: the caller passes an element's address.
    unsafe { base.offset(index).write_unaligned(value as f32) }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn the_tables_agree_with_the_c_headers() {
        let headers = "errno fcntl netinet/in poll pthread signal sys/epoll sys/mman sys/socket \
            sys/stat sys/time sys/wait termios time unistd";
        let mut source: String =
            headers.split(' ').map(|h| format!("#include <{h}.h>\n")).collect();
        for (name, value) in CONSTANTS.split(' ').map(|entry| entry.split_once('=').unwrap()) {
            source += &format!("_Static_assert({name} == {value}, \"{name}\");\n");
        }
        for entry in SIZES.split(' ').chain(ARCHITECTURE_SIZES.split(' ')) {
            let (name, size) = entry.split_once('=').unwrap();
            let is_struct = !name.ends_with("_t") && !matches!(name, "int" | "long");
            let keyword = if is_struct { "struct" } else { "" };
            source += &format!("_Static_assert(sizeof({keyword} {name}) == {size}, \"{name}\");\n");
        }
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("tables.c");
        std::fs::write(&path, source).unwrap();
        assert!(Command::new("gcc").arg("-fsyntax-only").arg(path).status().unwrap().success());
    }
}
