// What the library's tests share: every module, values as text, and checks against that text.

$ `stdlib/core/io.nu`
$ `stdlib/core/option.nu`
$ `stdlib/core/result.nu`
$ `stdlib/core/symtab.nu`
$ `stdlib/std/args.nu`
$ `stdlib/std/async.nu`
$ `stdlib/std/atomic.nu`
$ `stdlib/std/bench.nu`
$ `stdlib/std/bufio.nu`
$ `stdlib/std/channel.nu`
$ `stdlib/std/cmp.nu`
$ `stdlib/std/deque.nu`
$ `stdlib/std/encode.nu`
$ `stdlib/std/float.nu`
$ `stdlib/std/floatbits.nu`
$ `stdlib/std/hash.nu`
$ `stdlib/std/heap.nu`
$ `stdlib/std/int.nu`
$ `stdlib/std/iter.nu`
$ `stdlib/std/log.nu`
$ `stdlib/std/mmap.nu`
$ `stdlib/std/net.nu`
$ `stdlib/std/panic.nu`
$ `stdlib/std/par.nu`
$ `stdlib/std/process.nu`
$ `stdlib/std/random.nu`
$ `stdlib/std/rc.nu`
$ `stdlib/std/rwlock.nu`
$ `stdlib/std/set.nu`
$ `stdlib/std/simd.nu`
$ `stdlib/ext/csv.nu`
$ `stdlib/ext/env.nu`
$ `stdlib/ext/json.nu`
$ `stdlib/ext/regex.nu`

: ~ i checks 0
: ~ i failures 0
: ~ i blamed 0

% Show [X] {
    @ show X x → String

    // Checks that `x` shows as `expected`. Call it on the main thread only.
    @ is X x s expected → v { ( compare ( show x ) expected ) }
}

@ compare String shown s expected → v {
    = checks + checks 1
    ? ( slice_bytes_eq ( string_bytes shown ) ( slice_of_str expected ) ) { ^ } {}
    = failures + failures 1
    ( println_fmt2 `expected {} but got {}` expected ( string_data shown ) )
}

// Names what has just run, if a check has failed since the last call.
@ blame s name → v {
    ? > failures blamed { ( println_fmt1 `    in {}` name ) } {}
    = blamed failures
}

@ panics s message ( @ v ) body → v {
    ?? ( recover body ) {
        T → ( compare ( string_from `no panic` ) message )
        F info → ( compare . info msg message )
    }
}

@ finish → i {
    ( println_fmt2 `{} checks, {} failed` ( nurl_str_int checks ) ( nurl_str_int failures ) )
    # i > failures 0
}

@ text s raw → String { ( string_from raw ) }

@ words s line → ( Vec String ) { ( string_split ( text line ) ` ` ) }

@ marked s before String middle s after → String {
    : String joined ( text before )
    ( string_append joined middle )
    ( string_push_str joined after )
    joined
}

@ show_option [A] ? A option → String { ?? option { T x → ( marked `T ` ( show x ) `` ) F → ( text `F` ) } }

@ show_result [A X] ! A X result → String { ?? result { T x → ( marked `T ` ( show x ) `` ) F x → ( marked `F ` ( show x ) `` ) } }

@ show_status [X] ! v X result → String { ?? result { T → ( text `T` ) F x → ( marked `F ` ( show x ) `` ) } }

@ show_items [A] ( Vec A ) items → String {
    ( marked `[` ( string_join ( vec_map [A String] items \ A x → String { ( show x ) } ) ` ` ) `]` )
}

@ show_unsigned u64 x → String {
    : String digits ? >= x 10 ( show_unsigned / x 10 ) ( string_new )
    ( string_push_int digits % x 10 )
    digits
}

% Show i { @ show i x → String { ( text ( nurl_str_int x ) ) } }

% Show i32 { @ show i32 x → String { ( text ( nurl_str_int x ) ) } }

% Show u { @ show u x → String { ( show_unsigned x ) } }

% Show u16 { @ show u16 x → String { ( show_unsigned x ) } }

% Show u32 { @ show u32 x → String { ( show_unsigned x ) } }

% Show u64 { @ show u64 x → String { ( show_unsigned x ) } }

% Show f { @ show f x → String { ( text ( nurl_str_float x ) ) } }

% Show f32 { @ show f32 x → String { ( text ( nurl_str_float x ) ) } }

% Show b { @ show b x → String { ( text ? x `T` `F` ) } }

% Show String { @ show String x → String { ( marked `'` x `'` ) } }

% Show s { @ show s x → String { ( show ( text x ) ) } }

% Show ( Slice u ) { @ show ( Slice u ) x → String { ( show ( string_from_vec ( slice_to_vec [u] x ) ) ) } }

