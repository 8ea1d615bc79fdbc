// Prints a glibc backtrace from the handler of its own fault.
#include <execinfo.h>
#include <signal.h>
#include <unistd.h>

int *volatile nowhere;

static void report(int number) {
    void *frames[16];
    backtrace_symbols_fd(frames, backtrace(frames, 16), 1);
    _exit(0 * number);
}

static inline __attribute__((always_inline)) int load(volatile int *from) {
    return *from;  // @load
}

__attribute__((noinline)) int fetch(void) {
    return load(nowhere) + 1;  // @fetch
}

int main(void) {
    signal(SIGSEGV, report);
    int value = fetch();  // @main
    return value + *nowhere;
}
