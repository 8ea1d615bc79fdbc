// Checks the program's own declarations, bodies aside. The library's are resolved when something uses them.

@ resolve_declarations inout Compiler c → v {
    ~ id ( declarations_of_sort c EnumItem ) { ( scan_variants c id ) ( recover_from_error c ) }
    ~ id ( declarations_of_sort c ImplItem ) {
        ( move_to c . ( declaration_at c id ) token )
        ( add_impl c id )
        ( recover_from_error c )
    }
    ~ id ( up_to ( declaration_count c ) ) {
        ( move_to c . ( declaration_at c id ) token )
        ? ! ( is_in_library c ( here c ) ) { ( resolve_declaration c id ) } {}
        ( recover_from_error c )
    }
}

@ declarations_of_sort inout Compiler c Sort sort → ( Vec i ) {
    ( vec_filter [i] ( up_to ( declaration_count c ) ) \ i id → b { == ( sort_of c id ) sort } )
}

@ resolve_declaration inout Compiler c i id → v {
    : Declaration declaration ( declaration_at c id )
    ( verify_prefixes c declaration )
    ( verify_unique c id )
    : b is_generic != . declaration generics NONE
    ?? . declaration sort {
        StructItem | EnumItem | TraitItem → ( verify_type_name c declaration )
        _ → {}
    }
    ?? . declaration sort {
        StructItem ? ! is_generic → ( layout_of c ( make_type c StructType id NONE ) )
        EnumItem → ( layout_of c ( make_type c EnumType id NONE ) )
        FunctionItem ? ! is_generic → ( resolve_function c id )
        ForeignItem → ( resolve_function c id )
        GlobalItem → ( global_of c id )
        ImplItem → ( verify_impl c id )
        _ → {}
    }
}

@ verify_prefixes inout Compiler c Declaration declaration → v {
    : Prefixes prefixes . declaration prefixes
    : b tunes_code | . prefixes is_inline . prefixes is_simd
    : b is_misplaced ?? . declaration sort {
        FunctionItem → | & . prefixes is_simd . prefixes is_inline & tunes_code != . declaration generics NONE
        ForeignItem | ImplItem | MethodItem → | tunes_code . prefixes is_raw
        StructItem → | tunes_code . prefixes is_unsafe
        EnumItem | GlobalItem | TraitItem → | | tunes_code . prefixes is_unsafe . prefixes is_raw
        VariantItem | AssociatedItem → F
    }
    ? is_misplaced { ( report c `E0112` . declaration token `a prefix does not fit this declaration` ) } {}
}

@ verify_type_name inout Compiler c Declaration declaration → v {
    : String name ( string_clone ( name_text c . declaration name ) )
    : ~ i start 0
    ~ == ( string_get name start ) 95 { = start + start 1 }
    ? | ( string_ends_with name `_` ) ( string_contains ( string_substr name start ( string_len name ) ) `__` ) {
        ( report c `E0208` . declaration token `a type's name cannot end in '_' or hold '__'` )
    } {}
}

@ verify_unique inout Compiler c i id → v {
    : Declaration later ( declaration_at c id )
    : ~ i other . later namesake
    ~ != other NONE {
        : Declaration earlier ( declaration_at c other )
        ? & ! ( is_in_library c . earlier token ) ( can_clash c earlier later ) {
            : i foreign_count + # i == . earlier sort ForeignItem # i == . later sort ForeignItem
            ? == foreign_count 1 { ( refuse c . later token `a name that is declared foreign too` ) } {}
            ? | < foreign_count 2 ! ( foreign_functions_agree c id other ) {
                ( report c `E0206` . later token `'#' is declared twice` . later name )
            } {}
        } {}
        = other . earlier namesake
    }
}

@ can_clash inout Compiler c Declaration earlier Declaration later → b {
    ~ declaration [Declaration | earlier later] {
        ?? . declaration sort {
            MethodItem | VariantItem → ^ F
            _ → {}
        }
    }
    ? != == . earlier sort TraitItem == . later sort TraitItem { ^ F } {}
    | == ( file_of c . earlier token ) ( file_of c . later token ) ! ( name_starts_with c . later name `__` )
}

@ foreign_functions_agree inout Compiler c i one i other → b {
    ( signatures_agree c ( signature_of c ( instance_of c one NONE ) ) ( signature_of c ( instance_of c other NONE ) ) 0 )
}

@ resolve_function inout Compiler c i id → v {
    : Declaration function ( declaration_at c id )
    : Signature signature ( signature_of c ( instance_of c id NONE ) )
    ? & == . function sort ForeignItem ( spells c ( value_at c . function body ) `` ) {
        ( report c `E0210` . function body `a foreign function needs its library's name` )
    } {}
    : b returns_status | == . signature result VOID ( is_integer c . signature result )
    ? & ( spells c . function name `main` ) | > . . signature parameters count 0 ! returns_status {
        ( report c `E0213` . function token `'main' takes nothing, and returns 'v' or 'i'` )
    } {}
}
