$ `../support/say.nu`

: | Door { Open Closed }
: | Range { Closed i Open }

@ main → v {
    : Range r @ Range { Closed 4 }
    : Door d @ Door { Closed }
    ( say ?? r { Open → 0 Closed n → n } ) ( say ?? d { Open → 0 Closed → 1 } )  // out: 4 | 1
}
