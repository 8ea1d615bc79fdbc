// What the entry of a test build calls. Each function but the first gives the exit status.

unsafe @ __test_chosen → i {
    : s number ( getenv `NURL_TEST` )
    ? == number 0 -1 ( atoll number )
}

@ __test_unknown → i {
    ( nurl_eprintln `this is a build of tests: set NURL_TEST to the number of one, from 0` )
    2
}

@ __test_held b holds → i {
    ? holds { ^ 0 } {}
    ( nurl_eprintln `the test returned F` )
    1
}

@ __test_status [A] A status → i {
    ? == status 0 { ^ 0 } {}
    ( nurl_eprint `the test returned ` )
    ( nurl_eprintln_int status )
    1
}
