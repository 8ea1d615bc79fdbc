$ `../support/say.nu`
$ `stdlib/core/string.nu`

: Cat { i legs }
: Table { f height u legs }

@ legs [A] A it → i { # i . it legs }

@ some [T] T x → ?T { @ ?T { T x } }

@ filler [A] → ?A { @ ?A { F # A 0 } }

@ pick [F] b first F one F other → F { ? first one other }

@ main → v {
    ( say + ( legs [Cat] @ Cat { 4 } ) ( legs [Table] @ Table { 0.7 3 } ) )  // out: 7
    ( say . ( some [i] 8 ) 1 ) ( say ( pick [i] F 1 2 ) )  // out: 8 | 2
    ?? ( filler [String] ) { T → {} F → ( tell `none` ) }  // out: none
}
