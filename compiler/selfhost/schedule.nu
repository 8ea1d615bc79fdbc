// The order of work. Callees come first, since a call depends on what the callee does with its arguments.
// Only the trees on the way down to the current function are in memory, and each routine is printed when it is done.

@ compile_program inout Compiler c → v {
    = . c unwinds | ( program_names c `recover` ) ( program_names c `nurl_recover` )
    : i main ( find_main c )
    ? & != main NONE ( is_clean c ) {
        ( write_preamble c )
        ( emit_entry c main )
        ( generate_needs c )
    } {}
    ( check_unreached_functions c )
    ? & == main NONE ( is_clean c ) { ( refuse c ( first_token c MAIN_FILE ) `a program without 'main'` ) } {}
}

@ program_names inout Compiler c s name → b {
    : ( Vec File ) files ( vec_clone [File] . c files )
    ( some_file_names c ( intern c name ) \ i file → b { ! . ( vec_at [File] files file ) is_library } )
}

@ first_token inout Compiler c i file → i {
    : ~ i token 0
    ~ != ( file_of c token ) file { = token + token 1 }
    token
}

@ find_main inout Compiler c → i {
    ( move_to c ( first_token c MAIN_FILE ) )
    : i declaration ( lookup c ( intern c `main` ) AsFunction )
    ? | == declaration NONE != ( sort_of c declaration ) FunctionItem NONE ( instance_of c declaration NONE )
}

@ generate_needs inout Compiler c → v {
    ~ & < . . c module generated ( table_len . . c module needs ) ( is_clean c ) {
        : Key key ( table_key . . c module needs . . c module generated )
        = . . c module generated + . . c module generated 1
        ?? # Need . key first {
            FunctionNeed → ( compile_function c . key second )
            DropNeed → ( compile_glue c Dropping . key second )
            CopyNeed → ( compile_glue c Copying . key second )
            _ → {}
        }
    }
}

@ compile_glue inout Compiler c Visit action i type → v {
    : i hook ( hook_for c action type )
    ? != hook NONE { ( compile_function c hook ) } {}
    ? ( is_clean c ) { ( emit_glue c action type ) } {}
    ( recover_from_error c )
}

// Fills `c.tree`, unless the function has no body or has been checked already.
@ check_once inout Compiler c i id → b {
    : Instance instance ( instance_at c id )
    ? | != . instance stage Declared ( is_foreign c id ) { ^ F } {}
    = . instance stage Waiting
    ( update_instance c id instance )
    ( move_to c . ( function_of c id ) token )
    ( check_function c id )
    ! ( recover_from_error c )
}

@ compile_function inout Compiler c i id → v {
    ? ! ( check_once c id ) { ^ } {}
    : Tree tree ( mem_replace [Tree] . c tree ( tree_new NONE ) )
    ~ node . tree nodes { ?? . node form { Call callee → ( compile_function c callee ) _ → {} } }
    = . c tree tree
    ? ( is_clean c ) { ( emit_function c id ) } {}
    ( recover_from_error c )
}

// Every function of the program's own is checked, and every instance that one of them names.
@ check_unreached_functions inout Compiler c → v {
    : ~ i id 0
    ~ < id ( instance_count c ) {
        ? & ! ( is_library_instance c id ) != . ( function_of c id ) body NONE { ( check_once c id ) } {}
        = id + id 1
    }
}
