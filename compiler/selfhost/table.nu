// A table that numbers pairs of integers, and the shared lists that are built from one.

// The index of nothing.
: i NONE -1

: Key { i first i second }

// Open addressing. A slot holds a key's number plus one, or zero.
: Table { ( Vec Key ) keys ( Vec i32 ) slots }

@ table_new → Table { @ Table { ( vec_new [Key] ) ( vec_zeroed [i32] 64 ) } }

@ table_len Table table → i { ( vec_len [Key] . table keys ) }

@ table_key Table table i id → Key { ( vec_at [Key] . table keys id ) }

// The slot that holds the pair, or the free one where it belongs.
@ table_slot Table table i first i second → i {
    : i mask - ( vec_len [i32] . table slots ) 1
    : ~ i slot & >> * + * first 0x1000193 second 0x9e3779b97f4a7c15 32 mask
    ~ T {
        : i held ( vec_at [i32] . table slots slot )
        ? == held 0 { ^ slot } {}
        : Key key ( table_key table - held 1 )
        ? & == . key first first == . key second second { ^ slot } {}
        = slot & + slot 1 mask
    }
}

// The pair's number, or NONE.
@ table_find Table table i first i second → i {
    - # i ( vec_at [i32] . table slots ( table_slot table first second ) ) 1
}

// The pair's number. A new pair gets the next one.
@ table_add Table table i first i second → i {
    : i found ( table_find table first second )
    ? != found NONE { ^ found } {}
    : i id ( table_len table )
    ? >= * id 2 ( vec_len [i32] . table slots ) { ( table_grow table ) } {}
    ( vec_put [i32] . table slots ( table_slot table first second ) + id 1 )
    ( vec_push [Key] . table keys @ Key { first second } )
    id
}

@ table_grow Table table → v {
    : i capacity * ( vec_len [i32] . table slots ) 2
    ( vec_clear [i32] . table slots )
    ( vec_resize_zeroed [i32] . table slots capacity )
    : ~ i held 0
    ~ key . table keys {
        = held + held 1
        ( vec_put [i32] . table slots ( table_slot table . key first . key second ) held )
    }
}

// Equal lists have one number, and the empty list is NONE.
@ list_prepend inout Compiler c i head i rest → i { ( table_add . c lists head rest ) }

@ list_head inout Compiler c i list → i { . ( table_key . c lists list ) first }

@ list_rest inout Compiler c i list → i { . ( table_key . c lists list ) second }

@ list_len inout Compiler c i list → i { ? == list NONE 0 + 1 ( list_len c ( list_rest c list ) ) }

@ list_items inout Compiler c i list → ( Vec i ) {
    : ( Vec i ) items ( vec_new [i] )
    : ~ i rest list
    ~ != rest NONE {
        ( vec_push [i] items ( list_head c rest ) )
        = rest ( list_rest c rest )
    }
    items
}

// A stretch of one of the compiler's arrays.
: Range { i start i count }

@ up_to i count → ( Vec i ) { ( vec_iota 0 count ) }

// Most lists stay short, and then this is their only allocation.
@ no_items → ( Vec i ) { ( vec_with_cap [i] 4 ) }

@ one_item i item → ( Vec i ) {
    : ( Vec i ) items ( no_items )
    ( vec_push [i] items item )
    items
}

@ two_items i first i second → ( Vec i ) {
    : ( Vec i ) items ( one_item first )
    ( vec_push [i] items second )
    items
}

@ count_of ( Vec i ) items → i { ( vec_len [i] items ) }

@ item_at ( Vec i ) items i index → i { ( vec_at [i] items index ) }

@ last_of ( Vec i ) items → i { ? ( vec_is_empty [i] items ) NONE ( item_at items - ( count_of items ) 1 ) }

@ has_item ( Vec i ) items i wanted → b {
    ~ item items { ? == item wanted { ^ T } {} }
    F
}
