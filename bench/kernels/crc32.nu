// Table look-ups on narrow integers: the CRC-32 of 64 KiB, over and over.

$ `stdlib/core/vec.nu`
$ `random.nu`

@ make_table → ( Vec u32 ) {
    : ( Vec u32 ) table ( vec_with_cap [u32] 256 )
    ~ < ( vec_len [u32] table ) 256 {
        : ~ u32 crc ( vec_len [u32] table )
        : ~ i bit 0
        ~ < bit 8 {
            = crc ? & crc 1 ^^ >> crc 1 0xedb88320 >> crc 1
            = bit + bit 1
        }
        ( vec_push [u32] table crc )
    }
    table
}

@ update u32 start ( Vec u32 ) table ( Vec u ) bytes → u32 {
    : ~ u32 crc start
    ~ byte bytes { = crc ^^ ( vec_at [u32] table & ^^ crc # u32 byte 255 ) >> crc 8 }
    crc
}

@ main → v {
    : i rounds ( atoll ( nurl_argv 1 ) )
    : ~ u64 state 1
    : ( Vec u32 ) table ( make_table )
    : ( Vec u ) bytes ( vec_with_cap [u] 65536 )
    ~ < ( vec_len [u] bytes ) 65536 { ( vec_push [u] bytes ( next_random state ) ) }
    : ~ u32 crc 0xffffffff
    : ~ i round 0
    ~ < round rounds {
        = crc ( update crc table bytes )
        = round + round 1
    }
    ( nurl_println_int ~ crc )
}
