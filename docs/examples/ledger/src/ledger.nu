// Entries in accounts. The guide for NURL authors mends a crash and a hidden copy here.

$ `stdlib/core/string.nu`

: Entry { String account i cents }

/// Reads `ACCOUNT,CENTS`.
///     ( parse_entry ( string_from `cash,5` ) )  // => T Entry { `cash` 5 }
@ parse_entry String line → ?Entry {
    : fields ( string_split line `,` )
    ?? ( string_to_int ( vec_at [String] fields 1 ) ) {
        T cents → @ ?Entry { T @ Entry { ( vec_at [String] fields 0 ) cents } }
        F → @ ?Entry { F }
    }
}

/// The sum of an account's entries. Lines that are no entry are passed over.
@ balance String text String account → i {
    : ~ i sum 0
    ~ line ( string_split ( string_trim text ) `\n` ) {
        ?? ( parse_entry line ) {
            T entry → ? ( string_eq . entry account account ) { = sum + sum . entry cents } {}
            F → {}
        }
    }
    sum
}
