@ main → v { ( nurl_println `hello` ) }
