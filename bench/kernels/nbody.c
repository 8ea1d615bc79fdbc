// An array of structs: gravity between eight bodies.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <math.h>

#include "random.h"

typedef struct { double x, y, z, vx, vy, vz, mass; } Body;

static void advance(Body *bodies, long count, double dt) {
    for (long a = 0; a < count; a++) {
        Body *one = &bodies[a];
        for (long b = a + 1; b < count; b++) {
            Body *other = &bodies[b];
            double dx = one->x - other->x, dy = one->y - other->y, dz = one->z - other->z;
            double squared = dx * dx + dy * dy + dz * dz + 0.01;
            double scale = dt / (squared * sqrt(squared));
            one->vx -= dx * other->mass * scale;
            one->vy -= dy * other->mass * scale;
            one->vz -= dz * other->mass * scale;
            other->vx += dx * one->mass * scale;
            other->vy += dy * one->mass * scale;
            other->vz += dz * one->mass * scale;
        }
    }
    for (long a = 0; a < count; a++) {
        bodies[a].x += dt * bodies[a].vx;
        bodies[a].y += dt * bodies[a].vy;
        bodies[a].z += dt * bodies[a].vz;
    }
}

static double unit(uint64_t *state) { return next_random(state) / 2147483648.0; }

int main(int argc, char **argv) {
    long steps = atol(argv[1]), count = 8;
    uint64_t state = 1;
    Body *bodies = malloc(count * sizeof *bodies);
    for (long a = 0; a < count; a++) {
        double x = unit(&state), y = unit(&state), z = unit(&state);
        bodies[a] = (Body){x, y, z, 0, 0, 0, unit(&state)};
    }
    for (long step = 0; step < steps; step++) advance(bodies, count, 0.001);
    printf("%ld\n", (long)(bodies[0].x * 1000.0));
    free(bodies);
}
