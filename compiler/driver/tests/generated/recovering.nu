// Only a program that imports this has unwinding code.

$ `stdlib/std/panic.nu`
$ `common.nu`

: ~ i catching 0

@ fail → v { ? > catching 0 { ( nurl_panic `on purpose` ) } {} }

@ caught ( @ v ) body → v {
    = catching + catching 1
    ?? ( recover body ) { T → {} F info → ( see ( string_data . info msg ) ) }
    = catching - catching 1
}
