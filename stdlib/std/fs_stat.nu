// What the system knows about a file. Part of `std/fs`.

$ `stdlib/std/fs.nu`

/// A file's metadata. Times are Unix seconds with their nanoseconds.
: FileStat {
    i mode i size i mtime i mtime_ns i uid i gid i nlink i ino
    i dev i rdev i blocks i blksize i atime i atime_ns i ctime i ctime_ns
}

/// A file system's size and use, as `statvfs` gives them.
: FsStat { i bsize i frsize i blocks i bfree i bavail i files i ffree i favail i flag i namemax }

/// A kind that is none of the others.
: i FS_KIND_UNKNOWN 0
/// A regular file.
: i FS_KIND_FILE 1
/// A directory.
: i FS_KIND_DIR 2
/// A symbolic link.
: i FS_KIND_SYMLINK 3
/// A character device.
: i FS_KIND_CHARDEV 4
/// A block device.
: i FS_KIND_BLOCKDEV 5
/// A named pipe.
: i FS_KIND_FIFO 6
/// A socket.
: i FS_KIND_SOCKET 7

: i __AT_CWD -100
: i __AT_NO_FOLLOW 0x100
: i __AT_EMPTY_PATH 0x1000
: i __STATX_BASIC 0x7ff

// `struct statx`, unlike `struct stat`, is the same on every architecture.
: _Timestamp { i seconds u32 nanoseconds }
: _Spare { i w0 i w1 i w2 i w3 i w4 i w5 i w6 }
: _Statx {
    u32 mask u32 blksize i attributes u32 nlink u32 uid u32 gid u16 mode i ino i size i blocks i attributes_mask
    _Timestamp atime _Timestamp btime _Timestamp ctime _Timestamp mtime
    u32 rdev_major u32 rdev_minor u32 dev_major u32 dev_minor _Spare spare _Spare more_spare
}

: _Statvfs { i bsize i frsize i blocks i bfree i bavail i files i ffree i favail i fsid i flag i namemax _Spare spare }

: _TimePair { i atime i atime_ns i mtime i mtime_ns }

// C's `makedev`.
@ __device i major i minor → i { | | << & major -4096 32 << & major 4095 8 | << & minor -256 12 & minor 255 }

@ __stat i base s path i flags → !FileStat IoErr {
    : ~ _Statx x @ _Statx {}
    \ ( __io_status ( __c_statx base path flags __STATX_BASIC x ) )
    @ !FileStat IoErr { T @ FileStat {
            . x mode . x size . . x mtime seconds . . x mtime nanoseconds . x uid . x gid . x nlink . x ino
            ( __device . x dev_major . x dev_minor ) ( __device . x rdev_major . x rdev_minor ) . x blocks . x blksize
            . . x atime seconds . . x atime nanoseconds . . x ctime seconds . . x ctime nanoseconds
        } }
}

/// The metadata of the file that `path` leads to.
///     ( write_file `measured` `abc` )
///     . ( res_unwrap [FileStat IoErr] ( fs_stat `measured` ) ) size  // => 3
@ fs_stat s path → !FileStat IoErr { ( __stat __AT_CWD path 0 ) }

/// The metadata of `path` itself, even if it is a link.
///     ( fs_symlink `.` `here` )
///     ( stat_is_symlink ( res_unwrap [FileStat IoErr] ( fs_lstat `here` ) ) )  // => T
@ fs_lstat s path → !FileStat IoErr { ( __stat __AT_CWD path __AT_NO_FOLLOW ) }

/// The metadata of an open descriptor.
@ fs_fstat i fd → !FileStat IoErr { ( __stat fd `` __AT_EMPTY_PATH ) }

/// The size and use of the file system that holds `path`.
///     >= . ( res_unwrap [FsStat IoErr] ( fs_statfs `.` ) ) namemax 14  // => T
@ fs_statfs s path → !FsStat IoErr {
    : ~ _Statvfs x @ _Statvfs {}
    \ ( __io_status ( __c_statvfs path x ) )
    @ !FsStat IoErr { T @ FsStat {
            . x bsize . x frsize . x blocks . x bfree . x bavail . x files . x ffree . x favail . x flag . x namemax
        } }
}

/// One of the `FS_KIND_` constants.
///     ( stat_kind @ FileStat { 0x4000 } )  // => 2
@ stat_kind FileStat st → i {
    ?? & >> . st mode 12 15 {
        1 → FS_KIND_FIFO
        2 → FS_KIND_CHARDEV
        4 → FS_KIND_DIR
        6 → FS_KIND_BLOCKDEV
        8 → FS_KIND_FILE
        10 → FS_KIND_SYMLINK
        12 → FS_KIND_SOCKET
        _ → FS_KIND_UNKNOWN
    }
}

