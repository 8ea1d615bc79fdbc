$ `../../support/owners.nu`
$ `stdlib/core/box.nu`

: File2 { String path D inner }

% Drop File2 { @ drop File2 file → v { ( string_free . file path ) ( say 0 ) } }

: Socket { D inner }

@ close_socket sink Socket socket → v { ( say 10 ) }

% Drop Socket { @ drop Socket socket → v { ( say 20 ) ( close_socket socket ) } }

: | Signal { Quiet Loud D }

% Drop Signal { @ drop Signal signal → v { ( say 30 ) } }

% Any [X] { @ any X self → v }

% Any D { @ any D d → v {} }

@ main → v {
    { : file @ File2 { ( st ) ( dd 1 ) } }  // out: 0 | 1
    { : socket @ Socket { ( dd 2 ) } }  // out: 20 | 10 | 2
    ( close_socket @ Socket { ( dd 3 ) } )  // out: 10 | 3
    { : signal @ Signal { Loud ( dd 4 ) } : Signal quiet Quiet }  // out: 30 | 30 | 4
    { : object ( dyn Any ( dd 5 ) ) ( say 0 ) }  // out: 0 | 5
    { : boxed ( box_new [D] ( dd 6 ) ) ( box_set [D] boxed ( dd 7 ) ) }  // out: 6 | 7
}
