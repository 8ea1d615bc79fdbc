$ `stdlib/std/fs.nu`

@ divide i total i parts → i { / total parts }

@ save s text → v { ( write_file `copy.txt` text ) }

unsafe @ nth u count u index → i {
    : *u bytes # *u ( nurl_zalloc count )
    : i byte . bytes # i index
    ( nurl_free bytes )
    byte
}
