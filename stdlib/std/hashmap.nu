// A hash map. Every call is given the hash and the equality of its keys.

$ `stdlib/core/string.nu`
$ `stdlib/core/pair.nu`
$ `stdlib/core/box.nu`
$ `stdlib/core/rcbox.nu`

/// A map with linear probing. It iterates in slot order, which is the same on every run.
: HashMap [K V] { s ctl }

// A slot is a tag, the key and the value, each on a word boundary.
// The tag of a live slot is its hash with the top bit set, so growing calls no hash function.
: __Table { * u slots i length i capacity i deleted }

: i __FREE_SLOT 0
: i __DELETED_SLOT 1
: i __LIVE_BIT 0x8000000000000000

// From this size on, a table that is mostly deleted slots is cleaned instead of doubled.
: i __CLEANED_CAPACITY 4096

inline @ __whole_words i bytes → i { & + bytes 7 -8 }

inline @ __slot_size [K V] → i { + 8 + ( __whole_words Z K ) ( __whole_words Z V ) }

inline unsafe @ __slot_key [K] * i slot → *K { # *K + # i slot 8 }

inline unsafe @ __slot_value [K V] * i slot → *V { # *V + # i slot + 8 ( __whole_words Z K ) }

inline unsafe @ __table_slot * __Table table i index i size → *i { # *i ( __offset . table slots * index size ) }

// The first live slot at or after `from`, or the capacity.
inline unsafe @ __table_next * __Table table i from i size → i {
    : ~ i index from
    ~ & < index . table capacity >= . ( __table_slot table index size ) 0 0 { = index + index 1 }
    index
}

// The first slot for `tag` that is not live.
inline unsafe @ __table_vacancy * __Table table i tag i size → *i {
    : i mask - . table capacity 1
    : ~ i index & tag mask
    ~ < . ( __table_slot table index size ) 0 0 { = index & + index 1 mask }
    ( __table_slot table index size )
}

unsafe @ __table_rebuild * __Table table i capacity i size → v {
    : *u old . table slots
    : i old_capacity . table capacity
    = . table slots ( nurl_zalloc ( alloc_size size capacity ) )
    = . table capacity capacity
    = . table deleted 0
    : ~ i index 0
    ~ < index old_capacity {
        : *i slot ( __offset old * index size )
        ? < . slot 0 0 { ( memcpy ( __table_vacancy table . slot 0 size ) slot size ) } {}
        = index + index 1
    }
    ( __deallocate old )
}

unsafe @ __table_grow * __Table table i size → v {
    ( __cold )
    : i capacity . table capacity
    : b mostly_deleted & >= capacity __CLEANED_CAPACITY < * . table length 4 capacity
    ( __table_rebuild table ? mostly_deleted capacity ( __max * capacity 2 8 ) size )
}

// The slot whose key equals `wanted`, or null.
inline unsafe @ __map_find [K V Q] ( HashMap K V ) m Q wanted i tag ( @ b K Q ) eq → *i {
    ? ( map_is_empty [K V] m ) { ^ # *i 0 } {}
    : *i slot ( __map_probe [K V Q] m wanted tag eq )
    ? == . slot 0 __FREE_SLOT # *i 0 slot
}

// The slot whose key equals `wanted`, or else the free one that ends the search. The map has slots.
inline unsafe @ __map_probe [K V Q] ( HashMap K V ) m Q wanted i tag ( @ b K Q ) eq → *i {
    : *__Table table . m ctl
    : *u slots ( __view_of m . table slots )
    : i mask - . table capacity 1
    : ~ i index & tag mask
    ~ T {
        : *i slot ( __offset slots * index ( __slot_size [K V] ) )
        ? == . slot 0 tag {
            : *K key ( __slot_key [K] slot )
            ? ( eq ( __element_of m . key 0 ) wanted ) { ^ slot } {}
        } {}
        ? == . slot 0 __FREE_SLOT { ^ slot } {}
        = index & + index 1 mask
    }
}

// The first live slot at or after `from`; -1 past the last.
unsafe @ __map_next [K V] ( HashMap K V ) m i from → i {
    : *__Table table . m ctl
    : i index ( __table_next table from ( __slot_size [K V] ) )
    ? < index . table capacity index -1
}

// The key in a live slot.
unsafe @ __map_key [K V] ( HashMap K V ) m i index → K {
    : *K key ( __slot_key [K] ( __table_slot . m ctl index ( __slot_size [K V] ) ) )
    ( __element_of m . key 0 )
}

// The value in a live slot.
unsafe @ __map_value [K V] ( HashMap K V ) m i index → V {
    : *V value ( __slot_value [K V] ( __table_slot . m ctl index ( __slot_size [K V] ) ) )
    ( __element_of m . value 0 )
}

// Fills a slot that is not live.
inline unsafe @ __map_fill [K V] ( HashMap K V ) m * i slot i tag K key V val → v {
    : *__Table table . m ctl
    : *K key_slot ( __slot_key [K] slot )
    : *V value_slot ( __slot_value [K V] slot )
    = . key_slot 0 ( __stored_in m key )
    = . value_slot 0 ( __stored_in m val )
    = . table deleted - . table deleted . slot 0
    = . table length + . table length 1
    = . slot 0 tag
}

unsafe @ HashMap_drop [K V] sink ( HashMap K V ) m → v {
    : *__Table table . m ctl
    : ~ i index 0
    ~ < index . table capacity {
        : *i slot ( __table_slot table index ( __slot_size [K V] ) )
        ? < . slot 0 0 {
            ( mem_drop_range [K] ( __slot_key [K] slot ) 0 1 )
            ( mem_drop_range [V] ( __slot_value [K V] slot ) 0 1 )
        } {}
        = index + index 1
    }
    ( __deallocate . table slots )
    ( __deallocate table )
}

@ HashMap_clone [K V] ( HashMap K V ) m → ( HashMap K V ) { ( map_clone [K V] m ) }

unsafe @ HashMap_trace [K V] ( HashMap K V ) m i visitor → v {
    ( map_each [K V] m \ K key V value → v {
        ( mem_trace [K] key visitor )
        ( mem_trace [V] value visitor )
    } )
}

unsafe @ HashMap_sendck [K V] ( HashMap K V ) m s what → v {
    ( map_each [K V] m \ K key V value → v {
        ( mem_send_check [K] key what )
        ( mem_send_check [V] value what )
    } )
}

/// An empty map.
///     ( map_is_empty [i i] ( map_new [i i] ) )  // => T
unsafe @ map_new [K V] → ( HashMap K V ) { @ ( HashMap K V ) { # s ( zalloc [__Table] 1 ) } }

/// An empty map with at least `n` slots, three quarters of which it fills before growing.
///     ( map_cap [i i] ( map_with_cap [i i] 20 \ i x → i { ( hash_int x ) } ) )  // => 32
@ map_with_cap [K V] i n ( @ i K ) hash_fn → ( HashMap K V ) { ( __map_with_slots [K V] n ) }

unsafe @ __map_with_slots [K V] i count → ( HashMap K V ) {
    : ( HashMap K V ) m ( map_new [K V] )
    ? > count 0 { ( __table_rebuild . m ctl ( alloc_grow_pow2 0 count 8 ) ( __slot_size [K V] ) ) } {}
    m
}

/// The number of entries.
unsafe @ map_len [K V] ( HashMap K V ) m → i { . # *__Table . m ctl length }

/// The number of slots.
unsafe @ map_cap [K V] ( HashMap K V ) m → i { . # *__Table . m ctl capacity }

/// Whether there are no entries.
@ map_is_empty [K V] ( HashMap K V ) m → b { == ( map_len [K V] m ) 0 }

/// Lends the value of `key`.
///     : ( @ i s ) hash \ s key → i { ( hash_string key ) }
///     : ( @ b s s ) same \ s a s b → b { ( eq_string a b ) }
///     : ( HashMap s i ) ages ( map_new [s i] ) ( map_set [s i] ages `ada` 36 hash same )
///     ( map_get [s i] ages `ada` hash same )  // => T 36
///     ( map_get [s i] ages `bob` hash same )  // => F
inline @ map_get [K V] ( HashMap K V ) m K key ( @ i K ) hash_fn ( @ b K K ) eq_fn → ?V {
    ( map_get_with [K V K] m key hash_fn eq_fn )
}

/// Looks up by another type, whose hash must agree with the keys'.
inline unsafe @ map_get_with [K V Q] ( HashMap K V ) m Q q ( @ i Q ) hash_q ( @ b K Q ) eq_kq → ?V {
    : *i slot ( __map_find [K V Q] m q | ( hash_q q ) __LIVE_BIT eq_kq )
    ? == slot 0 { ^ @ ?V { F } } {}
    : *V value ( __slot_value [K V] slot )
    @ ?V { T ( __element_of m . value 0 ) }
}

/// Whether `key` has a value.
inline unsafe @ map_contains [K V] ( HashMap K V ) m K key ( @ i K ) hash_fn ( @ b K K ) eq_fn → b {
    != ( __map_find [K V K] m key | ( hash_fn key ) __LIVE_BIT eq_fn ) 0
}

/// Gives `key` a value, and gives back its old one. An equal key that is already there stays.
///     : ( @ i i ) hash \ i key → i { ( hash_int key ) }
///     : ( @ b i i ) same \ i a i b → b { ( eq_int a b ) }
///     : ( HashMap i i ) squares ( map_new [i i] )
///     ( map_set [i i] squares 3 6 hash same )  // => F
///     ( map_set [i i] squares 3 9 hash same )  // => T 6
inline unsafe @ map_set [K V] ( HashMap K V ) m K key V val ( @ i K ) hash_fn ( @ b K K ) eq_fn → ?V {
    : i tag | ( hash_fn key ) __LIVE_BIT
    : *__Table table . m ctl
    ? >= * + + . table length . table deleted 1 4 * . table capacity 3 { ( __table_grow table ( __slot_size [K V] ) ) } {}
    : *i slot ( __map_probe [K V K] m key tag eq_fn )
    ? == . slot 0 __FREE_SLOT {
        ( __map_fill [K V] m ? == . table deleted 0 slot ( __table_vacancy table tag ( __slot_size [K V] ) ) tag key val )
        ( __reallocates m )
        ^ @ ?V { F }
    } {}
    : *V value ( __slot_value [K V] slot )
    : V old ( __taken_from m . value 0 )
    = . value 0 ( __stored_in m val )
    ( __reallocates m )
    ( __replaces [V] m )
    @ ?V { T old }
}

/// Removes `key` and gives its value.
inline unsafe @ map_remove [K V] ( HashMap K V ) m K key ( @ i K ) hash_fn ( @ b K K ) eq_fn → ?V {
    : *i slot ( __map_find [K V K] m key | ( hash_fn key ) __LIVE_BIT eq_fn )
    ( __removes [( Pair K V )] m )
    ? == slot 0 { ^ @ ?V { F } } {}
    : *__Table table . m ctl
    = . slot 0 __DELETED_SLOT
    = . table length - . table length 1
    = . table deleted + . table deleted 1
    : *K key_slot ( __slot_key [K] slot )
    : *V value_slot ( __slot_value [K V] slot )
    : K old_key ( __taken_from m . key_slot 0 )
    : V old_value ( __taken_from m . value_slot 0 )
    @ ?V { T old_value }
}

/// Calls `f` with each key and value.
@ map_each [K V] ( HashMap K V ) m ( @ v K V ) f → v {
    : ~ i index ( __map_next [K V] m 0 )
    ~ >= index 0 {
        ( f ( __map_key [K V] m index ) ( __map_value [K V] m index ) )
        = index ( __map_next [K V] m + index 1 )
    }
}

/// Combines the entries.
@ map_fold [K V B] ( HashMap K V ) m B init ( @ B B K V ) f → B {
    : ~ B result init
    : ~ i index ( __map_next [K V] m 0 )
    ~ >= index 0 {
        = result ( f result ( __map_key [K V] m index ) ( __map_value [K V] m index ) )
        = index ( __map_next [K V] m + index 1 )
    }
    result
}

/// Copies of the keys.
@ map_keys [K V] ( HashMap K V ) m → ( Vec K ) {
    : ( Vec K ) keys ( vec_with_cap [K] ( map_len [K V] m ) )
    : ~ i index ( __map_next [K V] m 0 )
    ~ >= index 0 {
        ( vec_push [K] keys ( __map_key [K V] m index ) )
        = index ( __map_next [K V] m + index 1 )
    }
    keys
}

/// Copies of the values.
@ map_values [K V] ( HashMap K V ) m → ( Vec V ) {
    : ( Vec V ) values ( vec_with_cap [V] ( map_len [K V] m ) )
    : ~ i index ( __map_next [K V] m 0 )
    ~ >= index 0 {
        ( vec_push [V] values ( __map_value [K V] m index ) )
        = index ( __map_next [K V] m + index 1 )
    }
    values
}

// A view that ends when the slots may move.
unsafe @ __map_view [K V] ( HashMap K V ) m → ( Slice __Table ) { ( __view_of m @ ( Slice __Table ) { # *__Table . m ctl 1 } ) }

/// An iterator, as in `std/iter`, over copies of the entries. It borrows `m`.
unsafe @ map_iter [K V] ( HashMap K V ) m → ( @ ?( Pair K V ) i ) {
    : ( Slice __Table ) view ( __map_view [K V] m )
    : _Counter position ( __counter 0 )
    ^ \ i command → ?( Pair K V ) {
        : *__Table table . view data
        : i index ( __table_next table ? == command 0 ( __counter_get position ) . table capacity ( __slot_size [K V] ) )
        ( __counter_set position + index 1 )
        ? >= index . table capacity { ^ @ ?( Pair K V ) { F } } {}
        : *i slot ( __table_slot table index ( __slot_size [K V] ) )
        : *K key ( __slot_key [K] slot )
        : *V value ( __slot_value [K V] slot )
        @ ?( Pair K V ) { T @ ( Pair K V ) { . key 0 . value 0 } }
    }
}

// A map with the slots of `m`, in which the live ones count as deleted until they are filled.
unsafe @ __map_outline [K V] ( HashMap K V ) m → ( HashMap K V ) {
    : ( HashMap K V ) copy ( __map_with_slots [K V] ( map_cap [K V] m ) )
    : *__Table from . m ctl
    : *__Table to . copy ctl
    : ~ i index 0
    ~ < index . from capacity {
        : *i slot ( __table_slot to index ( __slot_size [K V] ) )
        = . slot 0 != . ( __table_slot from index ( __slot_size [K V] ) ) 0 __FREE_SLOT
        = index + index 1
    }
    = . to deleted + . from length . from deleted
    copy
}

unsafe @ __map_fill_like [K V] ( HashMap K V ) copy ( HashMap K V ) m i index K key V val → v {
    : i tag . ( __table_slot . m ctl index ( __slot_size [K V] ) ) 0
    ( __map_fill [K V] copy ( __table_slot . copy ctl index ( __slot_size [K V] ) ) tag key val )
}

/// A deep copy with the same order.
@ map_clone [K V] ( HashMap K V ) m → ( HashMap K V ) {
    : ( HashMap K V ) copy ( __map_outline [K V] m )
    : ~ i index ( __map_next [K V] m 0 )
    ~ >= index 0 {
        ( __map_fill_like [K V] copy m index ( __map_key [K V] m index ) ( __map_value [K V] m index ) )
        = index ( __map_next [K V] m + index 1 )
    }
    copy
}

/// A copy whose keys and values the closures make. A copied key must hash as its original.
@ map_clone_with [K V] ( HashMap K V ) m ( @ K K ) clone_k ( @ V V ) clone_v → ( HashMap K V ) {
    : ( Slice __Table ) view ( __map_view [K V] m )
    : ( HashMap K V ) copy ( __map_outline [K V] m )
    : ~ i index ( __map_next [K V] m 0 )
    ~ >= index 0 {
        ( __map_fill_like [K V] copy m index ( clone_k ( __map_key [K V] m index ) ) ( clone_v ( __map_value [K V] m index ) ) )
        = index ( __map_next [K V] m + index 1 )
    }
    ( __still_lent [( Slice __Table )] view )
    copy
}

/// Releases `m` early.
@ map_free [K V] sink ( HashMap K V ) m → v {}

/// FNV-1a of the text, mixed. It has no secret key, so chosen keys can be made to collide.
///     == ( hash_string `a` ) ( hash_string `b` )  // => F
unsafe @ hash_string s str → i {
    ? == str 0 { ^ 5381 } {}
    : *u bytes str
    : ~ i hash 0xcbf29ce484222325
    : ~ i at 0
    ~ != . bytes at 0 {
        = hash * ^^ hash # i . bytes at 0x100000001b3
        = at + at 1
    }
    = hash & hash 0x7fffffffffffffff
    = hash & * ^^ hash >> hash 31 0xff51afd7ed558ccd 0x7fffffffffffffff
    ^^ hash >> hash 29
}

/// Whether the texts are equal.
///     ( eq_string `a` `a` )  // => T
@ eq_string s a s b → b { == ( strcmp a b ) 0 }

/// A multiplicative hash. Keys that agree in their low bits collide.
///     ( hash_int 2 )  // => 5308871522
@ hash_int i x → i { * x 2654435761 }

/// Whether the integers are equal.
///     ( eq_int 1 2 )  // => F
@ eq_int i a i b → b { == a b }
