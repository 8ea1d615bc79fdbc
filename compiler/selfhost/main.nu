// A NURL compiler in NURL. It prints LLVM IR; docs/selfhost.md states its subset.

$ `compiler.nu`
$ `schedule.nu`

: i USAGE_STATUS 2

@ main → i {
    ? != ( nurl_argc ) 3 {
        ( nurl_eprintln `usage: selfhost LIBRARY PROGRAM.nu > PROGRAM.ll\n\nLIBRARY is the folder that holds stdlib/.` )
        ^ USAGE_STATUS
    } {}
    : ~ Compiler c ( compiler_new ( nurl_argv 1 ) )
    ? ! ( add_first_files c ( nurl_argv 2 ) ) { ^ USAGE_STATUS } {}
    ( load_files c )
    ? ( is_clean c ) { ( resolve_declarations c ) ( compile_program c ) } {}
    ( exit_status c )
}
