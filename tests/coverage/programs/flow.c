/* Loops within a line, jumps, calls over several lines, and code that never runs. */
#include <stdio.h>
#include <stdlib.h>

#define TWINS(a, b) static int a(int x) { return x > 2 ? 1 : 0; } static int b(int x) { return x > 99 ? 1 : 0; }
TWINS(is_big, is_huge)

static int classify(int n) {
    switch (n % 5) {
    case 0: return 10;
    case 1:
    case 2: n += 3; /* falls through */
    case 3: return n;
    default: break;
    }
    return -1;
}

static int collatz(int n) {
    int steps = 0;
again:
    if (n == 1) return steps;
    steps++; n = n & 1 ? 3 * n + 1 : n / 2; goto again;
}

int never_called(int n) {
    while (n > 0)
        n -= 2;
    return n;
}

int main(int argc, char **argv) {
    int limit = argc > 1 ? atoi(argv[1]) : 4, sum = 0;
    for (int i = 0; i < limit; i++) for (int j = 0; j < i; j++) if (j & 1) sum++; else sum += 2;
    for (int i = 0; i < limit && sum != 1000; i++) {
        if (i == 2 || (is_big(i) && !is_huge(i)))
            continue;
        sum += classify(
            i + collatz(i + 1));
    }
    do sum--; while (sum % 7);
    if (limit > 8)
        printf("%d\n", sum);
    return 0;
}
