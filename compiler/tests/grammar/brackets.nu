$ `../support/say.nu`

@ total [i xs → i { : ~ i sum 0 ~ x xs { = sum + sum x } sum }

@ head [A] [A xs → A { : i first 0 . xs first }

@ main → v {
    ( say ( total [i | 1 2 3] ) ) ( say ( total [i |] ) )  // out: 6 | 0
    ( sayf ( head [f] [f | 2.5 1.0] ) )  // out: 2.5
}
