// Dispatch on a tagged value: a bytecode interpreter that sums squares.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum { PUSH, LOAD, STORE, ADD, MULTIPLY, MASK, LESS, JUMP_IF, HALT } Kind;
typedef struct { Kind kind; long operand; } Op;

static long run(const Op *code) {
    long stack[16], variables[4] = {0}, top = 0, at = 0;
    for (;;) {
        Op op = code[at++];
        switch (op.kind) {
        case PUSH: stack[top++] = op.operand; break;
        case LOAD: stack[top++] = variables[op.operand]; break;
        case STORE: variables[op.operand] = stack[--top]; break;
        case ADD: top--; stack[top - 1] += stack[top]; break;
        case MULTIPLY: top--; stack[top - 1] *= stack[top]; break;
        case MASK: stack[top - 1] &= op.operand; break;
        case LESS: top--; stack[top - 1] = stack[top - 1] < stack[top]; break;
        case JUMP_IF: if (stack[--top]) at = op.operand; break;
        case HALT: return stack[top - 1];
        }
    }
}

int main(int argc, char **argv) {
    Op code[] = {
        {LOAD, 0}, {LOAD, 0}, {MULTIPLY}, {LOAD, 1}, {ADD}, {MASK, 0xffffff}, {STORE, 1},
        {LOAD, 0}, {PUSH, 1}, {ADD}, {STORE, 0},
        {LOAD, 0}, {PUSH, atol(argv[1])}, {LESS}, {JUMP_IF, 0},
        {LOAD, 1}, {HALT},
    };
    printf("%ld\n", run(code));
}
