// A program that is large in one way only, which the macros SHAPE and SIZE give.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void *work(void *unused) {
    for (int k = 0; k < 100; k++) free(calloc(k + 1, 8));
    return unused;
}

static int descend(long depth, volatile int *bottom) {
    void *block = malloc(16);
    int found = depth ? descend(depth - 1, bottom) : *bottom;
    free(block);
    return found;
}

int main(int argc, char **argv) {
    static char line[1000];
    // A child has an argument.
    const char *shape = argc > 1 ? "depth" : SHAPE;
    long n = argc > 1 ? 1 : SIZE;
    int zero = 0;
    if (!strcmp(shape, "depth")) return descend(n, &zero);
    if (!strcmp(shape, "crash")) return descend(n, NULL);
    memset(line, 'x', sizeof line - 1);
    line[sizeof line - 1] = '\n';
    void **list = NULL;
    for (long k = 0; k < n; k++) {
        pthread_t thread;
        if (!strcmp(shape, "threads")) {
            pthread_create(&thread, NULL, work, NULL);
            pthread_join(thread, NULL);
        } else if (!strcmp(shape, "children")) {
            if (fork() == 0) execl(argv[0], argv[0], "child", NULL);
            wait(NULL);
        } else if (!strcmp(shape, "output")) {
            fwrite(line, sizeof line, 1, stdout);
        } else if (!strcmp(shape, "blocks")) {
            void **block = malloc(24 + k % 64);
            *block = list;
            list = block;
        }
    }
    // The blocks leak.
    list = NULL;
    return 0;
}
