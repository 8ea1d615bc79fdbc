/* Calls `work`, misbehaves as its argument says, and calls `work` again in some process. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* One allocation, and time enough for a sample. */
static void work(void) {
    free(malloc(1000));
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 200;)
        for (volatile int turn = 0; turn < 20000; turn++);
}

static void hang(void) {
    close(creat("hanging", 0600));
    for (;;) pause();
}

static void leave(int signal) { exit(0); }

int main(int count, char **words) {
    char *self = words[0], *empty[] = {NULL}, *again[] = {self, "once", NULL};
#define IS(how) (strcmp(words[1], how) == 0)
    work();
    if IS("once") return 0;
    if IS("hang") hang();
    if IS("stop") raise(SIGSTOP);
    if (IS("fork") && fork()) return wait(NULL) < 0;
    if IS("exec") execv("/proc/self/exe", again);
    if IS("close") for (int fd = 0; fd < 1024; fd++) close(fd);
    if IS("chdir") chdir("/");
    if (IS("daemon") || IS("tidy-daemon")) {
        if (fork()) return 0;
        setsid();
        if IS("tidy-daemon") signal(SIGTERM, leave);
        malloc(77);
        work();
        hang();
    }
    if (IS("execle") && !fork()) execle(self, self, "once", "3", "4", "5", "6", NULL, empty);
    if (IS("execle-whole") && !fork()) execle(self, self, "once", "3", "4", "5", "6", NULL, environ);
    if IS("spawn") posix_spawn(NULL, self, NULL, NULL, again, empty);
    if IS("read") {
        long bytes = 0;
        while (getchar() != EOF) bytes++;
        return bytes != atol(words[2]);
    }
    if IS("flood") {
        static char block[1 << 20];
        for (int left = atoi(words[2]); left > 0; left--) write(1 + left % 2, block, sizeof block);
    }
    wait(NULL);
    work();
}
