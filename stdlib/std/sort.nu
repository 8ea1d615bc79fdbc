// Sorting and searching a Vec. A comparator gives a negative number, 0 or a positive one.

$ `stdlib/core/mem.nu`
$ `stdlib/core/slice.nu`

: i __NETWORK_LIMIT 16

// A range still to sort, and how many more partitions it may take before heapsort does.
: _Unsorted { i start i end i budget }

/// Sorts in place, ascending, in O(n log n) at worst. Equal elements may change places.
///     : ( Vec i ) xs ( vec_map [i i] ( vec_iota 0 5 ) \ i x → i { % * x 3 5 } )
///     ( sort_by [i] xs \ i a i b → i { ( cmp_int a b ) } )
///     xs  // => [0 1 2 3 4]
inline unsafe @ sort_by [A] ( Vec A ) v ( @ i A A ) cmp → v {
    ( __replaces [u] v )
    : ( Slice A ) elements ( slice_from_vec [A] v )
    : ?A first ( vec_get [A] v 0 )
    ( __quicksort [A] . elements data . elements len cmp )
    // Using these here makes the checker refuse a comparator that grows the Vec, or drops one of its elements.
    ( __still_lent [( Slice A )] elements )
    ( __still_lent [? A] first )
}

// A loop, not a recursion, so that it is inlined and the comparator with it. Elements move only by
// exchange, so a comparator that panics or contradicts itself leaves every one of them in the Vec.
inline unsafe @ __quicksort [A] * A data i total ( @ i A A ) cmp → v {
    ? ( __sort_single_run [A] data total cmp ) { ^ } {}
    : ( Vec _Unsorted ) pending ( vec_with_cap [_Unsorted] 16 )
    : ~ _Unsorted range @ _Unsorted { 0 total * 2 - 64 ( __bits `clz` total ) }
    ~ T {
        : *A part ( __offset data * . range start Z A )
        : i count - . range end . range start
        ? | <= count __NETWORK_LIMIT == . range budget 0 {
            ? <= count __NETWORK_LIMIT { ( __network_sort [A] part count cmp ) } { ( __heapsort [A] part count cmp ) }
            ?? ( vec_pop [_Unsorted] pending ) {
                T next → = range next
                F → break
            }
            continue
        } {}
        = . range budget - . range budget 1
        ( __swap_elements [A] part 0 ( __choose_pivot [A] part 0 count cmp ) )
        // The element before the range is an earlier pivot. One equal to it is the range's minimum.
        ? & > . range start 0 >= ( cmp . part -1 . part 0 ) 0 {
            = . range start + . range start + ( __partition [A] part count 1 cmp ) 1
        } {
            : i middle + . range start ( __partition [A] part count 0 cmp )
            ( vec_push [_Unsorted] pending @ _Unsorted { + middle 1 . range end . range budget } )
            = . range end middle
        }
    }
}

// Finishes input that is already ascending or strictly descending.
inline unsafe @ __sort_single_run [A] * A data i count ( @ i A A ) cmp → b {
    ? < count 2 { ^ T } {}
    : b descending < ( cmp . data 1 . data 0 ) 0
    : ~ i k 2
    ~ & < k count == < ( cmp . data k . data - k 1 ) 0 descending { = k + k 1 }
    ? & == k count descending { ( __reverse_elements [A] data count ) } {}
    == k count
}

// Moves the elements that compare below `limit` with the first before it, and gives its new index.
inline unsafe @ __partition [A] * A part i count i limit ( @ i A A ) cmp → i {
    : A pivot . part 0
    : ~ i boundary 1
    : ~ i k 1
    ~ < k count {
        // Exchanging every time costs less than a branch that cannot be predicted.
        : i goes_left < ( cmp . part k pivot ) limit
        ( __swap_elements [A] part k boundary )
        = boundary + boundary goes_left
        = k + k 1
    }
    ( __swap_elements [A] part 0 - boundary 1 )
    - boundary 1
}

// The median of three samples, each of which is such a median in a long range.
unsafe @ __choose_pivot [A] * A part i start i count ( @ i A A ) cmp → i {
    : i eighth >> count 3
    : ~ i first start
    : ~ i second + start * eighth 4
    : ~ i third + start * eighth 7
    ? >= eighth 8 {
        = first ( __choose_pivot [A] part first eighth cmp )
        = second ( __choose_pivot [A] part second eighth cmp )
        = third ( __choose_pivot [A] part third eighth cmp )
    } {}
    : b below_second < ( cmp . part first . part second ) 0
    : b below_third < ( cmp . part first . part third ) 0
    : b second_below_third < ( cmp . part second . part third ) 0
    ? != below_second below_third first ? == second_below_third below_second second third
}

