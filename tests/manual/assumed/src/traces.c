#include <execinfo.h>

static inline __attribute__((always_inline)) void load(void) {
    void *frames[8];
    backtrace_symbols_fd(frames, backtrace(frames, 8), 2);
}

int main(void) {
    load();
}
