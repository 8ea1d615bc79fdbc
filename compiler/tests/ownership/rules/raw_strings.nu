$ `../../support/owners.nu`

@ consume sink s text → v { ( tell text ) }

@ keep ( Vec String ) xs s text → v { ( vec_push [String] xs ( string_from text ) ) }

@ main → v {
    : ~ s text `a`
    ~ n [i | 1 2] { = text ( nurl_str_cat text ( nurl_str_int n ) ) }
    : s view text
    ( tell view )  // out: a12
    { : String t ( st ) = text ( string_data t ) }
    ( tell text )  // out: ab
    = text ? == 2 ( strlen text ) text `other`
    ( consume `literal` ) ( consume ( nurl_str_int 5 ) ) ( consume text )  // out: literal | 5 | ab
    : String adopted ( string_adopt ( nurl_str_int 123 ) )
    ( len adopted )  // out: 3
}
