// Backtracking over bit sets: the ways to place n queens.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static long place(long all, long columns, long left, long right) {
    if (columns == all) return 1;
    long ways = 0;
    for (long open = all & ~(columns | left | right); open; open &= open - 1) {
        long bit = open & -open;
        ways += place(all, columns | bit, (left | bit) << 1, (right | bit) >> 1);
    }
    return ways;
}

int main(int argc, char **argv) { printf("%ld\n", place((1L << atol(argv[1])) - 1, 0, 0, 0)); }
