// Three cursors over two arrays: a top-down merge sort.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "random.h"

static void sort(long *items, long *spare, long low, long high) {
    if (high - low < 2) return;
    long middle = low + (high - low) / 2;
    sort(items, spare, low, middle);
    sort(items, spare, middle, high);
    long left = low, right = middle;
    for (long k = low; k < high; k++) {
        if (right >= high || (left < middle && items[left] <= items[right])) spare[k] = items[left++];
        else spare[k] = items[right++];
    }
    for (long k = low; k < high; k++) items[k] = spare[k];
}

int main(int argc, char **argv) {
    long n = atol(argv[1]);
    uint64_t state = 1, checksum = 0;
    long *items = malloc(n * sizeof *items), *spare = calloc(n, sizeof *spare);
    for (long k = 0; k < n; k++) items[k] = next_random(&state);
    sort(items, spare, 0, n);
    for (long k = 0; k < n; k++) checksum = checksum * 31 + items[k];
    printf("%ld\n", (long)checksum);
    free(items);
    free(spare);
}
