unsafe @ last → i {
    : *i pair # *i ( nurl_alloc 16 )
    = . pair 1 7
    ( nurl_free pair )
    . pair 1
}

@ main → i { ( last ) }
