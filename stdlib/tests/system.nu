// The standard streams, files and processes, and the corners that the examples and the oracle leave out.
// Given an argument, it plays the child of one of its own checks.

$ `support.nu`
$ `vectors.nu`

@ child s role s input → Output {
    : ( Vec s ) args ( vec_new [s] )
    ( vec_push [s] args role )
    ( res_unwrap [Output ProcessErr] ( process_run ( nurl_argv 0 ) args input ) )
}

unsafe @ read_pieces → v {
    ( nurl_println_int + ( nurl_read_int ) ( nurl_read_int ) )
    ( puts ( nurl_read_line ) )
    ( printf `%.1f ` 1.5 )
    ( write_slice ( string_bytes ( read_line ) ) )
    ( write_bytes ( read_n_bytes 2 ) )
    : Cell byte ( cell_zero 1 )
    ( nurl_print_bytes ( cell_ptr byte ) ( nurl_stdin_read ( cell_ptr byte ) 1 ) )
    ( cell_free byte )
    ( println_fmt3 `|{}|{}|{}` ( string_data ( show ( stdin_eof ) ) ) ( nurl_read_stdin ) ( nurl_str_int ( nurl_stdin_eof ) ) )
    ( println_fmt4 `{}{}{}{}` ( string_data ( read_all_stdin ) ) ( string_data ( show ( read_stdin ) ) ) ( string_data ( show ( read_all_stdin_bytes ) ) ) `.` )
    ( flush ) ( eflush ) ( nurl_flush_stdout ) ( nurl_flush_stderr )
    ( env_exit 3 )
}

@ write_errors → v {
    ( nurl_eprint `a` ) ( nurl_eprint_int 1 ) ( nurl_eprintln_int 2 ) ( nurl_eprintln `b` )
    ( eprintln_fmt1 `{}` `a` ) ( eprintln_fmt2 `{}{}` `a` `b` ) ( eprintln_fmt3 `{}{}{}` `a` `b` `c` ) ( eprintln_fmt4 `{}{}{}{}` `a` `b` `c` `d` )
    ( log_debug `hidden` ) ( log_debugf1 `hidden {}` `too` )
    ( log_set_level ( log_level_debug ) )
    ( log_debug `m` ) ( log_debugf1 `{}` `a` ) ( log_debugf2 `{}{}` `a` `b` ) ( log_debugf3 `{}{}{}` `a` `b` `c` )
    ( log_debug_kv1 `m` `a` `1` ) ( log_debug_kv2 `m` `a` `1` `b` `2` ) ( log_debug_kv3 `m` `a` `1` `b` `2` `c` `3` )
    ( log_info `m` ) ( log_infof1 `{}` `a` ) ( log_infof2 `{}{}` `a` `b` ) ( log_infof3 `{}{}{}` `a` `b` `c` )
    ( log_info_kv1 `m` `a` `1` ) ( log_info_kv2 `m` `a` `1` `b` `2` ) ( log_info_kv3 `m` `a` `1` `b` `2` `c` `3` )
    ( log_warn `m` ) ( log_warnf1 `{}` `a` ) ( log_warnf2 `{}{}` `a` `b` ) ( log_warnf3 `{}{}{}` `a` `b` `c` )
    ( log_warn_kv1 `m` `a` `1` ) ( log_warn_kv2 `m` `a` `1` `b` `2` ) ( log_warn_kv3 `m` `a` `1` `b` `2` `c` `3` )
    ( log_error `m` ) ( log_errorf1 `{}` `a` ) ( log_errorf2 `{}{}` `a` `b` ) ( log_errorf3 `{}{}{}` `a` `b` `c` )
    ( log_error_kv1 `m` `a` `1` ) ( log_error_kv2 `m` `a` `1` `b` `2` ) ( log_error_kv3 `m` `a` `1` `b` `2` `c` `3` )
    ( log_set_json T )
    ( log_warn_kv1 `say "hi"` `line` `a\nb` )
}

@ read_bad_inputs → v {
    ( dup2 ( open `.` 0 ) 0 )
    ( panics `a BufReader cannot read its input` \ → v { ( bufreader_read_line ( bufreader_stdin ) ) } )
    ( panics `cannot read standard input` \ → v { ( read_n_bytes 1 ) } )
    ( close 0 )
    ( is ( bufreader_read_line ( bufreader_stdin ) ) `F` )
    ( is ( read_n_bytes 1 ) `[]` )
    ( finish )
}

