$ `../../support/owners.nu`

@ eat sink String t s view → v { ( tell view ) }

@ eat_counted i n sink String t → v { ( say n ) }

@ main → v {
    : t ( st )
    ( eat ( string_clone t ) ( string_data t ) )  // out: ab
    ( eat_counted ( string_len t ) t )  // out: 2
}
