// Division by a variable: Fermat's test by modular powers.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static long power_mod(long base, long exponent, long modulus) {
    long result = 1;
    for (; exponent > 0; exponent >>= 1) {
        if (exponent & 1) result = result * base % modulus;
        base = base * base % modulus;
    }
    return result;
}

int main(int argc, char **argv) {
    long limit = atol(argv[1]), passed = 0;
    for (long n = 5; n < limit; n += 2)
        if (power_mod(2, n - 1, n) == 1 && power_mod(3, n - 1, n) == 1) passed++;
    printf("%ld\n", passed);
}
