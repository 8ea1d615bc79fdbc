$ `../../support/owners.nu`

@ main → v {
    : t ( st )
    { : g @ Tag { 1 ( string_data t ) } }  // out: 2
    ( grow t )
    : g @ Tag { 1 `` }
    = . g label ( string_data t )
}  // out: 42
