// A growable array.

$ `stdlib/core/buffer.nu`

/// A growable array of `A`. Its capacity starts at 4 and doubles.
: Vec [A] { s ctl }

unsafe @ Vec_drop [A] sink ( Vec A ) v → v {
    : *__Buffer buffer . v ctl
    ? > . buffer capacity 0 { ( mem_drop_range [A] # *A . buffer data 0 . buffer length ) } {}
    ( __buffer_free buffer )
}

@ Vec_clone [A] ( Vec A ) v → ( Vec A ) { ( vec_clone [A] v ) }

unsafe @ Vec_trace [A] ( Vec A ) v i visitor → v { ~ x v { ( mem_trace [A] x visitor ) } }

unsafe @ Vec_sendck [A] ( Vec A ) v s what → v { ~ x v { ( mem_send_check [A] x what ) } }

unsafe @ __vec_elements [A] ( Vec A ) v → [A {
    : *__Buffer buffer . v ctl
    ( __view_of v @ [A { # *A . buffer data . buffer length } )
}

// Callers mention the data pointer on the way here, which keeps its load before the check and out of loops.
@ __panic_index i index i length → v {
    ( __panic_with `index out of bounds: the index is # but the length is #` index length )
}

// Panics like `__panic_with`, naming the place `at`.
unsafe @ __panic_at s template i first i second s at → v {
    : ( Vec u ) text ( vec_new [u] )
    : s message ( __nurl_message template first second )
    ( __vec_push_bytes text message ( strlen message ) )
    ( __vec_push_bytes text ` at ` 4 )
    ( __vec_push_bytes text ( __chars at ) + ( strlen at ) 1 )
    ( nurl_panic ( vec_data [u] text ) )
}

/// An empty Vec.
///     ( vec_cap [i] ( vec_new [i] ) )  // => 0
unsafe @ vec_new [A] → ( Vec A ) { @ ( Vec A ) { # s ( __buffer_empty ) } }

/// An empty Vec with room for at least `n` elements.
///     ( vec_cap [i] ( vec_with_cap [i] 5 ) )  // => 8
unsafe @ vec_with_cap [A] i n → ( Vec A ) { @ ( Vec A ) { # s ( __buffer_at_least n Z A ) } }

/// An empty Vec with room for exactly `n` elements, in one allocation if they are few.
///     ( vec_cap [i] ( vec_with_cap_packed [i] 5 ) )  // => 5
unsafe @ vec_with_cap_packed [A] i n → ( Vec A ) { @ ( Vec A ) { # s ( __buffer_exactly n Z A ) } }

/// `n` zero elements.
///     ( vec_zeroed [i] 3 )  // => [0 0 0]
unsafe @ vec_zeroed [A] i n → ( Vec A ) { @ ( Vec A ) { # s ( __buffer_zeroed n Z A ) } }

/// The integers from `lo` up to, but without, `hi`.
///     ( vec_iota 2 5 )  // => [2 3 4]
@ vec_iota i lo i hi → ( Vec i ) {
    : ( Vec i ) numbers ( vec_with_cap [i] ? < lo hi ( alloc_count_add - hi lo 0 ) 0 )
    : ~ i k lo
    ~ < k hi {
        ( vec_push [i] numbers k )
        = k + k 1
    }
    numbers
}

/// The number of elements.
///     ( vec_len [i] ( vec_iota 0 3 ) )  // => 3
unsafe @ vec_len [A] ( Vec A ) v → i { . # *__Buffer . v ctl length }

/// How many elements fit before the buffer has to grow.
unsafe @ vec_cap [A] ( Vec A ) v → i { ( __buffer_capacity . v ctl ) }

/// Whether there are no elements.
///     ( vec_is_empty [i] ( vec_new [i] ) )  // => T
@ vec_is_empty [A] ( Vec A ) v → b { == ( vec_len [A] v ) 0 }

/// Lends an element; none when out of range.
///     ( vec_get [i] ( vec_iota 5 8 ) 1 )  // => T 6
///     ( vec_get [i] ( vec_iota 5 8 ) -1 )  // => F
unsafe @ vec_get [A] ( Vec A ) v i idx → ?A {
    : *__Buffer buffer . v ctl
    ? >= # u64 idx . buffer length { ^ @ ?A { F } } {}
    : *A data . buffer data
    @ ?A { T ( __element_of v . data idx ) }
}

/// Lends an element; panics when out of range.
///     ( vec_at [i] ( vec_iota 5 8 ) 2 )  // => 7
unsafe @ vec_at [A] ( Vec A ) v i idx → A {
    : *__Buffer buffer . v ctl
    : *A data . buffer data
    ? >= # u64 idx . buffer length { ( __panic_index idx ? == data 0 0 . buffer length ) } {}
    ( __element_of v . data idx )
}

/// `vec_at`, whose panic names the place `at`.
///     ( vec_at_loc [i] ( vec_iota 5 8 ) 2 `a.nu:1:1` )  // => 7
@ vec_at_loc [A] ( Vec A ) v i idx s at → A {
    : i length ( vec_len [A] v )
    ? >= # u64 idx length { ( __panic_at `index out of bounds: the index is # but the length is #` idx length at ) } {}
    ( vec_at [A] v idx )
}

/// Overwrites an element and drops the old one; F when out of range.
///     ( vec_set [i] ( vec_iota 0 2 ) 2 9 )  // => F
@ vec_set [A] ( Vec A ) v i idx A x → b {
    ? >= # u64 idx ( vec_len [A] v ) { ^ F } {}
    ( vec_put [A] v idx x )
    T
}

/// Overwrites an element and drops the old one; panics when out of range.
///     : ( Vec i ) xs ( vec_iota 0 3 ) ( vec_put [i] xs 1 9 )
///     xs  // => [0 9 2]
unsafe @ vec_put [A] ( Vec A ) v i idx A x → v {
    ( __replaces [A] v )
    : *__Buffer buffer . v ctl
    : *A data . buffer data
    ? >= # u64 idx . buffer length { ( __panic_index idx ? == data 0 0 . buffer length ) } {}
    : A old ( __taken_from v . data idx )
    = . data idx ( __stored_in v x )
}

/// Overwrites an element and gives the old one; none when out of range.
///     ( vec_replace [i] ( vec_iota 5 8 ) 0 9 )  // => T 5
unsafe @ vec_replace [A] ( Vec A ) v i idx A x → ?A {
    ( __replaces [A] v )
    : *__Buffer buffer . v ctl
    ? >= # u64 idx . buffer length { ^ @ ?A { F } } {}
    : *A data . buffer data
    : A old ( __taken_from v . data idx )
    = . data idx ( __stored_in v x )
    @ ?A { T old }
}

/// Stores back, unchecked, an element that was read with `vec_at`. Nothing is dropped or copied.
raw @ vec_put_back [A] ( Vec A ) v i idx A x → v {
    ( __replaces [u] v )
    : *A data . # *__Buffer . v ctl data
    ( mem_put_back x )
    = . data idx x
}

/// Lets `f` change an element in place; F when out of range.
///     : ~ ( Vec i ) xs ( vec_iota 0 3 ) ( vec_update [i] xs 2 \ inout i x → v { = x * x 10 } )
///     xs  // => [0 1 20]
unsafe @ vec_update [A] inout ( Vec A ) v i idx ( @ v inout A ) f → b {
    ( __replaces [A] v )
    ? >= # u64 idx ( vec_len [A] v ) { ^ F } {}
    : *A data ( __view_of v # *A . # *__Buffer . v ctl data )
    ( f ( __element_of v . data idx ) )
    T
}

/// `vec_update` that gives `f`'s result, or `none` when out of range.
///     : ~ ( Vec i ) xs ( vec_iota 4 6 )
///     ( vec_apply [i i] xs 1 -1 \ inout i x → i { = x + x 1 x } )  // => 6
///     ( vec_apply [i i] xs 2 -1 \ inout i x → i { x } )  // => -1
unsafe @ vec_apply [A R] inout ( Vec A ) v i idx R none ( @ R inout A ) f → R {
    ( __replaces [A] v )
    ? >= # u64 idx ( vec_len [A] v ) { ^ none } {}
    : *A data ( __view_of v # *A . # *__Buffer . v ctl data )
    ( f ( __element_of v . data idx ) )
}

/// Appends `x`.
///     : ( Vec i ) xs ( vec_iota 0 2 ) ( vec_push [i] xs 7 )
///     xs  // => [0 1 7]
unsafe @ vec_push [A] ( Vec A ) v A x → v {
    ( __reallocates v )
    : *__Buffer buffer . v ctl
    : i length . buffer length
    ? >= length . buffer capacity {
        ( __buffer_grow buffer 1 Z A )
        ( __buffer_mark buffer . buffer capacity length Z A )
    } {}
    ( __buffer_mark buffer length + length 1 Z A )
    : *A data . buffer data
    = . data length ( __stored_in v x )
    = . buffer length + length 1
}

/// Removes the last element and gives it.
///     ( vec_pop [i] ( vec_iota 0 3 ) )  // => T 2
unsafe @ vec_pop [A] ( Vec A ) v → ?A {
    ( __removes [A] v )
    : *__Buffer buffer . v ctl
    ? == . buffer length 0 { ^ @ ?A { F } } {}
    : i last - . buffer length 1
    : *A data . buffer data
    : A x ( __taken_from v . data last )
    ( __buffer_set_length buffer last Z A )
    @ ?A { T x }
}

/// Inserts `x` before position `idx`, which may equal the length; F when out of range.
///     : ( Vec i ) xs ( vec_iota 0 3 ) ( vec_insert [i] xs 1 9 )
///     xs  // => [0 9 1 2]
unsafe @ vec_insert [A] ( Vec A ) v i idx A x → b {
    ( __reallocates v )
    : *__Buffer buffer . v ctl
    : i length . buffer length
    ? > # u64 idx length { ^ F } {}
    ( __buffer_extend buffer 1 Z A )
    : *A slot ( __offset . buffer data * idx Z A )
    ( nurl_memmove ( __offset slot Z A ) slot * - length idx Z A )
    = . slot 0 ( __stored_in v x )
    T
}

/// Removes an element, keeping the order of the rest; none when out of range.
///     : ( Vec i ) xs ( vec_iota 5 8 )
///     ( vec_remove [i] xs 0 )  // => T 5
///     xs  // => [6 7]
unsafe @ vec_remove [A] ( Vec A ) v i idx → ?A {
    ( __removes [A] v )
    : *__Buffer buffer . v ctl
    ? >= # u64 idx . buffer length { ^ @ ?A { F } } {}
    : i last - . buffer length 1
    : *A slot ( __offset . buffer data * idx Z A )
    : A x ( __taken_from v . slot 0 )
    ( nurl_memmove slot ( __offset slot Z A ) * - last idx Z A )
    ( __buffer_set_length buffer last Z A )
    @ ?A { T x }
}

inline unsafe @ __swap_elements [A] * A data i left i right → v {
    : A held ( __taken_from data . data left )
    = . data left ( __taken_from data . data right )
    = . data right held
}

unsafe @ __reverse_elements [A] * A data i count → v {
    : ~ i k 0
    ~ < k >> count 1 {
        ( __swap_elements [A] data k - - count 1 k )
        = k + k 1
    }
}

/// Exchanges two elements; F when either is out of range.
///     : ( Vec i ) xs ( vec_iota 0 3 ) ( vec_swap [i] xs 0 1 )
///     xs  // => [1 0 2]
unsafe @ vec_swap [A] ( Vec A ) v i i_idx i j_idx → b {
    ( __replaces [u] v )
    : *__Buffer buffer . v ctl
    ? | >= # u64 i_idx . buffer length >= # u64 j_idx . buffer length { ^ F } {}
    ( __swap_elements [A] . buffer data i_idx j_idx )
    T
}

/// Reverses the elements in place.
///     : ( Vec i ) xs ( vec_iota 0 3 ) ( vec_reverse [i] xs )
///     xs  // => [2 1 0]
unsafe @ vec_reverse [A] ( Vec A ) v → v {
    ( __replaces [u] v )
    : *__Buffer buffer . v ctl
    ( __reverse_elements [A] . buffer data . buffer length )
}

/// Drops every element and keeps the capacity.
///     : ( Vec i ) xs ( vec_iota 0 3 ) ( vec_clear [i] xs )
///     xs  // => []
@ vec_clear [A] ( Vec A ) v → v { ( vec_truncate [A] v 0 ) }

/// Keeps the first `n` elements and drops the rest; F if `n` is negative or past the length.
///     : ( Vec i ) xs ( vec_iota 0 3 ) ( vec_truncate [i] xs 2 )
///     xs  // => [0 1]
unsafe @ vec_truncate [A] ( Vec A ) v i n → b {
    ( __removes [A] v )
    : *__Buffer buffer . v ctl
    : i length . buffer length
    ? > # u64 n length { ^ F } {}
    : *A rest ( __offset . buffer data * n Z A )
    ? ( mem_drop_runs_code [A] ) {
        // A destructor may reach this Vec, which is therefore shortened first.
        ( mem_move_drop [A] rest - length n rest 0 # *i ( __offset buffer 8 ) n )
    } {
        = . buffer length n
        ( mem_drop_range [A] rest 0 - length n )
        ( __buffer_mark buffer length n Z A )
    }
    T
}

/// Drops the elements that `keep` refuses. The rest keep their order.
///     : ( Vec i ) xs ( vec_iota 0 6 ) ( vec_retain [i] xs \ i x → b { == % x 2 1 } )
///     xs  // => [1 3 5]
@ vec_retain [A] ( Vec A ) v ( @ b A ) keep → v {
    : ~ i kept 0
    : ~ i k 0
    ~ < k ( vec_len [A] v ) {
        ? ( keep ( vec_at [A] v k ) ) {
            ( vec_swap [A] v kept k )
            = kept + kept 1
        } {}
        = k + k 1
    }
    ( vec_truncate [A] v kept )
}

/// Makes room for `n` more elements.
///     : ( Vec i ) xs ( vec_iota 0 3 ) ( vec_reserve [i] xs 6 )
///     ( vec_cap [i] xs )  // => 16
unsafe @ vec_reserve [A] ( Vec A ) v i n → v {
    ( __reallocates v )
    ? > n 0 { ( __buffer_reserve . v ctl n Z A ) } {}
}

/// Sets the length, filling new elements with zero; F if `n` is negative. Shrinking drops nothing.
///     : ( Vec i ) xs ( vec_iota 1 3 ) ( vec_resize_zeroed [i] xs 4 )
///     xs  // => [1 2 0 0]
unsafe @ vec_resize_zeroed [A] ( Vec A ) v i n → b {
    ( __reallocates v )
    ( __removes [A] v )
    ? < n 0 { ^ F } {}
    : *__Buffer buffer . v ctl
    : i more - n . buffer length
    ? > more 0 { ( nurl_memset ( __buffer_extend buffer more Z A ) 0 * more Z A ) } { ( __buffer_set_length buffer n Z A ) }
    T
}

/// Gives the spare capacity back.
///     : ( Vec i ) xs ( vec_iota 0 5 ) ( vec_shrink_to_fit [i] xs )
///     ( vec_cap [i] xs )  // => 5
unsafe @ vec_shrink_to_fit [A] ( Vec A ) v → v {
    ( __reallocates v )
    : *__Buffer buffer . v ctl
    ? <= . buffer capacity . buffer length { ^ } {}
    ? > . buffer length 0 { ^ ( __buffer_resize buffer . buffer length Z A ) } {}
    ? ( __buffer_is_apart buffer ) { ( __deallocate . buffer data ) } {}
    = . buffer data # *u 0
    = . buffer capacity 0
}

/// Sets the length without filling or dropping; F if `n` is negative or past the capacity.
///     : ( Vec i ) xs ( vec_iota 0 3 )
///     ( vec_set_len [i] xs 5 )  // => F
///     ( vec_set_len [i] xs 1 )  // => T
unsafe @ vec_set_len [A] ( Vec A ) v i n → b {
    ( __removes [A] v )
    : *__Buffer buffer . v ctl
    ? > # u64 n ( __buffer_capacity buffer ) { ^ F } {}
    ( __buffer_mark buffer . buffer length . buffer capacity Z A )
    = . buffer length n
    T
}

/// Appends copies of the elements of `src`.
///     : ( Vec i ) xs ( vec_iota 0 2 ) ( vec_extend [i] xs ( vec_iota 7 9 ) )
///     xs  // => [0 1 7 8]
@ vec_extend [A] ( Vec A ) dst ( Vec A ) src → v { ( vec_extend_range [A] dst src 0 ( vec_len [A] src ) ) }

/// Appends copies of `n` elements of `src` from `off`. The range is clamped.
///     : ( Vec i ) xs ( vec_new [i] ) ( vec_extend_range [i] xs ( vec_iota 0 5 ) 3 9 )
///     xs  // => [3 4]
unsafe @ vec_extend_range [A] ( Vec A ) dst ( Vec A ) src i off i n → v {
    ( __reallocates dst )
    : *__Buffer source . src ctl
    : i start ( __clamp off 0 . source length )
    : i count ( __min n - . source length start )
    ? <= count 0 { ^ } {}
    : *__Buffer buffer . dst ctl
    ( __buffer_reserve buffer count Z A )
    : i length . buffer length
    : *A from ( __offset . source data * start Z A )
    : *A to ( __offset . buffer data * length Z A )
    ( __buffer_mark buffer length + length count Z A )
    : ~ i k 0
    ~ < k count {
        = . to k ( __stored_in dst ( __element_of src . from k ) )
        = k + k 1
        = . buffer length + length k
    }
}

/// Moves the elements of `src` to the end of `dst`.
///     : ( Vec i ) xs ( vec_iota 0 2 ) ( vec_append [i] xs ( vec_iota 7 9 ) )
///     xs  // => [0 1 7 8]
@ vec_append [A] ( Vec A ) dst sink ( Vec A ) src → v { ( __vec_move_tail [A] dst src 0 ) }

/// Moves the elements from `at` on into a new Vec of exactly their size. `at` is clamped.
///     : ( Vec i ) xs ( vec_iota 0 5 )
///     ( vec_split_off_packed [i] xs 3 )  // => [3 4]
///     xs  // => [0 1 2]
@ vec_split_off_packed [A] ( Vec A ) v i at → ( Vec A ) {
    : i start ( __clamp at 0 ( vec_len [A] v ) )
    : ( Vec A ) tail ( vec_with_cap_packed [A] - ( vec_len [A] v ) start )
    ( __vec_move_tail [A] tail v start )
    tail
}

unsafe @ __vec_move_tail [A] ( Vec A ) dst ( Vec A ) src i start → v {
    ( __reallocates dst )
    ( __removes [A] src )
    : *__Buffer source . src ctl
    : i count - . source length start
    ? <= count 0 { ^ } {}
    : *A to ( __buffer_extend . dst ctl count Z A )
    : *A from ( __offset . source data * start Z A )
    : ~ i k 0
    ~ < k count {
        = . to k ( __stored_in dst ( __taken_from src . from k ) )
        = k + k 1
    }
    ( __buffer_set_length source start Z A )
}

// `source` may point into `v`.
unsafe @ __vec_push_bytes ( Vec u ) v * u source i count → v {
    ( __reallocates v )
    ? <= count 0 { ^ } {}
    : *__Buffer buffer . v ctl
    : i length . buffer length
    : ~ * u from source
    ? > count - . buffer capacity length {
        = from ( __buffer_grow_keeping buffer count source )
        ( __buffer_mark buffer . buffer capacity length 1 )
    } {}
    ( __buffer_set_length buffer + length count 1 )
    ( memcpy ( __offset . buffer data length ) from count )
}

// Room for `count` more bytes, which is positive. `__vec_commit` then keeps those that were written.
unsafe @ __vec_spare ( Vec u ) v i count → *u {
    ( __reallocates v )
    : *__Buffer buffer . v ctl
    ( __buffer_reserve buffer count 1 )
    ( __buffer_mark buffer . buffer length . buffer capacity 1 )
    ( __offset . buffer data . buffer length )
}

unsafe @ __vec_commit ( Vec u ) v i count → v {
    ( __replaces [u] v )
    : *__Buffer buffer . v ctl
    = . buffer length + . buffer length count
    ( __buffer_mark buffer . buffer capacity . buffer length 1 )
}

/// Appends the low `w` bytes of `x`, most significant first if `be`. Nothing unless `w` is 1 to 8.
///     : ( Vec u ) bytes ( vec_new [u] ) ( vec_push_word_u8 bytes 0x010203 3 T ) ( vec_push_word_u8 bytes 0x0405 2 F )
///     bytes  // => [1 2 3 5 4]
unsafe @ vec_push_word_u8 ( Vec u ) v i x i w b be → v {
    ? | < w 1 > w 8 { ^ } {}
    ( __reallocates v )
    : *u to ( __buffer_extend . v ctl w 1 )
    : ~ i k 0
    ~ < k w {
        = . to k >> x * 8 ? be - - w 1 k k
        = k + k 1
    }
}

/// A deep copy.
///     ( vec_clone [i] ( vec_iota 0 3 ) )  // => [0 1 2]
@ vec_clone [A] ( Vec A ) v → ( Vec A ) {
    : ( Vec A ) copy ( vec_with_cap [A] ( vec_len [A] v ) )
    ( vec_extend [A] copy v )
    copy
}

/// A copy whose elements `clone` makes.
///     ( vec_clone_with [i] ( vec_iota 0 3 ) \ i x → i { x } )  // => [0 1 2]
@ vec_clone_with [A] ( Vec A ) v ( @ A A ) clone → ( Vec A ) { ( vec_map [A A] v clone ) }

/// Calls `f` with each element.
///     : ~ i sum 0 ( vec_each [i] ( vec_iota 1 4 ) \ i x → v { = sum + sum x } )
///     sum  // => 6
@ vec_each [A] ( Vec A ) v ( @ v A ) f → v { ~ x v { ( f x ) } }

/// Combines the elements from the front.
///     ( vec_fold [i i] ( vec_iota 1 5 ) 1 \ i product i x → i { * product x } )  // => 24
@ vec_fold [A B] ( Vec A ) v B init ( @ B B A ) f → B {
    : ~ B result init
    ~ x v { = result ( f result x ) }
    result
}

/// The results of `f` on each element.
///     ( vec_map [i i] ( vec_iota 1 4 ) \ i x → i { * x x } )  // => [1 4 9]
@ vec_map [A B] ( Vec A ) v ( @ B A ) f → ( Vec B ) {
    : ( Vec B ) results ( vec_with_cap [B] ( vec_len [A] v ) )
    ~ x v { ( vec_push [B] results ( f x ) ) }
    results
}

/// Copies of the elements that `pred` accepts.
///     ( vec_filter [i] ( vec_iota 0 5 ) \ i x → b { > x 2 } )  // => [3 4]
@ vec_filter [A] ( Vec A ) v ( @ b A ) pred → ( Vec A ) {
    : ( Vec A ) accepted ( vec_new [A] )
    : ~ i k 0
    ~ x v {
        ? ( pred x ) { ( vec_push [A] accepted ( vec_at [A] v k ) ) } {}
        = k + k 1
    }
    accepted
}

/// `vec_filter` whose copies `clone` makes.
///     ( vec_filter_with [i] ( vec_iota 0 5 ) \ i x → b { > x 2 } \ i x → i { x } )  // => [3 4]
@ vec_filter_with [A] ( Vec A ) v ( @ b A ) pred ( @ A A ) clone → ( Vec A ) {
    : ( Vec A ) accepted ( vec_new [A] )
    ~ x v { ? ( pred x ) { ( vec_push [A] accepted ( clone x ) ) } {} }
    accepted
}

// The index of the first element for which `pred` gives `wanted`, or -1.
@ __vec_position [A] ( Vec A ) v ( @ b A ) pred b wanted → i {
    : ~ i k 0
    ~ x v {
        ? == ( pred x ) wanted { ^ k } {}
        = k + k 1
    }
    -1
}

/// Lends the first element that `pred` accepts.
///     ( vec_find [i] ( vec_iota 0 5 ) \ i x → b { > x 2 } )  // => T 3
@ vec_find [A] ( Vec A ) v ( @ b A ) pred → ?A { ( vec_get [A] v ( __vec_position [A] v pred T ) ) }

/// Whether `pred` accepts some element.
///     ( vec_any [i] ( vec_iota 0 5 ) \ i x → b { > x 4 } )  // => F
@ vec_any [A] ( Vec A ) v ( @ b A ) pred → b { >= ( __vec_position [A] v pred T ) 0 }

/// Whether `pred` accepts every element; T when there are none.
///     ( vec_all [i] ( vec_iota 0 5 ) \ i x → b { < x 5 } )  // => T
@ vec_all [A] ( Vec A ) v ( @ b A ) pred → b { < ( __vec_position [A] v pred F ) 0 }

/// Whether `( eq_fn element target )` holds for some element.
///     ( vec_contains [i] ( vec_iota 0 5 ) 7 \ i a i b → b { == a b } )  // => F
@ vec_contains [A] ( Vec A ) v A target ( @ b A A ) eq_fn → b {
    ?? ( vec_index_of [A] v target eq_fn ) { T _ → T F → F }
}

/// The index of the first element that equals `target`.
///     ( vec_index_of [i] ( vec_iota 5 9 ) 7 \ i a i b → b { == a b } )  // => T 2
@ vec_index_of [A] ( Vec A ) v A target ( @ b A A ) eq_fn → ?i {
    : ~ i k 0
    ~ x v {
        ? ( eq_fn x target ) { ^ @ ?i { T k } } {}
        = k + k 1
    }
    @ ?i { F }
}

/// Whether both have the same length and equal elements.
///     ( vec_eq [i] ( vec_iota 0 3 ) ( vec_iota 0 3 ) \ i a i b → b { == a b } )  // => T
@ vec_eq [A] ( Vec A ) a ( Vec A ) b ( @ b A A ) eq_fn → b {
    ? != ( vec_len [A] a ) ( vec_len [A] b ) { ^ F } {}
    : ~ i k 0
    ~ x a {
        ? ! ( eq_fn x ( vec_at [A] b k ) ) { ^ F } {}
        = k + k 1
    }
    T
}

/// Releases `v` early.
@ vec_free [A] sink ( Vec A ) v → v {}

/// Lends each element to `drop`, then releases `v`.
///     : ~ i seen 0 ( vec_free_with [i] ( vec_iota 0 3 ) \ i x → v { = seen + seen 1 } )
///     seen  // => 3
@ vec_free_with [A] sink ( Vec A ) v ( @ v A ) drop → v { ( vec_each [A] v drop ) }

/// The address of the first element; null before the first allocation.
unsafe @ vec_data [A] ( Vec A ) v → *A {
    : *__Buffer buffer . v ctl
    // A program that sets lengths itself fills the spare capacity first.
    ? ( __program_names `vec_set_len` ) { ( __buffer_mark buffer . buffer length . buffer capacity Z A ) } {}
    ( __view_of v # *A . buffer data )
}

/// A Vec over the caller's `n` elements at `p`. It never frees them, and copies them when it grows.
unsafe @ vec_borrow_raw [A] * A p i n → ( Vec A ) {
    : i length ( __max n 0 )
    @ ( Vec A ) { # s ( __buffer_over p length - 0 length ) }
}

/// Drops what `v` holds and points it at the caller's elements, as `vec_borrow_raw` does.
unsafe @ vec_borrow_into [A] ( Vec A ) v * A p i n → v {
    ( __reallocates v )
    : *__Buffer buffer . v ctl
    ? > . buffer capacity 0 { ( vec_clear [A] v ) } {}
    ? ( __buffer_is_apart buffer ) { ( __deallocate . buffer data ) } {}
    = . buffer data p
    = . buffer length ( __max n 0 )
    = . buffer capacity - 0 . buffer length
}

/// Keeps the first Vec offered for the zeroed word at address `slot`, for good, and gives its elements.
unsafe @ vec_publish_once [A] i slot sink ( Vec A ) v → *A {
    : *__Buffer offered . v ctl
    : i earlier ( __atomic `cas` `acq_rel` # *i slot 0 # i offered )
    ? != earlier 0 { ^ # *A . # *__Buffer earlier data } {}
    ( mem_forget v )
    # *A . offered data
}
