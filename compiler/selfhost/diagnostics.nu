// Errors. The first one abandons its declaration: the cursor then reads as ended, so every loop stops by itself.

: Verdict { b is_abandoned i errors i refusals }

: i REJECTED_STATUS 1
: i UNSUPPORTED_STATUS 4

@ is_abandoned inout Compiler c → b { . . c verdict is_abandoned }

// Gives up without a word, where the cause has been reported.
@ abandon inout Compiler c → v { = . . c verdict is_abandoned T }

// Goes on to the next declaration, and tells whether this one was abandoned.
@ recover_from_error inout Compiler c → b {
    : b was_abandoned ( is_abandoned c )
    = . . c verdict is_abandoned F
    was_abandoned
}

@ is_clean inout Compiler c → b { == + . . c verdict errors . . c verdict refusals 0 }

// What follows a refusal may be reported wrongly, so a refusal decides.
@ exit_status inout Compiler c → i {
    ? . . c verdict refusals UNSUPPORTED_STATUS ? . . c verdict errors REJECTED_STATUS 0
}

// In `template`, `#` takes the next argument as a name, `$` as a type and `%` as a number.
@ report inout Compiler c s code i token s template i first = 0 i second = 0 → v {
    ? ( is_abandoned c ) { ^ } {}
    = . . c verdict errors + . . c verdict errors 1
    ( print_diagnostic c code token ( filled c template first second ) )
}

// Refuses what is outside the subset, by name.
@ refuse inout Compiler c i token s what i name = 0 → v {
    ? ( is_abandoned c ) { ^ } {}
    = . . c verdict refusals + . . c verdict refusals 1
    : String message ( string_from `outside the subset: ` )
    ( string_append message ( filled c what name 0 ) )
    ( print_diagnostic c `unsupported` token message )
}

@ filled inout Compiler c s template i first i second → String {
    : String text ( string_new )
    : ( Slice u ) bytes ( slice_of_str template )
    : ~ i argument first
    ~ index ( up_to ( slice_len [u] bytes ) ) {
        : i byte ( slice_byte bytes index )
        ?? byte {
            35 → ( string_append text ( name_text c argument ) )
            36 → ( spell_type c text argument )
            37 → ( string_push_int text argument )
            _ → {
                ( string_push_char text byte )
                continue
            }
        }
        = argument second
    }
    text
}

@ print_diagnostic inout Compiler c s code i at String message → v {
    : Token token ( token_at c at )
    : String line ( string_clone ( name_text c . ( file_at c . token file ) path ) )
    ( string_append line ( filled c `:%:%: error: ` . token line . token column ) )
    ( string_append line message )
    ( string_push_str line ( nurl_str_cat3 ` [` code `]` ) )
    ( nurl_eprintln ( string_data line ) )
    ( abandon c )
}
