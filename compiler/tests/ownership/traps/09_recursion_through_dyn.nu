$ `../../support/owners.nu`

% Visit [X] { @ visit X self String t → v }

: Chain { % Visit next }

% Visit Chain { @ visit Chain c String t → v { ( visit . c next t ) } }

% Visit i { @ visit i n String t → v { ( grow t ) } }

@ main → v {
    : chain @ Chain { ( dyn Visit @ Chain { ( dyn Visit 1 ) } ) }
    : t ( st )
    : p ( string_data t )
    ( visit chain t )
    ( tell p )  // error: E0405
}
