// Integer division and unpredictable branches: the longest Collatz chain.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static long steps(long n) {
    long count = 0;
    while (n != 1) {
        n = n % 2 == 0 ? n / 2 : 3 * n + 1;
        count++;
    }
    return count;
}

int main(int argc, char **argv) {
    long limit = atol(argv[1]), best = 0, best_start = 1;
    for (long n = 1; n < limit; n++) {
        long length = steps(n);
        if (length > best) {
            best = length;
            best_start = n;
        }
    }
    printf("%ld\n%ld\n", best_start, best);
}
