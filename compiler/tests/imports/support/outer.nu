$ `inner.nu`
$ `outer.nu`
