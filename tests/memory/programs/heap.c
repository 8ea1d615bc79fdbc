/* A heap whose figures follow from the source. Built with -DPLUGIN=NAME it is a library. */
#include <alloca.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEEP __attribute__((noinline, noipa))

#ifdef PLUGIN
void PLUGIN(void) {
    void *volatile block = malloc(333);
    free(block);
}
#else
static void *volatile kept[1000];

KEEP static void allocate(int slot, size_t size) { kept[slot] = malloc(size); }

KEEP static void release(int slots) {
    for (int slot = 0; slot < slots; slot++) free(kept[slot]);
}

/* Both reach `allocate` with the same stack pointer; only the frame above them differs. */
KEEP static void from_left(int slot) { allocate(slot, 1000), kept[999] = NULL; }
KEEP static void from_right(int slot) { allocate(slot, 3000), kept[999] = NULL; }

KEEP static void realigned(size_t size) {
    _Alignas(64) volatile char aligned[64];
    volatile char *sized = alloca(size);
    aligned[0] = sized[0] = 0;
    allocate(0, 77);
    release(1 + aligned[0]);
}

KEEP static void *churn(void *unused) {
    for (int i = 0; i < 20000; i++) {
        void *volatile block = malloc(10);
        free(block);
    }
    return unused;
}

KEEP static void tree(int depth) {
    if (depth == 0) {
        allocate(0, 5), release(1);
        return;
    }
    tree(depth - 1), tree(depth - 1), kept[999] = NULL;
}

KEEP static void odd(int depth);
KEEP static void even(int depth) { odd(depth - 1), kept[999] = NULL; }
KEEP static void odd(int depth) { depth > 0 ? even(depth) : (allocate(0, 9), release(1)), kept[999] = NULL; }

KEEP static void plugin(const char *path, const char *name) {
    void *library = dlopen(path, RTLD_NOW);
    ((void (*)(void))dlsym(library, name))();
    dlclose(library);
}

int main(int count, char **arguments) {
    (void)arguments;
    for (int slot = 0; slot < 200; slot += 2) from_left(slot), from_right(slot + 1);
    release(200);
    realigned(100), realigned(5000);
    tree(12);
    odd(5000);
    if (count == 1) return 0;

    pthread_t threads[4];
    for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, churn, NULL);
    if (fork() == 0) {
        churn(NULL);
        _exit(0);
    }
    wait(NULL);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
    plugin("./first.so", "first"), plugin("./other.so", "other");
    return 0;
}
#endif
