$ `stdlib/std/testing.nu`
$ `../src/ledger.nu`

@ test_only_the_account_counts → v {
    ( assert_eq ( balance ( string_from `cash,5\nbank,7\ncash,-2` ) ( string_from `cash` ) ) 3 )
}
