$ `../../support/owners.nu`

@ swap inout i a inout i c → v {}

@ append String t s more → v { ( grow t ) ( tell more ) }

@ reset inout H h String t → v { = . h t ( st ) ( len t ) }

@ after ( @ v ) g s text → v { ( g ) ( tell text ) }

@ twice → v { : ~ i n 0 ( swap n n ) }  // error: E0406

@ own_view → v { : t ( st ) ( append t ( string_data t ) ) }  // error: E0406

@ own_field → v { : ~ H h @ H { ( st ) 0 } ( reset h . h t ) }  // error: E0406

@ by_closure → v { : t ( st ) ( after \ → v { ( grow t ) } ( string_data t ) ) }  // error: E0406
