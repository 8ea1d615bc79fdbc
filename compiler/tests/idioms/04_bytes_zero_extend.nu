$ `../support/say.nu`

: Pixel { u red i8 offset }
: | Op { Load u Jump i8 }

@ high → u { 250 }

@ main → v {
    : Pixel p @ Pixel { 250 250 }
    ( say . p red ) ( say . p offset ) ( say ( high ) )  // out: 250 | -6 | 250
    ~ op [Op | @ Op { Load 250 } @ Op { Jump 250 }] {
        ( say ?? op { Load n → n Jump n → n } )  // out: 250 | -6
    }
    ( say ? T . p red -1 )  // out: 250
}
