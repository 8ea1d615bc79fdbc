// Names that mean something to a C compiler are free in NURL.
$ `../support/say.nu`

: register { i int i default i linux i AT }
: | typedef { tag struct i auto register }

: ~ i errno 1
: ~ i y0 2
: ~ i static 3

@ double i long → i { * 2 long }

@ abs i _1 i _2 → i { - _1 _2 }

@ round i bb1 → i { + bb1 1 }

@ setjmp i LOAD → i { LOAD }

@ __LINE__ → i { 5 }

@ area i area → i { ? == area 0 0 + 1 ( area_again - area 1 ) }

@ area_again i area_again → i { ( area area_again ) }

@ main → v {
    : register unix @ register { 1 2 3 4 }
    ( say + . unix int + . unix default + . unix linux . unix AT )  // out: 10
    : typedef switch @ typedef { auto unix }
    ?? switch { auto held → ( say . held linux ) _ → {} }  // out: 3
    = y0 + y0 errno
    = static * static y0
    ( say static )  // out: 9
    : i doubled ( double 21 )
    ( say + doubled + ( abs 1 3 ) + ( round 1 ) + ( setjmp 7 ) ( __LINE__ ) )  // out: 54
    ( say ( area 3 ) )  // out: 3
    ( nurl_println `??/ "%s" \\n */ å` )  // out: ??/ "%s" \n */ å
}
