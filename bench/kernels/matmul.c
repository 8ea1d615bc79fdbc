// A loop that vectorises: the product of two square matrices.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "random.h"

static double *random_matrix(long n, uint64_t *state) {
    double *cells = malloc(n * n * sizeof *cells);
    for (long k = 0; k < n * n; k++) cells[k] = next_random(state) % 10;
    return cells;
}

static double *multiply(const double *left, const double *right, long n) {
    double *product = calloc(n * n, sizeof *product);
    for (long row = 0; row < n; row++)
        for (long k = 0; k < n; k++) {
            double factor = left[row * n + k];
            for (long column = 0; column < n; column++) product[row * n + column] += factor * right[k * n + column];
        }
    return product;
}

int main(int argc, char **argv) {
    long n = atol(argv[1]);
    uint64_t state = 1;
    double *left = random_matrix(n, &state), *right = random_matrix(n, &state), *product = multiply(left, right, n);
    double sum = 0;
    for (long k = 0; k < n * n; k++) sum += product[k];
    printf("%ld\n", (long)sum);
    free(left);
    free(right);
    free(product);
}
