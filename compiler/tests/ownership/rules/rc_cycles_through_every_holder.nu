$ `../../support/owners.nu`
$ `stdlib/std/rc.nu`

% Any [X] { @ any X self → v }

: ByObject { D mark ( Vec % Any ) objects }

% Any ( Rc ByObject ) { @ any ( Rc ByObject ) it → v {} }

: | ByEnum { Alone Linked ( Rc ByEnum ) D }

@ main → v {
    {
        : it ( rc_new [ByObject] @ ByObject { ( dd 1 ) ( vec_new [% Any] ) } )
        ( vec_push [% Any] . ( rc_get [ByObject] it ) objects ( dyn Any ( rc_clone [ByObject] it ) ) )
    }
    ( rc_collect ) ( say 0 )  // out: 1 | 0
    {
        : it ( rc_new [ByEnum] Alone )
        ( rc_set [ByEnum] it @ ByEnum { Linked ( rc_clone [ByEnum] it ) ( dd 2 ) } )
    }
    ( rc_collect ) ( say 0 )  // out: 2 | 0
}
