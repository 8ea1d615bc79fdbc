$ `stdlib/std/fs.nu`

@ save s text → v { ( write_file `copy.txt` text ) }

@ main → v { ( save `text` ) }