/// The permission bits, with set-user-id, set-group-id and sticky.
///     ( stat_mode_bits @ FileStat { 0x81a4 } )  // => 420
@ stat_mode_bits FileStat st → i { & . st mode 4095 }

/// Whether it is a regular file.
@ stat_is_file FileStat st → b { == ( stat_kind st ) FS_KIND_FILE }

/// Whether it is a directory.
@ stat_is_dir FileStat st → b { == ( stat_kind st ) FS_KIND_DIR }

/// Whether it is a symbolic link.
@ stat_is_symlink FileStat st → b { == ( stat_kind st ) FS_KIND_SYMLINK }

/// The kind and permissions as `ls -l` shows them.
///     ( stat_mode_string @ FileStat { 0x43ff } )  // => `drwxrwxrwt`
///     ( stat_mode_string @ FileStat { 0x89a4 } )  // => `-rwSr--r--`
@ stat_mode_string FileStat st → String {
    : String text ( string_new )
    ( string_push_char text ( nurl_str_get `?-dlcbps` ( stat_kind st ) ) )
    : ~ i class 0
    ~ < class 3 {
        : i bits >> . st mode - 6 * class 3
        : i special & >> . st mode - 11 class 1
        ( string_push_str text ? & bits 4 `r` `-` )
        ( string_push_str text ? & bits 2 `w` `-` )
        ( string_push_char text ( nurl_str_get ? == class 2 `-xTt` `-xSs` + * special 2 & bits 1 ) )
        = class + class 1
    }
    text
}

/// Sets the access and modification times, of a link itself unless `follow`.
///     ( write_file `dated` `` ) ( fs_set_times `dated` 1 0 86400 0 T )
///     . ( res_unwrap [FileStat IoErr] ( fs_stat `dated` ) ) mtime  // => 86400
@ fs_set_times s path i atime i atime_ns i mtime i mtime_ns b follow → !v IoErr {
    : ~ _TimePair times @ _TimePair { atime atime_ns mtime mtime_ns }
    ( __io_status ( __c_utimensat __AT_CWD path times ? follow 0 __AT_NO_FOLLOW ) )
}

// `struct passwd` and `struct group` both start with the name.
: _Account { i name _Spare rest }

: i __ERANGE 34

unsafe @ __account_name i id b is_group → ?String {
    : ~ i room 1024
    ~ <= room 0x4000000 {
        : RawBlock strings ( raw_block room )
        : *u to ( raw_block_ptr strings )
        : ~ _Account account @ _Account {}
        : ~ i found 0
        : i error ? is_group ( __c_getgrgid_r id account to room found ) ( __c_getpwuid_r id account to room found )
        ? != found 0 { ^ @ ?String { T ( string_from # s . account name ) } } {}
        ? != error __ERANGE { break } {}
        = room * room 4
    }
    @ ?String { F }
}

/// The name of a user.
///     ( fs_user_name 0 )  // => T `root`
@ fs_user_name i uid → ?String { ( __account_name uid F ) }

/// The name of a group.
///     ( fs_group_name 2147480001 )  // => F
@ fs_group_name i gid → ?String { ( __account_name gid T ) }

@ __path_type ! FileStat IoErr found → i {
    ?? found {
        T stat → ? ( __is_between ( stat_kind stat ) FS_KIND_FILE FS_KIND_SYMLINK ) ( stat_kind stat ) 4
        F _ → 0
    }
}

/// 0 for nothing, 1 for a file, 2 for a directory, 3 for a link, 4 for anything else.
///     ( nurl_path_type `/dev/null` )  // => 4
@ nurl_path_type s path → i { ( __path_type ( fs_lstat path ) ) }

/// `nurl_path_type` of what a link leads to.
///     ( nurl_path_type_follow `no such file` )  // => 0
@ nurl_path_type_follow s path → i { ( __path_type ( fs_stat path ) ) }

& `c` @ __c_getgrgid_r u32 id inout _Account account * u strings i room inout i found → i32

& `c` @ __c_getpwuid_r u32 id inout _Account account * u strings i room inout i found → i32

& `c` @ __c_statvfs s path inout _Statvfs out → i32

& `c` @ __c_statx i32 base s path i32 flags u32 mask inout _Statx out → i32

& `c` @ __c_utimensat i32 base s path inout _TimePair times i32 flags → i32