% Show Path { @ show Path x → String { ( show ( path_str x ) ) } }

% Show PanicInfo { @ show PanicInfo x → String { ( show . x msg ) } }

% Show Json { @ show Json x → String { ( json_stringify x ) } }

% Show JsonError { @ show JsonError x → String { ( json_format_error x ) } }

% Show Time { @ show Time x → String { ( time_format_iso x ) } }

% Show Match { @ show Match x → String { ( fmt2 `{}+{}` ( nurl_str_int . x start ) ( nurl_str_int . x len ) ) } }

% Show ParseErr { @ show ParseErr x → String { ( text ( parse_err_msg x ) ) } }

% Show IoErr { @ show IoErr x → String { ( text ( io_err_msg x ) ) } }

% Show NetErr { @ show NetErr x → String { ( text ( net_err_name x ) ) } }

% Show ProcessErr { @ show ProcessErr x → String { ( text ( process_err_name x ) ) } }

% Show ( Vec i ) { @ show ( Vec i ) x → String { ( show_items [i] x ) } }

% Show ( Vec u ) { @ show ( Vec u ) x → String { ( show_items [u] x ) } }

% Show ( Vec String ) { @ show ( Vec String ) x → String { ( show_items [String] x ) } }

% Show ( Vec Match ) { @ show ( Vec Match ) x → String { ( show_items [Match] x ) } }

% Show ? i { @ show ? i x → String { ( show_option [i] x ) } }

% Show ? u { @ show ? u x → String { ( show_option [u] x ) } }

% Show ? u16 { @ show ? u16 x → String { ( show_option [u16] x ) } }

% Show ? u32 { @ show ? u32 x → String { ( show_option [u32] x ) } }

% Show ? u64 { @ show ? u64 x → String { ( show_option [u64] x ) } }

% Show ? f { @ show ? f x → String { ( show_option [f] x ) } }

% Show ? f32 { @ show ? f32 x → String { ( show_option [f32] x ) } }

% Show ? String { @ show ? String x → String { ( show_option [String] x ) } }

% Show ? Path { @ show ? Path x → String { ( show_option [Path] x ) } }

% Show ? Json { @ show ? Json x → String { ( show_option [Json] x ) } }

% Show ? Match { @ show ? Match x → String { ( show_option [Match] x ) } }

% Show ? ParseErr { @ show ? ParseErr x → String { ( show_option [ParseErr] x ) } }

% Show ? NetErr { @ show ? NetErr x → String { ( show_option [NetErr] x ) } }

% Show ? ProcessErr { @ show ? ProcessErr x → String { ( show_option [ProcessErr] x ) } }

% Show ? ( Slice u ) { @ show ? ( Slice u ) x → String { ( show_option [( Slice u )] x ) } }

% Show ? ( Vec String ) { @ show ? ( Vec String ) x → String { ( show_option [( Vec String )] x ) } }

% Show ! i ParseErr { @ show ! i ParseErr x → String { ( show_result [i ParseErr] x ) } }

% Show ! f ParseErr { @ show ! f ParseErr x → String { ( show_result [f ParseErr] x ) } }

% Show ! String ParseErr { @ show ! String ParseErr x → String { ( show_result [String ParseErr] x ) } }

% Show ! ( Vec u ) ParseErr { @ show ! ( Vec u ) ParseErr x → String { ( show_result [( Vec u ) ParseErr] x ) } }

% Show ! i IoErr { @ show ! i IoErr x → String { ( show_result [i IoErr] x ) } }

% Show ! String IoErr { @ show ! String IoErr x → String { ( show_result [String IoErr] x ) } }

% Show ! ( Vec u ) IoErr { @ show ! ( Vec u ) IoErr x → String { ( show_result [( Vec u ) IoErr] x ) } }

% Show ! ( Vec String ) IoErr { @ show ! ( Vec String ) IoErr x → String { ( show_result [( Vec String ) IoErr] x ) } }

% Show ! Json JsonError { @ show ! Json JsonError x → String { ( show_result [Json JsonError] x ) } }

% Show ! ( Vec u ) NetErr { @ show ! ( Vec u ) NetErr x → String { ( show_result [( Vec u ) NetErr] x ) } }

% Show ! ( Vec u ) ProcessErr { @ show ! ( Vec u ) ProcessErr x → String { ( show_result [( Vec u ) ProcessErr] x ) } }

% Show ! v IoErr { @ show ! v IoErr x → String { ( show_status [IoErr] x ) } }

% Show ! v PanicInfo { @ show ! v PanicInfo x → String { ( show_status [PanicInfo] x ) } }

% Show ! v NetErr { @ show ! v NetErr x → String { ( show_status [NetErr] x ) } }
