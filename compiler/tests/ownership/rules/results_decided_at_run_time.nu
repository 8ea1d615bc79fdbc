$ `../../support/owners.nu`

@ either D d b fresh → D { ? fresh ( dd 2 ) d }

@ relay D d i depth → D { ? depth ( relay d - depth 1 ) ( either d F ) }

@ text s given b fresh → s { ? fresh ( nurl_str_cat given `!` ) given }

@ local_view → s { : String t ( st ) ( string_data t ) }

@ local_field → String { : H h @ H { ( st ) 0 } . h t }

@ main → v {
    : D x ( dd 1 )
    ~ fresh [b | F T] { : D y ( either x fresh ) ( say 0 ) }  // out: 0 | 0 | 2
    ( see ( relay x 3 ) )
    { : D y ( relay ( dd 3 ) 2 ) ( say 0 ) }  // out: 0 | 3
    ( tell ( text ( text `a` T ) F ) ) ( tell ( text `a` F ) )  // out: a! | a
    ( tell ( local_view ) ) ( len ( local_field ) )  // out: ab | 2
}  // out: 1