@ run_with_closed_streams → v {
    ( close 0 ) ( close 1 )
    : Output both ( res_unwrap [Output ProcessErr] ( process_run_shell `printf out; printf err >&2` ) )
    ( eprintln_fmt2 `{}|{}` ( output_stdout both ) ( output_stderr both ) )
}

@ play s role → v {
    ? ( eq_string role `read` ) { ( read_pieces ) }
    ? ( eq_string role `errors` ) { ( write_errors ) }
    ? ( eq_string role `copy` ) { ( write_bytes ( read_all_stdin_bytes ) ) }
    ? ( eq_string role `missing` ) { ( nurl_read_file `no such file` ) }
    ? ( eq_string role `unreadable` ) { ( read_bad_inputs ) }
    ? ( eq_string role `closed` ) { ( run_with_closed_streams ) }
    ? ( eq_string role `exec` ) {
        ( nurl_print `before ` )
        ( posix_execvp ( words `echo after` ) 0 )
    } {
        ( nurl_print `flushed` )
        ( panic `` )
    }
}

@ streams → v {
    : Output reader ( child `read` ` 12\n-2 rest\nline\nxyz tail` )
    ( is ( output_stdout reader ) `'10\n rest\n1.5 linexyz|F| tail|1\nT ''[].\n'` )
    ( is ( output_exit_code reader ) `3` )
    ( output_free reader )

    : String expected ( text `'a12\nb\na\nab\nabc\nabcd\n` )
    : ( Vec String ) tags ( string_split ( text `[DEBUG] ,[INFO]  ,[WARN]  ,[ERROR] ` ) `,` )
    : ( Vec String ) messages ( string_split ( text `m,a,ab,abc,m a=1,m a=1 b=2,m a=1 b=2 c=3` ) `,` )
    ~ tag tags { ~ message messages { ( string_append expected ( marked ( string_data tag ) message `\n` ) ) } }
    ( string_push_str expected `{"level":"warn","msg":"say \"hi\"","line":"a\\nb"}\n'` )
    ( is ( output_stderr ( child `errors` `` ) ) ( string_data expected ) )

    : String large ( string_repeat ( text `0123456789` ) 100000 )
    ( is ( output_stdout_len ( child `copy` ( string_data large ) ) ) `1000000` )
    ( is ( output_stdout ( child `exec` ( string_data large ) ) ) `'before after\n'` )
    ( is ( output_stderr ( child `missing` `` ) ) `'nurl: cannot read no such file: No such file or directory\n'` )
    ( is ( output_stdout ( child `unreadable` `` ) ) `'4 checks, 0 failed\n'` )
    ( is ( output_stderr ( child `closed` `` ) ) `'out|err\n'` )
    : Output crashed ( child `panic` `` )
    ( is ( output_stdout crashed ) `'flushed'` )
    ( is ( nurl_str_starts ( output_stderr crashed ) `nurl panic: (no message)\n` ) `1` )
    ( is ( output_exit_code crashed ) `134` )

    ( nurl_print_buf_start ) ( nurl_print `a` ) ( nurl_print_buf_start ) ( nurl_println `b` ) ( nurl_print_buf_reset )
    : s inner ( nurl_print_buf_stop )
    ( nurl_print `c` )
    ( is ( nurl_str_cat inner ( nurl_print_buf_stop ) ) `'b\nac'` )
    ( nurl_print_buf_reset )
    ( is ( nurl_print_buf_stop ) `''` )
    ( is - ( nurl_argv_count ) ( nurl_argc ) `0` )
    ( is ( nurl_argv_get 1 ) `''` )
    ( is ( is_digit ( nurl_str_get ( nurl_version ) 0 ) ) `1` )
}

