// Recursive calls.

@ fib i n → i { ? < n 2 n + ( fib - n 1 ) ( fib - n 2 ) }

@ main → v { ( nurl_println_int ( fib ( atoll ( nurl_argv 1 ) ) ) ) }
