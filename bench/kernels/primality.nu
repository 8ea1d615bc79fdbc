// Division by a variable: Fermat's test by modular powers.

@ power_mod i start i power i modulus → i {
    : ~ i base start
    : ~ i exponent power
    : ~ i result 1
    ~ > exponent 0 {
        ? & exponent 1 { = result % * result base modulus } {}
        = base % * base base modulus
        = exponent >> exponent 1
    }
    result
}

@ main → v {
    : i limit ( atoll ( nurl_argv 1 ) )
    : ~ i passed 0
    : ~ i n 5
    ~ < n limit {
        ? & == ( power_mod 2 - n 1 n ) 1 == ( power_mod 3 - n 1 n ) 1 { = passed + passed 1 } {}
        = n + n 2
    }
    ( nurl_println_int passed )
}
