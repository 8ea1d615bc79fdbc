// A priority queue and adjacency lists: shortest paths in a random graph.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <limits.h>

#include "random.h"

typedef struct { long node, cost; } Step;
typedef struct { Step *items; long length, capacity; } Steps;

static void append(Steps *steps, Step step) {
    if (steps->length == steps->capacity) {
        steps->capacity = steps->capacity ? steps->capacity * 2 : 4;
        steps->items = realloc(steps->items, steps->capacity * sizeof step);
    }
    steps->items[steps->length++] = step;
}

static void heap_push(Steps *heap, Step step) {
    append(heap, step);
    long at = heap->length - 1;
    for (; at > 0 && step.cost < heap->items[(at - 1) / 2].cost; at = (at - 1) / 2) heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = step;
}

static Step heap_pop(Steps *heap) {
    Step first = heap->items[0], last = heap->items[--heap->length];
    long at = 0;
    for (long child = 1; child < heap->length; at = child, child = 2 * at + 1) {
        if (child + 1 < heap->length && heap->items[child + 1].cost < heap->items[child].cost) child++;
        if (last.cost <= heap->items[child].cost) break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = last;
    return first;
}

static long total_distance(const Steps *graph, long nodes, long start) {
    long *best = malloc(nodes * sizeof *best), total = 0;
    for (long node = 0; node < nodes; node++) best[node] = LONG_MAX;
    Steps heap = {0};
    best[start] = 0;
    heap_push(&heap, (Step){start, 0});
    while (heap.length > 0) {
        Step here = heap_pop(&heap);
        if (here.cost > best[here.node]) continue;
        total += here.cost;
        for (long k = 0; k < graph[here.node].length; k++) {
            Step edge = graph[here.node].items[k];
            long cost = here.cost + edge.cost;
            if (cost < best[edge.node]) {
                best[edge.node] = cost;
                heap_push(&heap, (Step){edge.node, cost});
            }
        }
    }
    free(heap.items);
    free(best);
    return total;
}

int main(int argc, char **argv) {
    long nodes = atol(argv[1]), total = 0;
    uint64_t state = 1;
    Steps *graph = calloc(nodes, sizeof *graph);
    for (long node = 0; node < nodes; node++)
        for (int k = 0; k < 6; k++) {
            long to = next_random(&state) % nodes;
            append(&graph[node], (Step){to, 1 + next_random(&state) % 1000});
        }
    for (long start = 0; start < 20; start++) total += total_distance(graph, nodes, start);
    printf("%ld\n", total);
    for (long node = 0; node < nodes; node++) free(graph[node].items);
    free(graph);
}
