// Dynamic dispatch: the areas of a thousand mixed shapes, over and over.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "random.h"

typedef struct Shape { long (*area)(const struct Shape *, long scale); } Shape;
typedef struct { Shape shape; long side; } Square;
typedef struct { Shape shape; long width, height; } Rectangle;
typedef struct { Shape shape; long base, height; } Triangle;

static long square_area(const Shape *shape, long scale) {
    const Square *square = (const Square *)shape;
    return square->side * square->side * scale;
}

static long rectangle_area(const Shape *shape, long scale) {
    const Rectangle *rectangle = (const Rectangle *)shape;
    return rectangle->width * rectangle->height * scale;
}

static long triangle_area(const Shape *shape, long scale) {
    const Triangle *triangle = (const Triangle *)shape;
    return triangle->base * triangle->height * scale / 2;
}

static Shape *random_shape(uint64_t *state) {
    long kind = next_random(state) % 3, a = next_random(state) % 100, b = next_random(state) % 100;
    if (kind == 0) {
        Square *square = malloc(sizeof *square);
        *square = (Square){{square_area}, a};
        return &square->shape;
    }
    if (kind == 1) {
        Rectangle *rectangle = malloc(sizeof *rectangle);
        *rectangle = (Rectangle){{rectangle_area}, a, b};
        return &rectangle->shape;
    }
    Triangle *triangle = malloc(sizeof *triangle);
    *triangle = (Triangle){{triangle_area}, a, b};
    return &triangle->shape;
}

int main(int argc, char **argv) {
    long rounds = atol(argv[1]), count = 1000, total = 0;
    uint64_t state = 1;
    Shape **shapes = malloc(count * sizeof *shapes);
    for (long k = 0; k < count; k++) shapes[k] = random_shape(&state);
    for (long round = 0; round < rounds; round++)
        for (long k = 0; k < count; k++) total += shapes[k]->area(shapes[k], round);
    printf("%ld\n", total);
    for (long k = 0; k < count; k++) free(shapes[k]);
    free(shapes);
}
