// The leak that `--leak` switches on. Safe NURL cannot leak, so this is the one unsafe function.

$ `stdlib/core/string.nu`

unsafe @ leak_copy String line → v {
    : String copy ( string_clone line )
    ( mem_forget copy )
}