@ children → v {
    ( is ( output_stdout ( res_unwrap [Output ProcessErr] ( process_run3 `printf` `%s-%s` `a b` `c` ) ) ) `'a b-c'` )
    ( is ( output_exit_code ( res_unwrap [Output ProcessErr] ( process_run2 `sh` `-c` `kill -9 $$` ) ) ) `137` )
    ( is ( res_err [Output ProcessErr] ( process_run1 `no-such-program` `` ) ) `T ProcessNotFound` )
    ( is ( res_err [ProcChild ProcessErr] ( process_spawn `/` ( vec_new [s] ) ) ) `T ProcessExecFailed` )
    ( is ( process_run_inherit ( words `no-such-program` ) 0 ) `-1` )
    ( is ( posix_execvp ( words `no-such-program` ) 0 ) `2` )

    : ProcChild cat ( res_unwrap [ProcChild ProcessErr] ( process_spawn0 `cat` ) )
    ( is ( proc_read_line cat 5 ) `F` )
    ( proc_write_str cat `one\r\ntw` )
    ( is ( proc_read_line cat 0 ) `T 'one'` )
    ( proc_write_bytes cat ( bytes_from_str `o\nABC` ) )
    ( proc_close_stdin cat )
    ( is ( proc_read_line cat 0 ) `T 'two'` )
    ( is ( proc_read_chunk cat 1 ) `T [65]` )
    ( is ( proc_eof cat ) `F` )
    ( is ( proc_read_line cat 0 ) `T 'BC'` )
    ( is ( proc_read_chunk cat 1 ) `T []` )
    ( is ( proc_eof cat ) `T` )

    : ProcChild gone ( res_unwrap [ProcChild ProcessErr] ( process_spawn0 `true` ) )
    ( proc_wait gone )
    ( is ( proc_write_str gone `late` ) `-1` )
    ( is - ( proc_last_io_err gone ) ( nurl_native_constant `EPIPE` ) `0` )
    ( is ( proc_kill gone 9 ) `-1` )

    : ProcChild stubborn ( res_unwrap [ProcChild ProcessErr] ( process_spawn2 `sh` `-c` `trap '' TERM; echo ready; exec sleep 60` ) )
    : i pid ( proc_pid stubborn )
    ( proc_read_line stubborn 0 )
    ( proc_free stubborn )
    ( is ( kill pid 0 ) `-1` )
}

@ glob s pattern → ( Vec String ) {
    : ( Vec String ) paths ( res_unwrap [( Vec String ) IoErr] ( fs_glob pattern ) )
    ( sort_by [String] paths \ String a String b → i { ( cmp_string a b ) } )
    paths
}

@ directories → v {
    ( dir_create_all `tree/ä b/deep` ) ( dir_create `outside` )
    ( write_file `tree/a.nu` `` ) ( write_file `tree/ä b/deep/c.nu` `` ) ( write_file `outside/kept.nu` `` )
    ( fs_symlink `../outside` `tree/link` )
    ( is ( glob `tree/**/**/*.nu` ) `['tree/a.nu' 'tree/ä b/deep/c.nu']` )
    ( is ( glob `tree/*/` ) `['tree/link' 'tree/ä b']` )
    ( is ( glob `tr?e/ä b/**` ) `['tree/ä b/deep' 'tree/ä b/deep/c.nu']` )
    ( is ( glob `tree/[ab].nu/*` ) `[]` )
    ( is ( glob `` ) `[]` )
    ( is ( dir_create_all `tree/a.nu/under` ) `F already exists` )
    ( is ( dir_list `tree/a.nu` ) `F i/o error` )
    ( is ( read_file `tree` ) `F i/o error` )
    ( is ( res_is_err [BufReader IoErr] ( bufreader_open `tree` ) ) `T` )
    ( is ( fs_copy_file `tree` `copy` ) `F i/o error` )
    ( fs_symlink `outside` `shortcut` )
    ( is ( dir_remove_all `shortcut/.` ) `F i/o error` )
    ( is ( dir_remove_all `tree/ä b/../` ) `F i/o error` )
    ( is & ( file_exists `outside/kept.nu` ) ( file_exists `tree/a.nu` ) `T` )
    ( is ( dir_remove_all `shortcut/` ) `T` )
    ( is ( dir_remove_all `tree` ) `T` )
    ( is ( glob `**/*.nu` ) `['outside/kept.nu']` )
    ( is ( stat_is_dir ( res_unwrap [FileStat IoErr] ( fs_stat ( string_data ( res_unwrap [String IoErr] ( fs_tempdir `outside/` `t` ) ) ) ) ) ) `T` )
    ( is ( path_join `C:\\` `a` ) `'C:\\a'` )
    ( is ( path_normalize `C:\\a\\..\\b` ) `'C:/b'` )
    ( is ( path_relative_to ( path_new `../a` ) ( path_new `b` ) ) `F` )
    ( is ( path_canonical ( path_new `no such file` ) ) `F` )
    ( path_free ( path_new `a` ) )
}

