$ `../src/maths.nu`

@ test_gcd → b { == ( gcd 12 18 ) 6 }

@ test_gcd_of_zero → b { == ( gcd 0 5 ) 5 }

@ test_areas → b { == ( area Dot ) ( area @ Shape { Box @ Point { 1 1 } @ Point { 1 5 } } ) }

@ test_an_option → b { ( is_option `-v` ) }
