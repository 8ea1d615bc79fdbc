// Dynamic programming over two strings: the Levenshtein distance.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "random.h"

static char *random_text(long length, uint64_t *state) {
    char *text = calloc(length + 1, 1);
    for (long k = 0; k < length; k++) text[k] = 'a' + next_random(state) % 4;
    return text;
}

static long min(long a, long b) { return a < b ? a : b; }

static long distance(const char *from, const char *to) {
    long rows = strlen(from), columns = strlen(to);
    long *costs = malloc((columns + 1) * sizeof *costs);
    for (long column = 0; column <= columns; column++) costs[column] = column;
    for (long row = 0; row < rows; row++) {
        long diagonal = costs[0];
        costs[0] = row + 1;
        for (long column = 0; column < columns; column++) {
            long above = costs[column + 1];
            long replaced = diagonal + (from[row] != to[column]);
            costs[column + 1] = min(replaced, min(above, costs[column]) + 1);
            diagonal = above;
        }
    }
    long result = costs[columns];
    free(costs);
    return result;
}

int main(int argc, char **argv) {
    long length = atol(argv[1]);
    uint64_t state = 1;
    char *from = random_text(length, &state), *to = random_text(length, &state);
    printf("%ld\n", distance(from, to));
    free(from);
    free(to);
}
