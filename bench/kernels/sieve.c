// Strided stores of bytes: the sieve of Eratosthenes, twenty times.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <stdbool.h>

static long count_primes(long limit) {
    bool *composite = calloc(limit, sizeof *composite);
    long count = 0;
    for (long n = 2; n < limit; n++) {
        if (composite[n]) continue;
        count++;
        for (long multiple = n * n; multiple < limit; multiple += n) composite[multiple] = true;
    }
    free(composite);
    return count;
}

int main(int argc, char **argv) {
    long limit = atol(argv[1]), total = 0;
    for (long round = 0; round < 20; round++) total += count_primes(limit + round);
    printf("%ld\n", total);
}