unsafe @ files → v {
    : String long ( string_repeat ( text `x` ) 70000 )
    ( write_file `data` ( nurl_str_cat ( string_data long ) `\r\n\nend` ) )
    ( set_permissions `data` 416 )
    ( fs_copy_file `data` `data copy` )
    : FileStat stat ( res_unwrap [FileStat IoErr] ( fs_stat `data copy` ) )
    : String mine ( fmt4 `'{} {} {} {}'` ( string_data ( stat_mode_string stat ) ) ( nurl_str_int . stat size ) ( nurl_str_int . stat ino ) ( nurl_str_int . stat dev ) )
    ( is ( output_stdout ( res_unwrap [Output ProcessErr] ( process_run_shell `stat --printf '%A %s %i %d' 'data copy'` ) ) ) ( string_data mine ) )

    : BufReader reader ( res_unwrap [BufReader IoErr] ( bufreader_open `data copy` ) )
    : String line ( string_new )
    ( bufreader_read_line_raw reader line )
    ( is ( string_len line ) `70002` )
    ( is ( bufreader_read_line reader ) `T ''` )
    ( is ( strlen ( nurl_read_file `data` ) ) `70006` )
    ( is > ( mapped_len ( res_unwrap [MappedFile IoErr] ( file_map `/proc/self/status` ) ) ) 0 `T` )

    : File file ( file_from_raw ( fopen `data` `r+` ) )
    : File copy ( mem_dup file )
    ( is ( file_seek file -3 FS_SEEK_END ) `T 70003` )
    ( fputs `E` ( file_raw file ) ) ( fputc 78 ( file_raw file ) ) ( fwrite `D` 1 1 ( file_raw file ) )
    ( is ( file_seek copy -3 FS_SEEK_CUR ) `T 70003` )
    ( is ( file_read_chunk copy INT_MAX ) `T [69 78 68]` )
    ( is ( file_seek file -1 FS_SEEK_SET ) `F i/o error` )
    ( file_close file )
    ( is ( file_read_chunk copy 1 ) `F i/o error` )
    ( is ( file_write_chunk ( res_unwrap [File IoErr] ( file_open `data` ) ) ( bytes_from_str `x` ) ) `F i/o error` )
    ( is ( file_read_chunk ( res_unwrap [File IoErr] ( file_append `data` ) ) 1 ) `F i/o error` )
}

