// Floating-point reductions: a matrix's largest singular value by the power method.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <math.h>

static double entry(long row, long column) { return 1.0 / ((row + column) * (row + column + 1) / 2 + row + 1); }

static void times(const double *in, double *out, long n, int transposed) {
    for (long row = 0; row < n; row++) {
        double sum = 0;
        for (long column = 0; column < n; column++)
            sum += (transposed ? entry(column, row) : entry(row, column)) * in[column];
        out[row] = sum;
    }
}

int main(int argc, char **argv) {
    long n = atol(argv[1]);
    double *left = malloc(n * sizeof *left), *right = calloc(n, sizeof *right), *between = calloc(n, sizeof *between);
    for (long k = 0; k < n; k++) left[k] = 1;
    for (int round = 0; round < 10; round++) {
        times(left, between, n, 0);
        times(between, right, n, 1);
        times(right, between, n, 0);
        times(between, left, n, 1);
    }
    double mixed = 0, squared = 0;
    for (long k = 0; k < n; k++) {
        mixed += left[k] * right[k];
        squared += right[k] * right[k];
    }
    printf("%ld\n", (long)(sqrt(mixed / squared) * 1e9));
    free(left);
    free(right);
    free(between);
}
