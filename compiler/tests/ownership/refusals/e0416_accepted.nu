$ `../../support/owners.nu`

@ copied → String { : t ( st ) ; { ( string_free t ) } ( string_clone t ) }

@ only_read → String { : t ( st ) ; { ( len t ) } t }

// The result is a copy when a defer frees or replaces the binding.
@ freed → String { : t ( st ) ; { ( string_free t ) } t }

@ replaced → String { : ~ t ( st ) ; { = t ( string_new ) } ^ t }

@ main → v {
    ( len ( copied ) ) ( len ( only_read ) )  // out: 2 | 2 | 2
    ( len ( freed ) ) ( len ( replaced ) )  // out: 2 | 2
}