unsafe @ c_functions → v {
    : *u bytes ( alloc [u] 16 )
    : s stream ( fopen `data` `r` )
    ( fseek stream 70003 0 )
    ( is ( nurl_strdup_n bytes ( fread bytes 1 16 stream ) ) `'END'` )
    ( is + ( ftell stream ) # i != ( feof stream ) 0 `70007` )
    ( fclose stream )

    : i fd ( open `data` 0 )
    ( is ( stat_is_file ( res_unwrap [FileStat IoErr] ( fs_fstat fd ) ) ) `T` )
    ( is ( lseek fd -2 2 ) `70004` )
    ( is ( fcntl fd ( posix_const `F_GETFD` ) ) `0` )
    : *u pages ( mmap # *u 0 4096 1 2 fd 0 )
    ( is + ( madvise pages 4096 0 ) ( memcmp pages `xx` 2 ) `0` )
    ( is + ( munmap pages 4096 ) ( close fd ) `0` )

    : *i32 ends bytes
    ( pipe ends )
    : ( Vec i ) argv ( vec_new [i] )
    ( vec_push [i] argv # i `echo` ) ( vec_push [i] argv # i `hi` ) ( vec_push [i] argv 0 )
    : i pid ( fork )
    ? == pid 0 {
        ( signal 13 # *u 0 )
        ( dup2 . ends 1 1 )
        ( execvp `echo` ( vec_data [i] argv ) )
        ( _exit 1 )
    } {}
    ( is - # i ( waitpid pid # *u 0 0 ) pid `0` )
    ( write . ends 1 `!` 1 )
    ( is ( read . ends 0 bytes 16 ) `4` )
    ( is - # i ( memmem bytes 4 `!` 1 ) # i bytes `3` )

    : s directory ( opendir `outside` )
    ( is > ( strlen ( nurl_dirent_name ( readdir directory ) ) ) 0 `T` )
    ( closedir directory )
    ( dir_create_all `only/child` )
    : i listing ( nurl_dir_list_open `only` )
    ( is ( nurl_dir_list_next listing ) `'child'` )
    ( nurl_dir_list_close listing )
    : *u root ( realpath `/.` # s 0 )
    ( is ( nurl_strdup root ) `'/'` )
    ( free root )

    : *i scan bytes
    ( is ( nurl_fast_atof_ex `1e999x` 6 scan ) `inf` )
    ( is + * . scan 0 10 . scan 1 `51` )
    ( is + ( nurl_fast_atof `1.5e` 4 ) ( strtod `0x10` # s 0 ) `17.5` )
    ( nurl_free bytes )
    : *i limbs ( nurl_zalloc 16 )
    ( memcpy limbs . [i | -1 -1] ptr 16 )
    ( is ( nurl_mac_row limbs limbs 2 3 ) `3` )
    ( is . limbs 0 `-4` )
    ( nurl_free limbs )
    ( is ( nurl_native_sizeof `no such type` ) `-1` )
    ( is <= ( nurl_cpu_x86_v3 ) 1 `T` )
    ( is + + + + ( fabs -1.0 ) ( sqrt 4.0 ) ( cbrt 27.0 ) ( hypot 3.0 4.0 ) ( pow 2.0 3.0 ) `19` )
    ( is + + + + ( floor 1.5 ) ( ceil 1.5 ) ( trunc -1.5 ) ( rint 0.5 ) ( round 0.5 ) `3` )
    ( is + + + ( log 1.0 ) ( log2 4.0 ) ( log10 10.0 ) ( exp 0.0 ) `4` )
    ( is + + + + + ( sin 0.0 ) ( cos 0.0 ) ( tan 0.0 ) ( atan2 0.0 1.0 ) ( erf 0.0 ) ( erfc 0.0 ) `2` )
}

& `c` @ nurl_free_count → i

& `c` @ nurl_peek_i32 * u base i idx → i32

& `c` @ nurl_poke_i32 * u base i idx i32 val → v

& `c` @ nurl_peek_f32 * u base i idx → f

& `c` @ nurl_poke_f32 * u base i idx f val → v

: ~ i published 0

unsafe @ handles → v {
    : i live - ( nurl_alloc_count ) ( nurl_free_count )
    : *u block ( nurl_alloc 8 )
    : i live_with_block - ( nurl_alloc_count ) ( nurl_free_count )
    ( nurl_poke_i32 block 0 -7 ) ( nurl_poke_f32 block 1 1.5 )
    ( is + # f ( nurl_peek_i32 block 0 ) ( nurl_peek_f32 block 1 ) `-5.5` )
    ( nurl_free block )
    ( free ( malloc 1 ) )
    ( words `some owned text` )
    ( is - live_with_block live `1` )
    ( is - - ( nurl_alloc_count ) ( nurl_free_count ) live `0` )

    : ( Box i ) box ( box_new [i] 1 )
    ( is . ( box_ptr [i] box ) 0 `1` )
    ( box_free [i] box )
    : ( Rc i ) counted ( rc_new [i] 2 )
    ( is . ( rc_ptr [i] counted ) 0 `2` )
    : i word ( arc_into_word [String] ( arc_new [String] ( text `a` ) ) )
    : ( Arc String ) second ( arc_word_share [String] word )
    ( arc_from_word [String] word )
    ( is ( arc_strong [String] second ) `1` )
    ( is . ( arc_ptr [String] second ) 0 `'a'` )
    ( rcbox_release [String] ( rcbox_zero [String] ) )
    ( shared_publish_once [i] # i ( mem_addr published ) ( shared_new [i] 1 ) )
    ( is . ( shared_publish_once [i] # i ( mem_addr published ) ( shared_new [i] 2 ) ) 0 `1` )
    : ( Vec u ) bytes ( vec_new [u] )
    ( bytes_extend_slice bytes ( slice_from_raw [u] ( slice_data [u] ( slice_of_str `ABC` ) ) 2 ) )
    ( is bytes `[65 66]` )
    ( panic_info_free @ PanicInfo { ( string_new ) } )
    ( bench_result_free ( bench_run `nothing` 0 \ → v {} ) )
}

@ args_of s line → ArgParser {
    : ArgParser p ( args_new `tool` `` )
    ( args_flag p `all` 97 `` )
    ( args_opt p `name` 110 `` `` )
    ( args_parse p ( words line ) )
    p
}

@ arguments → v {
    : ArgParser p ( args_of `--name x - -an y --all` )
    ( is ( args_value p `name` ) `T 'y'` )
    ( is ( args_value p `all` ) `F` )
    ( is ( args_count p `all` ) `2` )
    ( is ( args_positionals p ) `['-']` )
    ( is ( args_has_error p ) `F` )
    ( args_free p )
    ( is ( args_error ( args_of `--x=1` ) ) `'unknown option: --x'` )
    ( is ( args_error ( args_of `-ax` ) ) `'unknown option: -x'` )
    ( is ( args_error ( args_of `--name` ) ) `'option '--name' requires a value'` )
    ( is ( args_error ( args_of `--all=1` ) ) `'option '--all' takes no value'` )
}

@ nested i depth → String { ( string_concat ( string_repeat ( text `[` ) depth ) ( string_repeat ( text `]` ) depth ) ) }

@ sorted_as_floats s column b ascending → ( Vec String ) {
    : CSVTable table ( csv_table_from_string ( text column ) )
    ( csv_table_sort_by_float table 0 ascending )
    ( vec_map [i String] ( range 0 ( csv_table_n_rows table ) ) \ i row → String { ( opt_unwrap [String] ( csv_table_get table row 0 ) ) } )
}

@ formats → v {
    : JsonWriter w ( json_writer )
    : ( Vec u ) out ( vec_new [u] )
    ( jw_arr w out ) ( jw_null w out ) ( jw_string w out ( text `a` ) ) ( jw_str_slice w out ( slice_of_str `\n` ) ) ( jw_float w out 1.0 )
    ( jw_obj w out ) ( jw_key w out `a` ) ( jw_bool w out T ) ( jw_key w out `b` ) ( jw_json w out ( json_arr_new ) ) ( jw_end w out )
    ( jw_raw w out `1e3` ) ( jw_raw_slice w out ( slice_of_str `{}` ) )
    ( is ( jw_ok w ) `T` )
    ( jw_key w out `misplaced` ) ( jw_int w out 1 )
    ( is ( jw_ok w ) `F` )
    ( json_write out ( json_float 1.0e300 ) )
    ( is ( bytes_to_str out ) `'[null,"a","\\n",1.0,{"a":true,"b":[]},1e3,{}1e+300'` )
    ( is ( res_is_ok [Json JsonError] ( json_parse_slice ( string_bytes ( nested JSON_MAX_DEPTH ) ) ) ) `T` )
    ( is ( json_parse_slice ( string_bytes ( nested + JSON_MAX_DEPTH 1 ) ) ) `F overflow at line 1 col 257` )
    : String marked_text ( utf8_encode_cp 0xfeff )
    ( string_push_str marked_text `{"0":"\ud800"}\r\n` )
    : Json value ( res_unwrap [Json JsonError] ( json_parse_slice ( string_bytes marked_text ) ) )
    ( is ( json_as_str ( opt_unwrap [Json] ( json_obj_get value `0` ) ) ) `'�'` )
    ( is ( json_get value `0` ) `F` )
    ( is ( json_get value `a.b` ) `F` )
    ( is ( json_get ( json_int 1 ) `` ) `T 1` )
    ( is | ( json_arr_push value ( json_null ) ) ( json_obj_set ( json_null ) `a` ( json_arr_new ) ) `F` )
    ( json_free value )

    : CSVReader reader ( csv_reader_new_dialect ( text `"a"\tb\rc` ) @ CSVDialect { 9 F 0 } )
    ( is ( csv_reader_next reader ) `T ['"a"' 'b']` )
    ( csv_reader_free reader )
    ( write_file `stock.csv` `name;n\n"a,b"junk;2\nshort\nc;2\n"open` )
    : CSVTable stock ( csv_table_load_dialect `stock.csv` @ CSVDialect { 59 F 34 } )
    ( csv_table_filter stock \ CSVTable t i row → b { != row 1 } )
    ( csv_table_sort_by_int stock 1 F )
    ( is ( csv_table_write stock `stock.csv` ( csv_dialect_unquoted ) ) `F` )
    ( is ( csv_table_write stock `stock.csv` ( csv_dialect_unix ) ) `T` )
    ( is ( read_file `stock.csv` ) `T 'name,n\n"a,b",2\nc,2\nopen\n'` )
    ( is ( csv_table_view stock 3 0 ) `''` )
    ( csv_table_free stock )
    ( is ( sorted_as_floats `x\n3\nNaN\n1\nnan\ninf\n2` T ) `['1' '2' '3' 'inf' 'NaN' 'nan']` )
    ( is ( sorted_as_floats `x\n3\nNaN\n1\nnan\ninf\n2` F ) `['inf' '3' '2' '1' 'NaN' 'nan']` )
    ( is ( csv_table_n_rows ( csv_table_from_string_dialect ( string_new ) ( csv_dialect_excel ) ) ) `0` )

    : ( Vec String ) bad_patterns ( words `*a a|+ [a [z-a] a\\ [a-\\d]` )
    ~ pattern bad_patterns { ( is ( res_err [Regex ParseErr] ( regex_compile ( string_data pattern ) ) ) `T bad format` ) }
    ( is ( res_err [Regex ParseErr] ( regex_compile `` ) ) `T empty input` )
    ( is ( res_err [Regex ParseErr] ( regex_compile ( string_data ( string_repeat ( text `(` ) 5000 ) ) ) ) `T overflow` )
    : Regex r ( res_unwrap [Regex ParseErr] ( regex_compile `[]\\t-\\r]+|()*$` ) )
    ( is ( regex_replace r `a]\r\nb` `_` ) `'a_b_'` )
    ( regex_free r )

    ( is ( rfc2822_parse `1 Foo 1970 00:00 GMT` ) `F bad format` )
    ( is ( rfc2822_parse `1 Jan 1970 00:00 XYZ` ) `F bad format` )
    ( is ( rfc2822_parse `1 Jan 1970 00:00:00 PDT` ) `T 25200` )
    ( is ( http_date_parse ` ` ) `F empty input` )
    ( is ( time_parse_iso `1970-01-01` ) `F empty input` )
    ( is ( time_parse_iso `1970-01-01 00:00:00-0130` ) `T 5400` )
    ( is ( time_parse_iso `1970-01-01T00:00:00Zx` ) `F trailing garbage` )
    ( is ( time_add_seconds @ Time { 1 1 1 } -1 ) `0000-12-31T23:59:59Z` )
    ( is ( time_cmp ( time_from_unix INT_MAX ) ( time_from_unix -5 ) ) `1` )
    ( is ( time_make 999999999999999 1 1 0 0 0 ) `F bad format` )
    ( is ( time_make -292277022657 1 1 0 0 0 ) `F bad format` )
    ( env_set `TZ` `EST5EDT,M3.2.0,M11.1.0` )
    ( is - ( tz_offset 1720000000 ) ( tz_offset 1700000000 ) `3600` )

    : String point ( string_new )
    ( utf8_push_cp point 0xd800 )
    ( is point `'�'` )
    ( is ( utf8_len `eight or more plain bytes, ä` ) `28` )
    ( is ( recover \ → v {} ) `T` )
    ( is ( utf8_nth `a` 1 ) `F` )
    ( is ( utf8_substr `äb` 1 9 ) `'b'` )
    : ( Vec String ) bad_base64 ( words `Q Q=== QQ= QUI== QUJD= = QR` )
    ~ digits bad_base64 { ( is ( b64_decode ( string_data digits ) ) `F bad format` ) }
    ( is ( b32_decode `IE======` ) `T 'A'` )
    ( is ( b32_decode `IE==` ) `F bad format` )
    ( is ( f32_bits_to_bf16_bits ( bf16_bits_to_f32_bits 0x7f81 ) ) `32705` )
    ( is ( f16_bits_to_f32_bits 0x7c00 ) `2139095040` )
    ( is ( vec_len [u] ( hmac_sha512_pure ( hmac_sha256_pure out out ) out ) ) `64` )
}

@ main → i {
    ? > ( nurl_argc ) 1 {
        ( play ( nurl_argv 1 ) )
        ( nurl_exit 0 )
    } {}
    ( streams ) ( blame `streams` )
    ( children ) ( blame `children` )
    ( directories ) ( blame `directories` )
    ( files ) ( blame `files` )
    ( c_functions ) ( blame `c_functions` )
    ( handles ) ( blame `handles` )
    ( arguments ) ( blame `arguments` )
    ( formats ) ( blame `formats` )
    ( vectors ) ( blame `vectors` )
    ( finish )
}
