// With one argument it makes the named mistake; with two it does the same work correctly.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

int table[4];
int shared;
volatile int sink, largest = 2147483647;
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *bump(void *wrong) {
    if (!wrong) pthread_mutex_lock(&lock);
    shared++;  // @bump
    if (!wrong) pthread_mutex_unlock(&lock);
    return 0;
}

static void lose(int wrong) {
    void *volatile block = malloc(24);  // @lose
    if (!wrong) free(block);
    block = 0;
}

int main(int argc, char **argv) {
    int wrong = argc == 2;
    const char *what = argv[1];
    char *volatile block = calloc(8, 1);  // @allocate
    if (!strcmp(what, "heap-buffer-overflow")) sink = block[7 + wrong];  // @heap-buffer-overflow
    if (!strcmp(what, "global-buffer-overflow")) {
        int *volatile start = table;
        sink = start[3 + wrong];  // @global-buffer-overflow
    }
    if (!strcmp(what, "stack-use-after-scope")) {
        int *volatile kept = table;
        {
            int local[2] = {1, 2};
            if (wrong) kept = local;
        }
        sink = *kept;  // @stack-use-after-scope
    }
    if (!strcmp(what, "overflow")) sink = largest + wrong;  // @overflow
    if (!strcmp(what, "direct-leak"))
        for (int turn = 0; turn < 50; turn++) lose(wrong);  // @direct-leak
    if (!strcmp(what, "race")) {
        pthread_t threads[2];
        for (int at = 0; at < 2; at++) pthread_create(threads + at, 0, bump, (void *)(long)wrong);
        for (int at = 0; at < 2; at++) pthread_join(threads[at], 0);
    }
    free(block);  // @free
    if (!strcmp(what, "double-free") && wrong) free(block);            // @double-free
    if (!strcmp(what, "heap-use-after-free") && wrong) sink = *block;  // @heap-use-after-free
    return 0;
}
