// From a pattern to a tree, and from the tree to a program. Part of `ext/regex`.

$ `stdlib/core/string.nu`

: i __REGEX_MAX_DEPTH 128

// A set of bytes, as 256 bits.
: _ByteSet { u64 w0 u64 w1 u64 w2 u64 w3 }

inline @ __set_has _ByteSet set i byte → b {
    : u64 word ? < byte 128 ? < byte 64 . set w0 . set w1 ? < byte 192 . set w2 . set w3
    == & >> word & byte 63 1 1
}

// The bits below `count`, which is clamped to a word.
@ __low_bits i count → i { ? >= count 64 -1 - << 1 ( __max count 0 ) 1 }

@ __set_word i first i last → i { & ( __low_bits + last 1 ) ~ ( __low_bits first ) }

@ __set_range i first i last → _ByteSet {
    @ _ByteSet {
        ( __set_word first last ) ( __set_word - first 64 - last 64 )
        ( __set_word - first 128 - last 128 ) ( __set_word - first 192 - last 192 )
    }
}

@ __set_union _ByteSet a _ByteSet b → _ByteSet { @ _ByteSet { | . a w0 . b w0 | . a w1 . b w1 | . a w2 . b w2 | . a w3 . b w3 } }

@ __set_complement _ByteSet set → _ByteSet { @ _ByteSet { ~ . set w0 ~ . set w1 ~ . set w2 ~ . set w3 } }

: | _NodeKind { _OneOf _AtStart _AtEnd _Sequence _Choice _Group }

// `optional` and `repeated` are the node's `?` and `+`; both together are `*`.
: _Node { _NodeKind kind ( Vec _Node ) children _ByteSet bytes i group b optional b repeated }

@ __node _NodeKind kind → _Node { @ _Node { kind ( vec_new [_Node] ) } }

@ __node_of _ByteSet bytes → _Node { @ _Node { _OneOf ( vec_new [_Node] ) bytes } }

: _Pattern { ( Slice u ) text i at i groups }

// The next byte, or -1 at the end.
@ __pattern_peek _Pattern pattern → i { ? < . pattern at ( slice_len [u] . pattern text ) ( slice_byte . pattern text . pattern at ) -1 }

@ __pattern_next inout _Pattern pattern → !i ParseErr {
    : i byte ( __pattern_peek pattern )
    = . pattern at + . pattern at 1
    ? < byte 0 @ !i ParseErr { F BadFormat } @ !i ParseErr { T byte }
}

@ __pattern_takes inout _Pattern pattern i byte → b {
    : b found == ( __pattern_peek pattern ) byte
    = . pattern at + . pattern at # i found
    found
}

// Alternatives, up to a `)` or the end.
@ __parse_choice inout _Pattern pattern i depth → !_Node ParseErr {
    ? > depth __REGEX_MAX_DEPTH { ^ @ !_Node ParseErr { F Overflow } } {}
    : _Node choice ( __node _Choice )
    ~ T {
        : _Node sequence ( __node _Sequence )
        ~ & >= ( __pattern_peek pattern ) 0 & != ( __pattern_peek pattern ) 124 != ( __pattern_peek pattern ) 41 {
            : ~ _Node atom \ ( __parse_atom pattern depth )
            ~ ( __parse_repetition pattern atom ) {}
            ( vec_push [_Node] . sequence children atom )
        }
        ( vec_push [_Node] . choice children sequence )
        ? ! ( __pattern_takes pattern 124 ) { break } {}
    }
    @ !_Node ParseErr { T choice }
}

@ __parse_repetition inout _Pattern pattern inout _Node atom → b {
    : i mark ( __pattern_peek pattern )
    = . atom optional | . atom optional | == mark 42 == mark 63
    = . atom repeated | . atom repeated | == mark 42 == mark 43
    & | == mark 42 | == mark 43 == mark 63 ( __pattern_takes pattern mark )
}

@ __parse_atom inout _Pattern pattern i depth → !_Node ParseErr {
    : i byte \ ( __pattern_next pattern )
    ? | == byte 42 | == byte 43 == byte 63 { ^ @ !_Node ParseErr { F BadFormat } } {}
    @ !_Node ParseErr { T ?? byte {
            36 → ( __node _AtEnd )
            40 → \ ( __parse_group pattern depth )
            46 → ( __node_of ( __set_complement ( __set_range 10 10 ) ) )
            91 → ( __node_of \ ( __parse_class pattern ) )
            92 → ( __node_of ( __escaped_set \ ( __pattern_next pattern ) ) )
            94 → ( __node _AtStart )
            _ → ( __node_of ( __set_range byte byte ) )
        } }
}

@ __parse_group inout _Pattern pattern i depth → !_Node ParseErr {
    : ~ _Node group ( __node _Group )
    = . pattern groups + . pattern groups 1
    = . group group . pattern groups
    ( vec_push [_Node] . group children \ ( __parse_choice pattern + depth 1 ) )
    ? ! ( __pattern_takes pattern 41 ) { ^ @ !_Node ParseErr { F BadFormat } } {}
    @ !_Node ParseErr { T group }
}

