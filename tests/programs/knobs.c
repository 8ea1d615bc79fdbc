/* Misbehaves as far as its environment says: MIB, LEAK, ROUNDS, OVERFLOW, CRASH. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *volatile kept;
volatile long sink;

static long knob(const char *name) {
    const char *value = getenv(name);
    return value ? atol(value) : 0;
}

static void hold(long bytes) {
    kept = memset(malloc(bytes), 1, bytes); /* HOLD */
    free(kept);
}

static void lose(long bytes) {
    kept = malloc(bytes); /* LEAK */
    kept = NULL;
}

static void steady(void) {
    for (long i = 0; i < 200000; i++) sink += i;
}

static void extra(long rounds) {
    for (long i = 0; i < rounds; i++) sink ^= i;
}

static void overflow(long index) {
    char *block = malloc(4);
    block[index] = 1; /* OVERFLOW */
    free(block);
}

int main(void) {
    if (knob("LEAK"))
        lose(knob("LEAK"));
    hold((knob("MIB") << 20) + 1);
    steady();
    extra(1000 + knob("ROUNDS"));
    if (knob("OVERFLOW"))
        overflow(4);
    if (knob("CRASH"))
        *(volatile int *)16 = 0; /* CRASH */
    puts("done");
    return 0;
}
