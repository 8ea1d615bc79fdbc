// Short loops over small arrays: the most prefix reversals that any permutation needs.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static void swap(long *items, long a, long b) {
    long held = items[a];
    items[a] = items[b];
    items[b] = held;
}

static long flips(const long *order, long *pile, long n) {
    for (long k = 0; k < n; k++) pile[k] = order[k];
    long count = 0;
    for (; pile[0] != 0; count++)
        for (long low = 0, high = pile[0]; low < high; low++, high--) swap(pile, low, high);
    return count;
}

static long most_flips(long *order, long *pile, long n, long fixed) {
    if (fixed == n) return flips(order, pile, n);
    long most = 0;
    for (long k = fixed; k < n; k++) {
        swap(order, fixed, k);
        long found = most_flips(order, pile, n, fixed + 1);
        if (found > most) most = found;
        swap(order, fixed, k);
    }
    return most;
}

int main(int argc, char **argv) {
    long n = atol(argv[1]);
    long *order = malloc(n * sizeof *order), *pile = calloc(n, sizeof *pile);
    for (long k = 0; k < n; k++) order[k] = k;
    printf("%ld\n", most_flips(order, pile, n, 0));
    free(order);
    free(pile);
}
