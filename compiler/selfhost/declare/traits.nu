// Impls, and the method that a name and a receiver's type choose.

// `traits` holds each trait's name with a type that implements it. `instances` runs beside `methods`.
: Impls { Table traits Table methods ( Vec i ) instances }

: s MARKER_TRAITS `Send Sync NotSend NotSync Frozen Resource`

@ impls_new → Impls { @ Impls { ( table_new ) ( table_new ) ( no_items ) } }

@ implements inout Compiler c i trait i type → b { != ( table_find . . c impls traits trait type ) NONE }

@ require_impl inout Compiler c i token i trait i type → v {
    ? ( is_among c trait MARKER_TRAITS ) { ( refuse c token `the bound '#'` trait ) } {}
    ? ! ( implements c trait type ) { ( report c `E0315` token `'$' does not implement '#'` type trait ) } {}
}

// The method's instance, or NONE.
@ find_method inout Compiler c i name i receiver → i {
    : i id ( table_find . . c impls methods name receiver )
    ? == id NONE NONE ( item_at . . c impls instances id )
}

@ type_written_at inout Compiler c i token → i {
    : Cursor outer ( enter c token )
    : i type ( parse_type c )
    ( leave c outer )
    type
}

@ subject_of inout Compiler c i impl → i { ( type_written_at c . ( declaration_at c impl ) rest ) }

// Gives a method that stands in `parent` the subject and associated types of `impl`.
@ bind_impl inout Compiler c i parent i impl → v {
    ? != parent impl { ( bind_type_parameters c parent ( list_prepend c ( subject_of c impl ) NONE ) ) } {}
    ~ id ( members_declared_in c impl ) {
        : Declaration member ( declaration_at c id )
        ? == . member sort AssociatedItem {
            ( bind_type_argument c . member name ( type_written_at c . member rest ) )
        } {}
    }
}

@ member_named inout Compiler c i parent i name → i {
    ~ id ( members_declared_in c parent ) { ? == . ( declaration_at c id ) name name { ^ id } {} }
    NONE
}

@ add_impl inout Compiler c i id → v {
    : Declaration impl ( declaration_at c id )
    ? & ( is_among c . impl name `Send Sync` ) ! . . impl prefixes is_unsafe {
        ( report c `E0419` . impl token `this impl is a promise, so it has to be 'unsafe'` )
    } {}
    // They matter only to threads.
    ? ( is_among c . impl name MARKER_TRAITS ) { ^ } {}
    ? != . impl generics NONE { ^ ( refuse c . impl token `a generic impl` ) } {}
    : i subject ( subject_of c id )
    ? & ( spells c . impl name `Drop` ) ! ( is_in_library c . impl token ) {
        : b is_declared | ( is_kind c subject StructType ) ( is_kind c subject EnumType )
        ? ! is_declared { ( refuse c . impl token `a destructor for a built-in type` ) } {}
        ? & is_declared ( is_in_library c . ( declaration_of c subject ) token ) {
            ( report c `E0316` . impl token `'$' is the library's to drop` subject )
        } {}
    } {}
    ( table_add . . c impls traits . impl name subject )
    ~ member ( members_declared_in c id ) {
        ? == ( sort_of c member ) MethodItem { ( add_method c member id subject ) } {}
    }
    : i trait ( lookup c . impl name AsTrait )
    ? == trait NONE { ^ } {}
    ~ member ( members_declared_in c trait ) {
        : Declaration wanted ( declaration_at c member )
        ? != ( member_named c id . wanted name ) NONE { continue } {}
        ? == . wanted body NONE ( report c `E0316` . impl token `this impl lacks '#'` . wanted name ) ( add_method c member id subject )
    }
}

@ add_method inout Compiler c i declaration i impl i subject → v {
    : Declaration method ( declaration_at c declaration )
    ? != . method generics NONE { ( refuse c . method token `a generic method` ) } {}
    ? != ( find_method c . method name subject ) NONE {
        ( report c `E0206` . method token `'$' has '#' twice` subject . method name )
    } {}
    ? ( is_abandoned c ) { ^ } {}
    ( table_add . . c impls methods . method name subject )
    ( vec_push [i] . . c impls instances ( instance_of c declaration impl ) )
}

// Holds an impl to its trait, once every impl is known.
@ verify_impl inout Compiler c i id → v {
    : Declaration impl ( declaration_at c id )
    : i trait ( lookup c . impl name AsTrait )
    ? | == trait NONE ( is_among c . impl name MARKER_TRAITS ) { ^ } {}
    : Declaration declared ( declaration_at c trait )
    ~ token ( vec_iota + . declared rest 1 . declared body ) {
        ? ! ( is_among c ( value_at c token ) MARKER_TRAITS ) {
            ( require_impl c . impl token ( value_at c token ) ( subject_of c id ) )
        } {}
    }
    ~ member ( members_declared_in c trait ) {
        : i given ( member_named c id . ( declaration_at c member ) name )
        ? | == given NONE != ( sort_of c member ) MethodItem { continue } {}
        : Signature wanted ( parse_signature c ( instance_of c member id ) )
        // Without a type parameter, the receiver's type is only a placeholder.
        ? ! ( signatures_agree c wanted ( signature_of c ( instance_of c given id ) ) # i == . declared generics NONE ) {
            ( report c `E0316` . ( declaration_at c given ) token `this method differs from the trait's` )
        } {}
    }
}
