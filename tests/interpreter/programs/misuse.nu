// Each function but those named `fine_…` misuses memory on its marked line.

$ `stdlib/core/posix.nu`
$ `stdlib/core/string.nu`
$ `stdlib/std/async.nu`
$ `stdlib/std/thread.nu`

: Padded { u small i large }
: Piece { s start i length }
: ~ i counter 0

& `c` @ readv i32 fd inout Piece pieces i32 count → i

& `c` @ getline inout s line inout i room s file → i

unsafe @ words i count → *i { # *i ( nurl_zalloc * 8 count ) }

unsafe @ past_the_end → i {
    : *i block ( words 3 )
    . block 3  // past_the_end: out of bounds: read of 8 bytes at offset 24 of a block of 24 bytes
}

unsafe @ before_the_start → v {
    : *u block ( nurl_alloc 5 )
    = . block -1 7  // before_the_start: out of bounds: write of 1 byte at offset -1 of a block of 5 bytes
}

unsafe @ into_a_neighbour → i {
    : *i block ( words 2 )
    : *i neighbour ( words 2 )
    : i distance / - # i neighbour # i block 8
    . block distance  // into_a_neighbour: out of bounds: element of 8 bytes
}

unsafe @ past_a_variable → i {
    : ~ i32 number 1
    : *i32 pointer ( mem_addr number )
    # i . pointer 1  // past_a_variable: out of bounds: read of 4 bytes on the stack
}

unsafe @ past_a_global → i {
    : *i pointer ( mem_addr counter )
    . pointer 1  // past_a_global: out of bounds: read of 8 bytes at offset 8 of a global of 8 bytes
}

unsafe @ long_copy → v {
    ( nurl_memcpy ( nurl_alloc 4 ) `hello` 6 )  // long_copy: out of bounds: write of 6 bytes at offset 0 of a block of 4 bytes
}

unsafe @ long_read → i {
    ( read 0 ( nurl_alloc 4 ) 5 )  // long_read: out of bounds: write of 5 bytes
}

unsafe @ unterminated → v {
    : s text ( nurl_alloc 2 )
    ( nurl_memcpy text `ab` 2 )
    ( nurl_println text )  // unterminated: out of bounds: read of 3 bytes at offset 0 of a block of 2 bytes
}

unsafe @ after_free → i {
    : *i block # *i ( nurl_alloc 16 )  // made here
    : *i stale # *i # i block
    ( nurl_free block )  // released here
    . stale 1  // after_free: use after free: read of 8 bytes at offset 8 of a freed block of 16 bytes
}

unsafe @ after_growth → i {
    : ( Vec i ) numbers ( vec_iota 0 100 )
    : *i stale # *i # i ( vec_data [i] numbers )
    ( vec_extend [i] numbers ( vec_iota 0 100 ) )
    . stale 0  // after_growth: use after free
}

unsafe @ text_after_drop → v {
    : i address { : s text ( nurl_str_int 12 ) # i text }
    ( nurl_println # s address )  // text_after_drop: use after free: read of 1 byte at offset 0 of a freed block of 3 bytes
}

unsafe @ freed_for_c → v {
    : i address # i ( nurl_zalloc 8 )
    ( free # s address )
    ( strtod # s address 0 )  // freed_for_c: use after free: `strtod` is given
}

unsafe @ freed_twice → v {
    : i address # i ( nurl_alloc 8 )
    ( free # s address )
    ( free # s address )  // freed_twice: double free
}

unsafe @ freed_inside → v {
    ( free # s + 1 # i ( nurl_alloc 8 ) )  // freed_inside: invalid free: the address is at offset 1
}

unsafe @ after_scope → i {
    : ~ i address 0
    {
        : ~ i inner 5
        = address # i ( mem_addr inner )
    }
    . # *i address 0  // after_scope: use after scope
}

unsafe @ address_of_local → i {
    : ~ i local 5
    # i ( mem_addr local )
}

unsafe @ after_return → i {
    . # *i ( address_of_local ) 0  // after_return: use after scope
}

unsafe @ never_written → i {
    : *i block # *i ( nurl_alloc 16 )
    = . block 0 1
    . block 1  // never_written: uninitialised value: read of 8 bytes at offset 8 of a block of 16 bytes
}

unsafe @ copied_unwritten → i {
    : s source ( nurl_realloc ( nurl_zalloc 8 ) 16 )
    : *i copy ( words 2 )
    ( nurl_memcpy copy source 16 )
    ( nurl_println_int . copy 0 )
    . copy 1  // copied_unwritten: uninitialised value
}

unsafe @ field_unwritten → i {
    : *Padded block # *Padded ( nurl_alloc Z Padded )
    = . block small 1
    : Padded whole . block 0  // field_unwritten: uninitialised value: read of 16 bytes
    . whole large
}

unsafe @ literal_changed → v {
    : *u bytes # *u `abc`
    = . bytes 0 0  // literal_changed: change of a constant
}

unsafe @ on_a_thread → v {
    ?? ( thread_spawn \ → v { ( nurl_println_int . ( words 1 ) 1 ) } ) {  // on_a_thread: out of bounds
        T thread → ( thread_join thread )
        F → {}
    }
}

unsafe @ on_a_fiber → v {
    ( fiber_join ( spawn \ → v { ( yield ) ( nurl_println_int . ( words 1 ) 2 ) } ) )  // on_a_fiber: out of bounds
}

unsafe @ fine_padding → i {
    : *Padded block # *Padded ( nurl_alloc Z Padded )
    = . block small 1
    = . block large 41
    : Padded whole . block 0
    + . whole large # i . whole small
}

unsafe @ fine_written_by_c → i {
    : *u block ( nurl_alloc 4096 )
    ( read ( open `/dev/zero` 0 ) block 4096 )
    + 42 # i . block 4095
}

unsafe @ fine_written_by_c_indirectly → i {
    : *u block ( nurl_alloc 2 )
    : ~ Piece piece @ Piece { block 2 }
    ( readv ( open `app.nu` 0 ) piece 1 )
    - # i . block 1 5
}

unsafe @ fine_resized_by_c → i {
    : ~ s line ( nurl_alloc 1 )
    : ~ i room 1
    ( getline line room ( fopen `app.nu` `r` ) )
    : i first ( nurl_str_get line 0 )
    ( free line )
    - first 5
}
