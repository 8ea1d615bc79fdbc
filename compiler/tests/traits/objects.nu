$ `../support/say.nu`
$ `stdlib/core/string.nu`

% Named [X] { @ named X self → String }

% Shape [X] : Named {
    @ area X self i scale → i
    @ unit X self → i { ( area self 1 ) }
}

: Rect { i w i h String note }

% Named Rect { @ named Rect r → String { . r note } }

% Shape Rect { @ area Rect r i scale → i { * scale * . r w . r h } }

% Named u { @ named u n → String { ( string_from `byte` ) } }

% Shape u { @ area u n i scale → i { * scale # i n } @ unit u n → i { -1 } }

@ make b big → %Shape { ? big ( dyn Shape @ Rect { 2 3 ( string_from `rect` ) } ) ( dyn Shape # u 200 ) }

@ main → v {
    : ( Vec % Shape ) shapes ( vec_new [% Shape] )
    ( vec_push [% Shape] shapes ( make T ) )
    ( vec_push [% Shape] shapes ( make F ) )
    : report \ % Shape it → v { ( tell ( string_data ( named it ) ) ) ( say ( area it 2 ) ) ( say ( unit it ) ) }
    ~ shape shapes { ( report shape ) }  // out: rect | 12 | 6 | byte | 400 | -1
}
