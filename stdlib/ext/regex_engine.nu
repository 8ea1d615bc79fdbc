// Running a regex program: all its threads in step, or a table made from them. Part of `ext/regex`.

$ `stdlib/ext/regex_syntax.nu`
$ `stdlib/std/sort.nu`

// Threads in order of priority, each waiting at a step with `width` slots of its own.
: _Threads { ( Vec i ) steps ( Vec i ) slots }

@ __threads → _Threads { @ _Threads { ( vec_new [i] ) ( vec_new [i] ) } }

// What advancing threads needs. A step is entered once per round, which bounds the work per byte.
: _Walk { ( Vec i ) entered_in i round ( Vec i ) pending ( Vec i ) slots i position b at_start b at_end }

@ __walk _Program program i width → _Walk {
    @ _Walk { ( vec_zeroed [i] ( vec_len [_Step] . program steps ) ) 0 ( vec_new [i] ) ( vec_zeroed [i] width ) }
}

@ __walk_to inout _Walk walk i position b at_start b at_end → v {
    = . walk round + . walk round 1
    = . walk position position
    = . walk at_start at_start
    = . walk at_end at_end
}

@ __take_pending _Walk walk → i { ?? ( vec_pop [i] . walk pending ) { T entry → entry F → 0 } }

// Adds a thread, with the walk's slots, at every step that `first` leads to without consuming a byte.
@ __enter _Program program _Walk walk _Threads threads i first → v {
    ( vec_push [i] . walk pending first )
    ~ ! ( vec_is_empty [i] . walk pending ) {
        : i index ( __take_pending walk )
        // A complemented entry is a slot to restore, with its old value under it.
        ? < index 0 {
            ( vec_put [i] . walk slots ~ index ( __take_pending walk ) )
            continue
        } {}
        ? == ( vec_at [i] . walk entered_in index ) . walk round { continue } {}
        ( vec_put [i] . walk entered_in index . walk round )
        : _Step step ( vec_at [_Step] . program steps index )
        : b passes ?? . step op {
            _Fork → {
                ( vec_push [i] . walk pending . step other )
                T
            }
            _Save → {
                ? < . step other ( vec_len [i] . walk slots ) {
                    ( vec_push [i] . walk pending ( vec_at [i] . walk slots . step other ) )
                    ( vec_push [i] . walk pending ~ . step other )
                    ( vec_put [i] . walk slots . step other . walk position )
                } {}
                T
            }
            _RequireStart → . walk at_start
            _RequireEnd → . walk at_end
            _ → F
        }
        ? passes { ( vec_push [i] . walk pending . step next ) } {
            ( vec_push [i] . threads steps index )
            ( vec_extend [i] . threads slots . walk slots )
        }
    }
}

// Makes `to` the threads of `from` that consume `byte`.
@ __advance _Program program _Walk walk _Threads from i byte _Threads to → v {
    ( vec_clear [i] . to steps )
    ( vec_clear [i] . to slots )
    : i width ( vec_len [i] . walk slots )
    : ~ i k 0
    ~ < k ( vec_len [i] . from steps ) {
        : _Step step ( vec_at [_Step] . program steps ( vec_at [i] . from steps k ) )
        ? ( __set_has . step bytes byte ) {
            ( vec_clear [i] . walk slots )
            ( vec_extend_range [i] . walk slots . from slots * k width width )
            ( __enter program walk to . step next )
        } {}
        = k + k 1
    }
}

// The number of the thread that has accepted, or -1.
@ __accepting _Threads threads → i { ( __vec_position [i] . threads steps \ i step → b { == step 0 } T ) }

