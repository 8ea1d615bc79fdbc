// Floating point in registers: the iterations of a Mandelbrot picture.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static long escape_time(double cx, double cy) {
    double x = 0, y = 0;
    long n = 0;
    while (n < 200 && x * x + y * y <= 4.0) {
        double next = x * x - y * y + cx;
        y = 2.0 * x * y + cy;
        x = next;
        n++;
    }
    return n;
}

int main(int argc, char **argv) {
    long side = atol(argv[1]), total = 0;
    for (long row = 0; row < side; row++)
        for (long column = 0; column < side; column++)
            total += escape_time(3.0 * column / side - 2.0, 2.0 * row / side - 1.0);
    printf("%ld\n", total);
}
