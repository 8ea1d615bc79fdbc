//! What each C function that the library calls can do. One that is not listed needs `ffi`.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::Capability;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Nothing but the process itself, its arguments and standard streams, the clocks and random bytes.
    Inside,
    /// Whatever its descriptor stands for. [`descriptors_of`] says what that is.
    Descriptor,
    Outside(Capability),
}

const MEMORY_AND_TEXT: &str = "
    malloc calloc realloc free munmap madvise mprotect memchr memcmp memcpy memmem memmove memset strcmp strdup strlen
    strncmp strnlen strpbrk strstr fnmatch atof atoll strtod nurl_strdup nurl_strdup_n nurl_str_int nurl_str_float
    nurl_fast_atof nurl_fast_atof_ex __nurl_format_int __nurl_format_float __nurl_own_text __nurl_message
    nurl_alloc_count __nurl_start_counting __nurl_wipe_stack
    __nurl_count_obtained __nurl_count_released nurl_dirent_name
    fabs sqrt cbrt floor ceil trunc round rint log log2 log10 exp sin cos tan erf erfc pow hypot atan2";

const STANDARD_STREAMS: &str = "
    puts printf nurl_print nurl_println nurl_eprint nurl_eprintln nurl_print_int nurl_println_int nurl_eprint_int
    nurl_eprintln_int nurl_print_bytes nurl_flush_stdout nurl_flush_stderr __nurl_flush_process nurl_print_buf_start
    nurl_print_buf_stop nurl_print_buf_reset nurl_read_int nurl_read_line __nurl_read_line nurl_read_stdin
    nurl_stdin_read nurl_stdin_eof";

const THE_PROCESS: &str = "
    __nurl_start __nurl_abort __nurl_out_of_memory __nurl_call nurl_exit _exit alarm nurl_argc nurl_argv nurl_version
    nurl_cpu_x86_v3 nurl_errno_get nurl_errno_set nurl_native_constant nurl_native_sizeof sysconf
    clock_gettime clock_nanosleep localtime_r tzset getrandom";

const THREADS_AND_FIBERS: &str = "
    pthread_create pthread_detach pthread_join pthread_mutex_lock pthread_mutex_trylock pthread_mutex_unlock
    pthread_cond_broadcast pthread_cond_clockwait pthread_cond_signal pthread_cond_wait __nurl_crash_thread_start
    __nurl_fiber_prepare __nurl_fiber_switch epoll_create1 epoll_ctl epoll_wait eventfd eventfd_read eventfd_write
    __asan_unpoison_memory_region __sanitizer_annotate_contiguous_container __sanitizer_finish_switch_fiber
    __sanitizer_start_switch_fiber __tsan_create_fiber __tsan_destroy_fiber __tsan_get_current_fiber
    __tsan_switch_to_fiber";

const DESCRIPTORS: &str = "close dup2 fcntl lseek mmap poll read write";

const FILES: &str = "
    access chdir chmod closedir fsync ftruncate getcwd link mkdir mkdtemp mkostemp open opendir readdir readlink
    realpath rename rmdir statvfs statx symlink truncate unlink utimensat clearerr fclose feof ferror fflush fileno
    fopen fputc fputs fread fseek ftell fwrite nurl_read_file nurl_dir_list_open nurl_dir_list_next nurl_dir_list_close
    __nurl_close_file";

const NET: &str = "
    accept4 bind connect freeaddrinfo getaddrinfo getnameinfo getsockname getsockopt listen send setsockopt shutdown
    socket nurl_signal_trigger_shutdown";

const OS: &str = "
    getenv setenv unsetenv __nurl_environment execvp fork kill waitpid getpid getuid getgrgid_r getpwuid_r pipe pipe2
    posix_spawnp posix_spawn_file_actions_adddup2 posix_spawn_file_actions_destroy posix_spawn_file_actions_init
    signal sigaddset sigtimedwait pthread_sigmask nurl_signal_install_shutdown";

/// Each listed symbol.
pub fn foreign_functions() -> &'static FxHashMap<&'static str, Reach> {
    static TABLE: LazyLock<FxHashMap<&str, Reach>> = LazyLock::new(|| {
        let inside = [MEMORY_AND_TEXT, STANDARD_STREAMS, THE_PROCESS, THREADS_AND_FIBERS];
        let outside = [(FILES, Capability::Files), (NET, Capability::Net), (OS, Capability::Os)];
        (inside.map(|symbols| (symbols, Reach::Inside)).into_iter())
            .chain([(DESCRIPTORS, Reach::Descriptor)])
            .chain(outside.map(|(symbols, capability)| (symbols, Reach::Outside(capability))))
            .flat_map(|(symbols, reach)| symbols.split_whitespace().map(move |name| (name, reach)))
            .collect()
    });
    &TABLE
}

/// What the descriptors are that a program uses through a module of the library.
pub(super) fn descriptors_of(module: &str) -> Option<Capability> {
    match module {
        "stdlib/std/net.nu" => Some(Capability::Net),
        "stdlib/std/process.nu" | "stdlib/std/process_child.nu" => Some(Capability::Os),
        // A reader is on standard input, or else on a file that it took `files` to open.
        "stdlib/std/bufio.nu" => None,
        _ => Some(Capability::Files),
    }
}

/// Calls within the library whose arguments are fixed: `NURL_WORKERS`, `NURL_TEST`, and a mapping of no file.
pub(super) const HARMLESS_CALLS: [(&str, &str); 3] =
    [("__start_workers", "getenv"), ("__test_chosen", "getenv"), ("__stack_map", "mmap")];
