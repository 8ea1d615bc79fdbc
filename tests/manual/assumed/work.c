/* Long enough to be sampled. With SLOWER, `mix` is no longer inlined. */

#ifdef SLOWER
__attribute__((noinline))
#endif
static unsigned mix(unsigned state) { return state * 31 + (state >> 7); }

__attribute__((noinline)) unsigned hash(unsigned state) {
    for (int round = 0; round < 100; round++) state = mix(state);
    return state;
}

volatile unsigned result;

int main(void) {
    for (unsigned key = 0; key < 100000; key++) result = hash(key);
}
