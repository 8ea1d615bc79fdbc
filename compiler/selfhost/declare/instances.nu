// Functions with their type arguments filled in, and their signatures.

// `Watched` is a foreign parameter that promises not to keep its pointer.
: | Mode { Plain Inout Sink Watched }

: Parameter {
    i name
    i type
    Mode mode
    // The token that starts its type, and that of its default or NONE.
    i written
    i default
}

// `is_fresh`: a foreign function whose text the caller owns.
: Signature { Progress progress Range parameters i result b is_variadic b is_fresh b names_pointer }

// `Waiting` is checked, and waits for its callees.
: | Stage { Declared Waiting Compiled }

// `arguments` is the list of type arguments, or a method's impl.
: Instance { i declaration i arguments Signature signature Stage stage Summary summary }

: Instances { Table table ( Vec Instance ) records ( Vec Parameter ) parameters }

@ instances_new → Instances { @ Instances { ( table_new ) ( vec_new [Instance] ) ( vec_new [Parameter] ) } }

@ instance_count inout Compiler c → i { ( vec_len [Instance] . . c instances records ) }

@ instance_at inout Compiler c i id → Instance { ( vec_at [Instance] . . c instances records id ) }

@ update_instance inout Compiler c i id Instance instance → v {
    ( vec_put [Instance] . . c instances records id instance )
}

@ function_of inout Compiler c i id → Declaration { ( declaration_at c . ( instance_at c id ) declaration ) }

@ is_foreign inout Compiler c i id → b { == . ( function_of c id ) sort ForeignItem }

@ is_library_instance inout Compiler c i id → b { ( is_in_library c . ( function_of c id ) token ) }

@ instance_of inout Compiler c i declaration i arguments → i {
    : i id ( table_add . . c instances table declaration arguments )
    ? == id ( instance_count c ) {
        ( vec_push [Instance] . . c instances records @ Instance { declaration arguments } )
    } {}
    id
}

// A function of the library that the compiler calls by itself.
@ library_function inout Compiler c s text i arguments = NONE → i {
    : Cursor outer ( enter c 0 )
    : i name ( intern c text )
    : i declaration ( lookup c name AsFunction )
    ( leave c outer )
    ? != declaration NONE { ^ ( instance_of c declaration arguments ) } {}
    ( nurl_eprintln ( nurl_str_cat `error: the library has no function ` text ) )
    ( nurl_exit USAGE_STATUS )
}

// Moves to `token` within an instance. `leave` takes the result.
@ enter_instance inout Compiler c i id i token → Cursor {
    : Instance instance ( instance_at c id )
    : Declaration function ( function_of c id )
    : Cursor outer ( enter c token )
    ? == . function sort MethodItem ( bind_impl c . function parent . instance arguments )
    ( bind_type_parameters c . instance declaration . instance arguments )
    outer
}

@ signature_of inout Compiler c i id → Signature {
    : Instance instance ( instance_at c id )
    ? & == . . instance signature progress Unstarted ! ( is_abandoned c ) {
        = . instance signature ( parse_signature c id )
        ( update_instance c id instance )
    } {}
    ? == . . instance signature progress Finished { ^ . instance signature } {}
    ( abandon c )
    @ Signature { Failed }
}

@ parameter_at inout Compiler c Range parameters i index → Parameter {
    ( vec_at [Parameter] . . c instances parameters + . parameters start index )
}

@ parse_signature inout Compiler c i id → Signature {
    : Cursor outer ( enter_instance c id . ( function_of c id ) rest )
    : Signature signature @ Signature { Finished ( parse_parameters c ( is_foreign c id ) ) }
    = . signature is_variadic & ( is_foreign c id ) ( accept c Ellipsis )
    ( expect c Arrow `'→'` )
    = . signature is_fresh & ( is_foreign c id ) ( accept_word c `sink` )
    = . signature names_pointer ( sees c Star )
    = . signature result ( parse_type c )
    ( leave c outer )
    ~ index ( up_to . . signature parameters count ) {
        ? == ( kind_at c . ( parameter_at c . signature parameters index ) written ) Star {
            = . signature names_pointer T
        } {}
    }
    ? ( is_abandoned c ) { = . signature progress Failed } {}
    signature
}

@ parse_parameters inout Compiler c b are_foreign → Range {
    : i start ( vec_len [Parameter] . . c instances parameters )
    ~ ?? ( peek c ) { Arrow | Ellipsis | End → F _ → T } {
        : Mode mode ( parse_mode c )
        : i written ( here c )
        : i type ( parse_type c )
        : i name ? & are_foreign ! ( is_name ( peek c ) ) NONE ( take_name c )
        : i default ? ( accept c Equal ) ( advance c ) NONE
        ( vec_push [Parameter] . . c instances parameters @ Parameter { name type mode written default } )
    }
    @ Range { start - ( vec_len [Parameter] . . c instances parameters ) start }
}

@ parse_mode inout Compiler c → Mode {
    ? ( accept_word c `inout` ) { ^ Inout } {}
    ? ( accept_word c `sink` ) { ^ Sink } {}
    : ~ Mode mode Plain
    ~ | | ( accept_word c `in` ) ( accept_word c `sync` ) ( accept_word c `nocapture` ) { = mode Watched }
    mode
}

// Whether the parameters from `first` on, and the results, agree.
@ signatures_agree inout Compiler c Signature one Signature other i first → b {
    ? | != . . one parameters count . . other parameters count != . one result . other result { ^ F } {}
    ~ index ( vec_iota first . . one parameters count ) {
        : Parameter left ( parameter_at c . one parameters index )
        : Parameter right ( parameter_at c . other parameters index )
        ? | != . left type . right type != ( passing_of left ) ( passing_of right ) { ^ F } {}
    }
    T
}

@ passing_of Parameter parameter → Mode { ? == . parameter mode Watched Plain . parameter mode }

// These never return, whatever their declarations say.
@ diverges inout Compiler c i id → b {
    : i name . ( function_of c id ) name
    ? ! ( is_library_instance c id ) { ^ F } {}
    | | ( name_starts_with c name `__panic` ) ( name_starts_with c name `__abort` ) ( is_among c name `panic nurl_panic nurl_exit` )
}
