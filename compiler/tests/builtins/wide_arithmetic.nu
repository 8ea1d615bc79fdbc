$ `../support/say.nu`

@ main → v {
    ( say ( nurl_umulhi -1 -1 ) ) ( say ( nurl_smulhi -1 -1 ) ) ( say ( nurl_smulhi -1 5 ) )  // out: -2 | 0 | -1
    ( say ( nurl_addc_lo -1 1 1 ) ) ( say ( nurl_addc_hi -1 1 1 ) ) ( say ( nurl_addc_hi -1 0 0 ) )  // out: 1 | 1 | 0
    ( say ( nurl_subb_lo 0 0 1 ) ) ( say ( nurl_subb_hi 0 0 1 ) ) ( say ( nurl_subb_hi 5 4 1 ) )  // out: -1 | 1 | 0
    ( say ( nurl_mac_lo -1 -1 -1 -1 ) ) ( say ( nurl_mac_hi -1 -1 -1 -1 ) )  // out: -1 | -1
    ( say ( nurl_mac_lo 3 4 5 6 ) ) ( say ( nurl_mac_hi 0x100000000 0x300000000 0 0 ) )  // out: 23 | 3
}
