$ `../support/say.nu`

@ main → v {
    : ~ i row 0
    ~ T {
        = row + row 1
        ? == row 2 continue {}
        ~ column [i | 1 2 3 4] {
            ? == column 1 { continue } {}
            ? > column 3 break {}
            ( say + * row 10 column )
        }
        ?? row { 3 → break _ → {} }
    }  // out: 12 | 13 | 32 | 33
    ~ < ( loud row ) 4 { = row + row 1 }  // out: 3 | 4
}
