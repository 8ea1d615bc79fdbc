// The program's one namespace, and which of its declarations a file sees.

: | Sort {
    FunctionItem ForeignItem StructItem EnumItem VariantItem GlobalItem TraitItem ImplItem MethodItem AssociatedItem
}

: Prefixes { b is_public b is_unsafe b is_raw b is_inline b is_simd }

: Declaration {
    Sort sort
    i name
    i token
    Prefixes prefixes
    // The `[` of its type parameters, or NONE.
    i generics
    // What follows the name and those: parameters, supertraits, an impl's subject. A global's type.
    i rest
    // Its `{`, a global's initialiser, a foreign function's library; or NONE.
    i body
    // The enum, trait or impl that it stands in, or NONE.
    i parent
    // The previous declaration of this name, or NONE.
    i namesake
}

// `latest` has the last declaration of each name, plus one.
: Namespace { ( Vec Declaration ) declarations ( Vec i32 ) latest }

@ namespace_new → Namespace { @ Namespace { ( vec_new [Declaration] ) ( vec_new [i32] ) } }

@ declaration_at inout Compiler c i id → Declaration { ( vec_at [Declaration] . . c namespace declarations id ) }

@ declaration_count inout Compiler c → i { ( vec_len [Declaration] . . c namespace declarations ) }

@ sort_of inout Compiler c i id → Sort { . ( declaration_at c id ) sort }

@ latest_named inout Compiler c i name → i { ?? ( vec_get [i32] . . c namespace latest name ) { T held → - # i held 1 F → NONE } }

// A declaration whose name is the token at `token`.
@ declaration_new inout Compiler c Sort sort i token Prefixes prefixes → Declaration {
    @ Declaration { sort ( value_at c token ) token prefixes NONE + token 1 NONE NONE NONE }
}

@ declare inout Compiler c Declaration declaration → i {
    : i id ( declaration_count c )
    ? ( is_abandoned c ) { ^ id } {}
    : i name . declaration name
    ? & != . declaration sort ImplItem != . declaration sort AssociatedItem {
        = . declaration namesake ( latest_named c name )
        ? >= name ( vec_len [i32] . . c namespace latest ) {
            ( vec_resize_zeroed [i32] . . c namespace latest + name 1 )
        } {}
        ( vec_put [i32] . . c namespace latest name + id 1 )
    } {}
    ( vec_push [Declaration] . . c namespace declarations declaration )
    id
}

// The methods and associated types of a trait or impl, which follow it.
@ members_declared_in inout Compiler c i parent → ( Vec i ) {
    : ~ i end + parent 1
    ~ & < end ( declaration_count c ) == . ( declaration_at c end ) parent parent { = end + end 1 }
    ( vec_iota + parent 1 end )
}

// What a name is looked up as.
: | Role { AsType AsValue AsFunction AsMethod AsTrait }

@ role_of Sort sort → Role {
    ?? sort {
        StructItem | EnumItem → AsType
        VariantItem | GlobalItem → AsValue
        FunctionItem | ForeignItem → AsFunction
        TraitItem → AsTrait
        MethodItem | ImplItem | AssociatedItem → AsMethod
    }
}

@ is_private inout Compiler c Declaration declaration → b {
    ?? . declaration sort {
        FunctionItem | StructItem | EnumItem | VariantItem | GlobalItem →
        & . ( file_at c ( file_of c . declaration token ) ) has_public ! . . declaration prefixes is_public
        _ → F
    }
}

// How well a declaration answers to its name at the cursor; the nearest wins.
: | Nearness { Invisible Hidden InLibrary InProgram InThisFile }

@ nearness inout Compiler c Declaration declaration → Nearness {
    : i token . declaration token
    ? == ( file_of c token ) ( file_of c ( here c ) ) InThisFile
    ? & ( is_in_library c ( here c ) ) ! ( is_in_library c token ) ? == . declaration sort MethodItem InProgram Invisible
    ? ( is_private c declaration ) Hidden
    ? ( is_in_library c token ) InLibrary
    InProgram
}

// The declaration that `name` means at the cursor, or NONE. It may be private.
@ lookup inout Compiler c i name Role role → i {
    : ~ i best NONE
    : ~ i best_nearness # i Hidden
    : ~ i id ( latest_named c name )
    ~ != id NONE {
        : Declaration declaration ( declaration_at c id )
        ? == ( role_of . declaration sort ) role {
            : i near # i ( nearness c declaration )
            ? >= near best_nearness {
                = best id
                = best_nearness near
            } {}
        } {}
        = id . declaration namesake
    }
    best
}

// `lookup` for a use of the name at `token`, which must be allowed.
@ resolve_name inout Compiler c i token Role role → i {
    : i name ( value_at c token )
    : i id ( lookup c name role )
    ? == id NONE { ^ NONE } {}
    ?? ( nearness c ( declaration_at c id ) ) {
        Hidden → ( report c `E0207` token `'#' is private to its file` name )
        InProgram ? & == role AsFunction ( has_rival c id ) → ( report c `E0207` token `several files have a '#' of their own` name )
        _ → {}
    }
    id
}

@ has_rival inout Compiler c i chosen → b {
    : i name . ( declaration_at c chosen ) name
    : ~ i id ? ( name_starts_with c name `__` ) ( latest_named c name ) NONE
    ~ != id NONE {
        : Declaration other ( declaration_at c id )
        ? & & != id chosen == . other sort FunctionItem == ( nearness c other ) InProgram { ^ T } {}
        = id . other namesake
    }
    F
}

// The first declaration of `name` with this sort in the file of `token`, or NONE.
@ declared_beside inout Compiler c i token i name Sort sort → i {
    : Cursor outer ( enter c token )
    : i id ( lookup c name ( role_of sort ) )
    ( leave c outer )
    ? == id NONE { ^ NONE } {}
    : Declaration found ( declaration_at c id )
    ? & == . found sort sort == ( file_of c . found token ) ( file_of c token ) id NONE
}
