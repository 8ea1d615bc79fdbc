$ `../support/say.nu`

@ noisy b answer → b { ( ask answer ) answer }

@ main → v {
    ( ask && F ( noisy T ) ) ( ask || T ( noisy F ) )  // out: F | T
    ( ask ^^ ( noisy T ) ( noisy T ) )  // out: T | T | F
    : b yes T
    : i n 5
    : i counted yes
    ( say + yes 1 ) ( say + n T ) ( say counted ) ( say # i > n 3 )  // out: 2 | 6 | 1 | 1
    ( ask ! 0 ) ( ask ! n ) ( ask # b 2 ) ( ask # b 3 ) ( ask == yes F )  // out: T | F | F | T | F
}
