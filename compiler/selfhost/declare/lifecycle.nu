// What it takes to drop, move and copy each type.

// Traits, as bits. A type has those of everything that it holds.
: i NEEDS_DROP 1
// Otherwise it holds only boxes and closures, which the program sees as plain values.
: i MOVES 2
// The program can tell when it is dropped or copied.
: i RUNS_CODE 4
: i LACKS_COPY 8
: i HOLDS_VIEWS 16
: i HOLDS_CLOSURE 32

// The hooks are instances, or NONE. A handle's finaliser is its `S_drop`; another type's is its `% Drop`.
: Lifecycle { Progress progress b is_handle i finaliser i cloner i traits }

// Lowering asks this several times for each node.
inline @ has_trait inout Compiler c i type i trait → b {
    : Lifecycle known ( vec_at [Lifecycle] . . c types lifecycles type )
    != & ? == . known progress Finished . known traits . ( find_lifecycle c type ) traits trait 0
}

inline @ needs_drop inout Compiler c i type → b { ( has_trait c type NEEDS_DROP ) }

// An `s` may own its text while it stands alone.
@ can_own inout Compiler c i type → b { | == type TEXT ( needs_drop c type ) }

@ can_borrow inout Compiler c i type → b { ( has_trait c type | NEEDS_DROP HOLDS_VIEWS ) }

@ lifecycle_of inout Compiler c i type → Lifecycle {
    : Lifecycle known ( vec_at [Lifecycle] . . c types lifecycles type )
    ? == . known progress Finished known ( find_lifecycle c type )
}

@ find_lifecycle inout Compiler c i type → Lifecycle {
    : Lifecycle lifecycle ( hooks_of c type )
    = . lifecycle traits ( traits_reached c type ( no_items ) )
    ? ! ( is_abandoned c ) { ( vec_put [Lifecycle] . . c types lifecycles type lifecycle ) } {}
    lifecycle
}

@ hooks_of inout Compiler c i type → Lifecycle {
    : i destructor ? ( implements c ( intern c `Drop` ) type ) ( find_method c ( intern c `drop` ) type ) NONE
    ? != destructor NONE { ^ @ Lifecycle { Finished F destructor NONE } } {}
    : i hook ( find_hook c type `_drop` )
    @ Lifecycle { Finished != hook NONE hook ? == hook NONE NONE ( find_hook c type `_clone` ) }
}

@ find_hook inout Compiler c i type s suffix → i {
    ? ! ( is_kind c type StructType ) { ^ NONE } {}
    : Declaration struct ( declaration_of c type )
    : i name ( intern c ( nurl_str_cat ( string_data ( name_text c . struct name ) ) suffix ) )
    : i hook ( declared_beside c . struct token name FunctionItem )
    ? == hook NONE NONE ( instance_of c hook . ( type_at c type ) second )
}

@ traits_reached inout Compiler c i type ( Vec i ) seen → i {
    ? | ( has_item seen type ) ( is_abandoned c ) { ^ 0 } {}
    ( vec_push [i] seen type )
    : Lifecycle hooks ( hooks_of c type )
    : ~ i traits ( own_traits c type hooks )
    ~ part ( held_types c type . hooks is_handle ) { = traits | traits ( traits_reached c part seen ) }
    traits
}

@ own_traits inout Compiler c i type Lifecycle hooks → i {
    : ~ i traits ?? ( kind_of c type ) {
        TextType | PointerType → HOLDS_VIEWS
        SliceType → | | NEEDS_DROP MOVES HOLDS_VIEWS
        ClosureType → | | NEEDS_DROP HOLDS_CLOSURE HOLDS_VIEWS
        _ → 0
    }
    ? ( is_kind c type EnumType ) {
        ~ payload ( held_types c type F ) { ? ( is_boxed c payload ) { = traits NEEDS_DROP } {} }
    } {}
    ? == . hooks finaliser NONE { ^ traits } {}
    ? == . hooks cloner NONE { = traits | | traits LACKS_COPY RUNS_CODE } {}
    ? ! ( is_library_instance c . hooks finaliser ) { = traits | traits RUNS_CODE } {}
    | | traits NEEDS_DROP MOVES
}

// A handle holds its type arguments, behind addresses that are no views.
@ held_types inout Compiler c i type b is_handle → ( Vec i ) {
    : ( Vec i ) parts ? | is_handle ( is_kind c type SliceType ) ( written_parts c ( type_at c type ) ) ( no_items )
    ~ index ( up_to ( member_count c type ) ) {
        : i part ( member_type c type index )
        ? ( is_kind c type EnumType ) ( vec_extend [i] parts ( list_items c part ) )
        ? & is_handle ( is_address c part ) {}
        ( vec_push [i] parts part )
    }
    parts
}

// Whether safe code may make an all-zero value.
@ zero_is_valid inout Compiler c i type → b {
    ?? ( kind_of c type ) {
        ClosureType → F
        ResultType → ( zero_is_valid c . ( type_at c type ) second )
        EnumType → {
            ~ payload ( payloads_of c type 0 ) { ? | ( is_boxed c payload ) ! ( zero_is_valid c payload ) { ^ F } {} }
            T
        }
        StructType → {
            ~ part ( held_types c type F ) { ? ! ( zero_is_valid c part ) { ^ F } {} }
            ! . ( lifecycle_of c type ) is_handle
        }
        _ → T
    }
}

@ is_library_handle inout Compiler c i struct → b {
    & ( is_in_library c . ( declaration_of c struct ) token ) . ( lifecycle_of c struct ) is_handle
}

// Only unsafe code builds such a struct, or writes to it.
@ is_sealed inout Compiler c i type → b {
    ? ! ( is_kind c type StructType ) { ^ F } {}
    ? | . . ( declaration_of c type ) prefixes is_raw ( is_library_handle c type ) { ^ T } {}
    : ( Vec i ) arguments ( list_items c . ( type_at c type ) second )
    ~ part ( held_types c type F ) { ? & ( is_kind c part PointerType ) ! ( has_item arguments part ) { ^ T } {} }
    F
}
