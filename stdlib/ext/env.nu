// The program's arguments, environment and working directory.

$ `stdlib/core/posix.nu`

/// The number of arguments, the program's path included.
///     ( env_args_count )  // => 1
@ env_args_count → i { ( nurl_argc ) }

/// An argument; empty when out of range.
///     ( env_arg 99 )  // => ``
@ env_arg i idx → String { ( string_adopt ( nurl_argv idx ) ) }

/// The arguments. The first is the program's path.
///     ( vec_len [String] ( env_args_list ) )  // => 1
@ env_args_list → ( Vec String ) { ( vec_map [i String] ( vec_iota 0 ( nurl_argc ) ) \ i k → String { ( env_arg k ) } ) }

/// A variable's value.
///     ( env_set `GREETING` `hello` )
///     ( env_get `GREETING` )  // => T `hello`
///     ( env_unset `GREETING` )
///     ( env_get `GREETING` )  // => F
@ env_get s name → ?String {
    : s value ( getenv name )
    ? == value 0 @ ?String { F } @ ?String { T ( string_from value ) }
}

/// A variable's value, or `default` if it is not set.
///     ( env_var_or `no such variable` `none` )  // => `none`
@ env_var_or s name s default → String {
    : s value ( getenv name )
    ( string_from ? == value 0 default value )
}

/// Sets a variable. No other thread may be reading the environment.
///     ( env_set `A=B` `c` )  // => F Other
unsafe @ env_set s name s value → !v IoErr { ( __io_status ( __c_setenv ( __chars name ) ( __chars value ) 1 ) ) }

/// Removes a variable. No other thread may be reading the environment.
unsafe @ env_unset s name → !v IoErr { ( __io_status ( __c_unsetenv ( __chars name ) ) ) }

/// The number of variables.
///     == ( env_count ) ( vec_len [String] ( env_list ) )  // => T
unsafe @ env_count → i {
    : *i entries ( __nurl_environment )
    : ~ i count 0
    ~ & != entries 0 != . entries count 0 { = count + count 1 }
    count
}

/// Variable number `idx` as `NAME=value`; empty when out of range.
///     ( env_entry -1 )  // => ``
@ env_entry i idx → String { ? < # u64 idx ( env_count ) ( __env_entry idx ) ( string_new ) }

unsafe @ __env_entry i index → String { ( string_from # s . ( __nurl_environment ) index ) }

/// Every variable as `NAME=value`.
@ env_list → ( Vec String ) { ( vec_map [i String] ( vec_iota 0 ( env_count ) ) \ i k → String { ( __env_entry k ) } ) }

/// The working directory.
///     ( path_is_abs @ Path { ( res_unwrap [String IoErr] ( env_cwd ) ) } )  // => T
unsafe @ env_cwd → !String IoErr {
    : *u path ( __c_getcwd # *u 0 0 )
    ? == path 0 { ^ @ !String IoErr { F ( __last_error ) } } {}
    : String copy ( string_from path )
    ( free path )
    @ !String IoErr { T copy }
}

/// Changes the working directory.
///     ( env_chdir `no such folder` )  // => F NotFound
@ env_chdir s path → !v IoErr { ( __io_status ( __c_chdir path ) ) }

/// Flushes the output and ends the process.
@ env_exit i code → v { ( nurl_exit code ) }

/// `HOME`, or empty.
///     ( env_set `HOME` `/home/ada` )
///     ( env_home_dir )  // => `/home/ada`
@ env_home_dir → String { ( env_var_or `HOME` `` ) }

/// `TMPDIR` without a final slash, or `/tmp`.
///     ( env_set `TMPDIR` `/var/tmp/` )
///     ( env_temp_dir )  // => `/var/tmp`
@ env_temp_dir → String {
    : String path ( env_var_or `TMPDIR` `` )
    ( __trim_final_slashes path )
    ? == ( string_len path ) 0 { ( string_push_str path `/tmp` ) } {}
    path
}

& `c` @ __c_chdir s path → i32

& `c` @ __c_getcwd * u to i room → *u

& `c` @ __c_setenv * u name * u value i32 overwrite → i32

& `c` @ __c_unsetenv * u name → i32
