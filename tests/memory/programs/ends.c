/* Ends in the way that the first argument names; with a second argument it leaks 24 bytes first. */
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void **make_holder(void) { return calloc(1, 16); }

static void leak(void) {
    void **holder = make_holder();
    *holder = malloc(8);
}

static void *exits(void *unused) {
    (void)unused;
    exit(0);
}

static void *returns_last(void *unused) {
    usleep(10000);
    return unused;
}

static void *allocates_for_ever(void *unused) {
    void **list = calloc(1, 8);
    for (size_t turn = 0;; turn++) {
        list = realloc(list, 8 + turn % 4000);
        free(*list);
        *list = NULL;
        *list = malloc(turn % 100);
    }
    return unused;
}

int main(int count, char **arguments) {
    const char *how = arguments[1];
    char *volatile held = malloc(5);
    if (!strcmp(how, "fork")) {
        if (fork() != 0) {
            wait(NULL);
            exit(0);
        }
    }
    if (count > 2) leak();
    pthread_t thread;
    if (!strcmp(how, "exit") || !strcmp(how, "fork")) exit(0);
    if (!strcmp(how, "errx")) errx(0, "from inside the C library");
    if (!strcmp(how, "_exit")) _exit(0);
    if (!strcmp(how, "syscall")) syscall(SYS_exit_group, 0);
    if (!strcmp(how, "abort")) abort();
    if (!strcmp(how, "hang")) pause();
    free(held);
    if (!strcmp(how, "twice")) free(held);
    if (!strcmp(how, "thread")) {
        pthread_create(&thread, NULL, exits, NULL);
        pause();
    }
    if (!strcmp(how, "pthread_exit")) {
        pthread_create(&thread, NULL, returns_last, NULL);
        pthread_exit(NULL);
    }
    if (!strcmp(how, "busy")) {
        for (int i = 0; i < 4; i++) pthread_create(&thread, NULL, allocates_for_ever, NULL);
        usleep(10000);
    }
    return !strcmp(how, "fail") ? 3 : 0;
}
