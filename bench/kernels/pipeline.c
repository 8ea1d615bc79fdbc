// Functions as arguments: map, filter and fold over 10,000 numbers, over and over.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <stdbool.h>

#include "random.h"

typedef struct { long *items; long length; } List;

static List map(List list, long (*change)(long, const void *), const void *context) {
    List out = {malloc(list.length * sizeof(long)), list.length};
    for (long k = 0; k < list.length; k++) out.items[k] = change(list.items[k], context);
    return out;
}

static List filter(List list, bool (*keep)(long)) {
    List out = {malloc(list.length * sizeof(long)), 0};
    for (long k = 0; k < list.length; k++)
        if (keep(list.items[k])) out.items[out.length++] = list.items[k];
    return out;
}

static long fold(List list, long total, long (*combine)(long, long)) {
    for (long k = 0; k < list.length; k++) total = combine(total, list.items[k]);
    return total;
}

static long shifted(long x, const void *by) { return x * 3 + *(const long *)by; }
static bool is_kept(long x) { return x % 16 != 0; }
static long mix(long total, long x) { return total + (x ^ x >> 7); }

int main(int argc, char **argv) {
    long rounds = atol(argv[1]), total = 0;
    uint64_t state = 1;
    List numbers = {malloc(10000 * sizeof(long)), 10000};
    for (long k = 0; k < numbers.length; k++) numbers.items[k] = next_random(&state);
    for (long round = 0; round < rounds; round++) {
        List mapped = map(numbers, shifted, &round), kept = filter(mapped, is_kept);
        total = fold(kept, total, mix);
        free(mapped.items);
        free(kept.items);
    }
    printf("%ld\n", total);
    free(numbers.items);
}