// The byte that a backslash and `letter` stand for; -1 for a class such as `\d`.
@ __escaped_byte i letter → i {
    : i lower | letter 32
    ? | == lower 100 | == lower 115 == lower 119 { ^ -1 } {}
    ?? letter { 102 → 12 110 → 10 114 → 13 116 → 9 118 → 11 _ → letter }
}

@ __escaped_set i letter → _ByteSet {
    : i byte ( __escaped_byte letter )
    ? >= byte 0 { ^ ( __set_range byte byte ) } {}
    : _ByteSet digits ( __set_range 48 57 )
    : _ByteSet letters ( __set_union ( __set_range 65 90 ) ( __set_range 97 122 ) )
    : _ByteSet class ?? | letter 32 {
        100 → digits
        115 → ( __set_union ( __set_range 9 13 ) ( __set_range 32 32 ) )
        _ → ( __set_union ( __set_union letters digits ) ( __set_range 95 95 ) )
    }
    ? ( is_upper letter ) ( __set_complement class ) class
}

// After `[`. A `]` that comes first, and a `-` that comes first or last, stand for themselves.
@ __parse_class inout _Pattern pattern → !_ByteSet ParseErr {
    : b negated ( __pattern_takes pattern 94 )
    : i start . pattern at
    : ~ _ByteSet set @ _ByteSet {}
    ~ | == . pattern at start ! ( __pattern_takes pattern 93 ) {
        : b escaped ( __pattern_takes pattern 92 )
        : i letter \ ( __pattern_next pattern )
        : i first ? escaped ( __escaped_byte letter ) letter
        : ~ i last first
        ? & >= first 0 & != ( slice_byte . pattern text + . pattern at 1 ) 93 ( __pattern_takes pattern 45 ) {
            = last ? ( __pattern_takes pattern 92 ) ( __escaped_byte \ ( __pattern_next pattern ) ) \ ( __pattern_next pattern )
            ? < last first { ^ @ !_ByteSet ParseErr { F BadFormat } } {}
        } {}
        = set ( __set_union set ? < first 0 ( __escaped_set letter ) ( __set_range first last ) )
    }
    @ !_ByteSet ParseErr { T ? negated ( __set_complement set ) set }
}

: | _Op { _Accept _Consume _Fork _Save _RequireStart _RequireEnd }

// `other` is a fork's second choice, or the slot to save. Step 0 of a program accepts.
: _Step { _Op op i next i other _ByteSet bytes }

: _Program { ( Vec _Step ) steps i start }

// The program that matches `tree`, or its mirror image if `backward`.
@ __program_of _Node tree b backward → _Program {
    : ( Vec _Step ) steps ( vec_new [_Step] )
    : i start ( __emit steps tree ( __emit_step steps @ _Step { _Accept } ) backward )
    @ _Program { steps start }
}

@ __emit_step ( Vec _Step ) steps _Step step → i {
    ( vec_push [_Step] steps step )
    - ( vec_len [_Step] steps ) 1
}

// Adds steps that match `node` and then go on at `next`, and gives the first of them.
@ __emit ( Vec _Step ) steps _Node node i next b backward → i {
    : i after ? . node repeated ( __emit_step steps @ _Step { _Fork } ) next
    : i body ( __emit_once steps node after backward )
    ? . node repeated { ( vec_put [_Step] steps after @ _Step { _Fork body next } ) } {}
    ? . node optional ( __emit_step steps @ _Step { _Fork body next } ) body
}

@ __emit_once ( Vec _Step ) steps _Node node i next b backward → i {
    : i count ( vec_len [_Node] . node children )
    : ~ i first next
    : ~ i k 0
    ?? . node kind {
        _OneOf → = first ( __emit_step steps @ _Step { _Consume next 0 . node bytes } )
        _AtStart → = first ( __emit_step steps @ _Step { _RequireStart next } )
        _AtEnd → = first ( __emit_step steps @ _Step { _RequireEnd next } )
        _Sequence → ~ < k count {
            = first ( __emit steps ( vec_at [_Node] . node children ? backward k - - count 1 k ) first backward )
            = k + k 1
        }
        _Choice → ~ < k count {
            : i branch ( __emit steps ( vec_at [_Node] . node children - - count 1 k ) next backward )
            = first ? == k 0 branch ( __emit_step steps @ _Step { _Fork branch first } )
            = k + k 1
        }
        _Group → {
            = first ( __emit_step steps @ _Step { _Save next + * . node group 2 1 } )
            = first ( __emit steps ( vec_at [_Node] . node children 0 ) first backward )
            = first ( __emit_step steps @ _Step { _Save first * . node group 2 } )
        }
    }
    first
}
