// The input of the kernels: the same numbers as random.nu's.

#include <stdint.h>

// A number below 2^31.
static inline int64_t next_random(uint64_t *state) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (int64_t)(*state >> 33);
}
