// A stencil over bytes: 200 generations of Conway's Life inside a dead border.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "random.h"

static void step(const uint8_t *cells, uint8_t *next, long side) {
    for (long row = 1; row < side - 1; row++)
        for (long column = 1; column < side - 1; column++) {
            long at = row * side + column;
            uint8_t around = cells[at - side - 1] + cells[at - side] + cells[at - side + 1] + cells[at - 1] + cells[at + 1] +
                             cells[at + side - 1] + cells[at + side] + cells[at + side + 1];
            next[at] = around == 3 || (around == 2 && cells[at] == 1);
        }
}

int main(int argc, char **argv) {
    long side = atol(argv[1]), alive = 0;
    uint64_t state = 1;
    uint8_t *even = calloc(side, side), *odd = calloc(side, side);
    for (long row = 1; row < side - 1; row++)
        for (long column = 1; column < side - 1; column++) even[row * side + column] = next_random(&state) % 3 == 0;
    for (int round = 0; round < 100; round++) {
        step(even, odd, side);
        step(odd, even, side);
    }
    for (long at = 0; at < side * side; at++) alive += even[at];
    printf("%ld\n", alive);
    free(even);
    free(odd);
}