inline unsafe @ __network_sort [A] * A part i count ( @ i A A ) cmp → v {
    : *u pairs ( __network count )
    : ~ i at 0
    ~ != . pairs at 0 {
        : *A first ( __offset part * - # i . pairs at 97 Z A )
        : *A second ( __offset part * - # i . pairs + at 1 97 Z A )
        ( __swap_if [A] first second < ( cmp . second 0 . first 0 ) 0 )
        = at + at 2
    }
}

// Elements of whole words are exchanged without a branch.
inline unsafe @ __swap_if [A] * i first * i second b wanted → v {
    ? != % Z A 8 0 { ^ ? wanted { ( __swap_elements [A] first 0 / - # i second # i first Z A ) } {} } {}
    : ~ i k 0
    ~ < k / Z A 8 {
        : i a . first k
        : i b . second k
        = . first k ? wanted b a
        = . second k ? wanted a b
        = k + k 1
    }
}

// Batcher's merge exchange for `count` elements: the pairs to put in order, with `a` for index 0.
@ __network i count → s {
    ?? count {
        2 → `ab`
        3 → `acabbc`
        4 → `acbdabcdbc`
        5 → `aeacbdceabcdbebcde`
        6 → `aebfacbdcedfabcdefbebcde`
        7 → `aebfcgacbdegcedfabcdefbedgbcdefg`
        8 → `aebfcgdhacbdegfhcedfabcdefghbedgbcdefg`
        9 → `aiaebfcgdheiacbdegfhcicedfgiabcdefghbibedgfibcdefghi`
        10 → `aibjaebfcgdheifjacbdegfhcidjcedfgihjabcdefghijbibedgfibcdefghi`
        11 → `aibjckaebfcgdheifjgkacbdegfhikcidjcedfgihjabcdefghijbidkbedgfihkbcdefghijk`
        12 → `aibjckdlaebfcgdheifjgkhlacbdegfhikjlcidjcedfgihjabcdefghijklbidkbedgfihkbcdefghijk`
        13 → `aibjckdlemaebfcgdhimeifjgkhlacbdegfhikjlcidjgmcedfgihjkmabcdefghijklbidkfmbedgfihkjmbcdefghijklm`
        14 → `aibjckdlemfnaebfcgdhimjneifjgkhlacbdegfhikjlcidjgmhncedfgihjkmlnabcdefghijklmnbidkfmbedgfihkjmbcdefghijklm`
        15 → `aibjckdlemfngoaebfcgdhimjnkoeifjgkhlacbdegfhikjlmocidjgmhncedfgihjkmlnabcdefghijklmnbidkfmhobedgfihkjmlobcdefghijklmno`
        16 → `aibjckdlemfngohpaebfcgdhimjnkolpeifjgkhlacbdegfhikjlmonpcidjgmhncedfgihjkmlnabcdefghijklmnopbidkfmhobedgfihkjmlobcdefghijklmno`
        _ → ``
    }
}

unsafe @ __heapsort [A] * A part i count ( @ i A A ) cmp → v {
    // The first half of the steps builds the heap, and the rest take its maximum.
    : ~ i step + count >> count 1
    ~ > step 0 {
        = step - step 1
        : i size ( __min step count )
        : ~ i parent ( __max - step count 0 )
        ? < step count { ( __swap_elements [A] part 0 step ) } {}
        ~ < + * parent 2 1 size {
            : ~ i child + * parent 2 1
            ? & < + child 1 size < ( cmp . part child . part + child 1 ) 0 { = child + child 1 } {}
            ? >= ( cmp . part parent . part child ) 0 { break } {}
            ( __swap_elements [A] part parent child )
            = parent child
        }
    }
}

/// The index of some element of a sorted Vec for which `( cmp element target )` is 0.
///     ( binary_search [i] ( vec_iota 10 20 ) 13 \ i a i b → i { ( cmp_int a b ) } )  // => T 3
///     ( binary_search [i] ( vec_iota 10 20 ) 20 \ i a i b → i { ( cmp_int a b ) } )  // => F
@ binary_search [A] ( Vec A ) v A target ( @ i A A ) cmp → ?i {
    : ~ i low 0
    : ~ i high ( vec_len [A] v )
    ~ < low high {
        : i middle >> + low high 1
        : i order ( cmp ( vec_at [A] v middle ) target )
        ? == order 0 { ^ @ ?i { T middle } } {}
        ? < order 0 { = low + middle 1 } { = high middle }
    }
    @ ?i { F }
}