// Where the longest match from each position ends, or -1. One pass of the backward program finds them
// all: a thread remembers where it began, and of two that meet, the one that began further right stays.
@ __longest_ends _Program backward ( Slice u ) text → ( Vec i ) {
    : i length ( slice_len [u] text )
    : ( Vec i ) ends ( vec_zeroed [i] + length 1 )
    : ~ _Walk walk ( __walk backward 1 )
    : _Threads even ( __threads )
    : _Threads odd ( __threads )
    : ~ i at length
    ~ >= at 0 {
        ( __walk_to walk at == at 0 == at length )
        ( vec_put [i] ends at ? & at 1 ( __step_back backward walk even text odd ) ( __step_back backward walk odd text even ) )
        = at - at 1
    }
    ends
}

@ __step_back _Program backward _Walk walk _Threads from ( Slice u ) text _Threads to → i {
    ( __advance backward walk from ( slice_byte text . walk position ) to )
    ( vec_put [i] . walk slots 0 . walk position )
    ( __enter backward walk to . backward start )
    : i winner ( __accepting to )
    ? < winner 0 -1 ( vec_at [i] . to slots winner )
}

// Appends the slots of the preferred way to match exactly the bytes from `start` to `end`.
@ __capture _Program program ( Slice u ) text i start i end i groups ( Vec i ) slots → v {
    : i width * 2 + groups 1
    : ~ _Walk walk ( __walk program 0 )
    ( vec_push [i] . walk slots start )
    ( vec_push [i] . walk slots end )
    ~ < ( vec_len [i] . walk slots ) width { ( vec_push [i] . walk slots -1 ) }
    : _Threads even ( __threads )
    : _Threads odd ( __threads )
    ( __walk_to walk start == start 0 == start ( slice_len [u] text ) )
    ( __enter program walk even . program start )
    : ~ i at start
    ~ < at end {
        : i byte ( slice_byte text at )
        = at + at 1
        ( __walk_to walk at F == at ( slice_len [u] text ) )
        ? & - at start 1 { ( __advance program walk even byte odd ) } { ( __advance program walk odd byte even ) }
    }
    ? & - end start 1 { ( vec_extend_range [i] slots . odd slots * ( __accepting odd ) width width ) } {
        ( vec_extend_range [i] slots . even slots * ( __accepting even ) width width )
    }
}

: i __DFA_MAX_STATES 512
// How many steps may be entered while the table is built.
: i __DFA_MAX_WORK 4000000

// A deterministic automaton for matches that start at a given position. A state is the offset of its row:
// whether it accepts, whether it accepts at the end of the text, then the next state for each class of bytes.
// State 0 is dead. There are no rows if the table would be too large.
: _Dfa { ( Vec u16 ) columns ( Vec i32 ) rows i start_at_zero i start_elsewhere }

// The column of each byte. Neighbours share one unless some step tells them apart.
@ __byte_columns _Program program → ( Vec u16 ) {
    : ~ _ByteSet edges @ _ByteSet {}
    ~ step . program steps {
        : _ByteSet set . step bytes
        = edges ( __set_union edges @ _ByteSet {
            ^^ . set w0 << . set w0 1
            ^^ . set w1 | << . set w1 1 >> . set w0 63
            ^^ . set w2 | << . set w2 1 >> . set w1 63
            ^^ . set w3 | << . set w3 1 >> . set w2 63
        } )
    }
    : ( Vec u16 ) columns ( vec_with_cap [u16] 256 )
    : ~ i column 2
    ~ < ( vec_len [u16] columns ) 256 {
        : i byte ( vec_len [u16] columns )
        = column + column # i & > byte 0 ( __set_has edges byte )
        ( vec_push [u16] columns column )
    }
    columns
}

// The number of the state with the steps of `threads`, which is added if it is new.
@ __dfa_state ( Vec _Threads ) states _Threads threads → i {
    ( sort_by [i] . threads steps \ i a i b → i { - a b } )
    : i known ( __vec_position [_Threads] states \ _Threads state → b {
        ( vec_eq [i] . state steps . threads steps \ i a i b → b { == a b } )
    } T )
    ? >= known 0 { ^ known } {}
    ( vec_push [_Threads] states @ _Threads { ( vec_clone [i] . threads steps ) ( vec_new [i] ) } )
    - ( vec_len [_Threads] states ) 1
}

