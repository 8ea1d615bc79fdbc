// Allocation: many short-lived trees.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Node { struct Node *left, *right; } Node;

static Node *grow(long depth) {
    if (depth == 0) return NULL;
    Node *node = malloc(sizeof *node);
    node->left = grow(depth - 1);
    node->right = grow(depth - 1);
    return node;
}

static long size(const Node *node) { return node ? 1 + size(node->left) + size(node->right) : 0; }

static void release(Node *node) {
    if (!node) return;
    release(node->left);
    release(node->right);
    free(node);
}

int main(int argc, char **argv) {
    long deepest = atol(argv[1]), total = 0;
    for (long depth = 4; depth <= deepest; depth += 4)
        for (long round = 0; round < 1L << (deepest - depth + 4); round++) {
            Node *tree = grow(depth);
            total += size(tree);
            release(tree);
        }
    printf("%ld\n", total);
}
