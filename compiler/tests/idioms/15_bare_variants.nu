$ `../support/say.nu`

: | Light { Red Amber Green }

@ next Light now → Light { ? == now Red Green ? == Green now Amber Red }

@ main → v {
    : ~ Light light Red
    = light ( next light )
    ( ask == light Green ) ( ask != light Amber )  // out: T | T
    ( ask == ( next ( next light ) ) Red )  // out: T
}