@ __dfa_start _Program program inout _Walk walk ( Vec _Threads ) states b at_start → i {
    : _Threads threads ( __threads )
    ( __walk_to walk 0 at_start F )
    ( __enter program walk threads . program start )
    ( __dfa_state states threads )
}

@ __accepts_at_end _Program program inout _Walk walk _Threads state → b {
    : _Threads threads ( __threads )
    ( __walk_to walk 0 F T )
    ~ step . state steps { ( __enter program walk threads step ) }
    >= ( __accepting threads ) 0
}

@ __dfa_of _Program program → _Dfa {
    : ( Vec u16 ) columns ( __byte_columns program )
    : i width + # i ( vec_at [u16] columns 255 ) 1
    : ( Vec i32 ) rows ( vec_new [i32] )
    : ( Vec _Threads ) states ( vec_new [_Threads] )
    : _Threads next ( __threads )
    : ~ _Walk walk ( __walk program 0 )
    ( __dfa_state states next )
    : i start_at_zero * width ( __dfa_start program walk states T )
    : i start_elsewhere * width ( __dfa_start program walk states F )
    : ~ i work 0
    : ~ i state 0
    ~ < state ( vec_len [_Threads] states ) {
        ( vec_push [i32] rows >= ( __accepting ( vec_at [_Threads] states state ) ) 0 )
        ( vec_push [i32] rows ( __accepts_at_end program walk ( vec_at [_Threads] states state ) ) )
        : ~ i byte 0
        ~ < byte 256 {
            ? == ( vec_len [i32] rows ) + * state width # i ( vec_at [u16] columns byte ) {
                ( __walk_to walk 0 F F )
                ( __advance program walk ( vec_at [_Threads] states state ) byte next )
                ( vec_push [i32] rows * width ( __dfa_state states next ) )
                = work + work ( vec_len [_Step] . program steps )
            } {}
            = byte + byte 1
        }
        ? | > ( vec_len [_Threads] states ) __DFA_MAX_STATES > work __DFA_MAX_WORK {
            ( vec_clear [i32] rows )
            break
        } {}
        = state + state 1
    }
    @ _Dfa { columns rows start_at_zero start_elsewhere }
}

// The first position from `from` on at which a match could start, or the length.
inline @ __dfa_candidate _Dfa dfa ( Slice u ) text i from → i {
    : ( Slice u16 ) columns ( slice_prefix [u16] ( slice_from_vec [u16] . dfa columns ) 256 )
    : ( Slice i32 ) rows ( slice_from_vec [i32] . dfa rows )
    : i start . dfa start_elsewhere
    ? | == from 0 != ( slice_at [i32] rows start ) 0 { ^ from } {}
    ? == start 0 { ^ ( slice_len [u] text ) } {}
    : ~ i at from
    ~ & < at ( slice_len [u] text ) == ( slice_at [i32] rows + start # i ( slice_at [u16] columns ( slice_byte text at ) ) ) 0 {
        = at + at 1
    }
    at
}

// Where the longest match from `start` ends, or -1. The bytes that it reads are taken from `budget`.
inline @ __dfa_longest _Dfa dfa ( Slice u ) text i start inout i budget → i {
    : ( Slice u16 ) columns ( slice_prefix [u16] ( slice_from_vec [u16] . dfa columns ) 256 )
    : ( Slice i32 ) rows ( slice_from_vec [i32] . dfa rows )
    : ~ i state ? == start 0 . dfa start_at_zero . dfa start_elsewhere
    : ~ i end -1
    : ~ i at start
    ~ & != state 0 < at ( slice_len [u] text ) {
        ? ( slice_at [i32] rows state ) { = end at } {}
        = state ( slice_at [i32] rows + state # i ( slice_at [u16] columns ( slice_byte text at ) ) )
        = at + at 1
    }
    = budget - budget - at start
    ? ( slice_at [i32] rows + state 1 ) at end
}
