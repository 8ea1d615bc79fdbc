$ `say.nu`
$ `stdlib/std/panic.nu`

// Prints the message of the body's panic, or `calm`.
@ attempt ( @ v ) body → v {
    ?? ( recover body ) {
        T → ( tell `calm` )
        F info → ( tell ( string_data . info msg ) )
    }
}
