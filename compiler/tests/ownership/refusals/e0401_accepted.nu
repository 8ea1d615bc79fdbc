$ `../../support/owners.nu`

@ left_early b p → v { : D x ( dd 1 ) ? p { ( zap x ) ^ } {} ( see x ) }

@ refilled → v { : ~ D x ( dd 2 ) ~ n [i | 3 4] { ( zap x ) = x ( dd n ) } }

@ broke_out → v { : D x ( dd 5 ) ~ T { ( zap x ) break } }

@ only_named_free D d → v {}

@ main → v {
    ( left_early T ) ( left_early F ) ( refilled ) ( broke_out )  // out: 1 | 1 | 2 | 3 | 4 | 5
    : D x ( dd 6 )
    ( only_named_free x ) ( see x )
}  // out: 6
