#include <unistd.h>

static volatile int sink;

struct Guard {
    ~Guard() { sink = sink + 1; }
};

__attribute__((noipa)) void fail(int depth, long, long, long, long, long, long, long) {
    Guard guard;
    if (depth == 0) throw depth;
    fail(depth - 1, 1, 2, 3, 4, 5, 6, 7);
}

__attribute__((noipa)) int after() { return sink; }

// The call passes arguments on the stack, so the catch resumes above the place of the call.
__attribute__((noipa)) int attempt() {
    try {
        fail(1, 1, 2, 3, 4, 5, 6, 7);
    } catch (int) {
        return after() + 1;
    }
    return 0;
}

__attribute__((noipa)) int first() { return attempt() + 1; }

int main() { return first() + attempt() != 9; }
