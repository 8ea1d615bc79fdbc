// Dies in the way that its argument names. A comment marks each line that a report must name.
#include <assert.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))

int *volatile nowhere;
void (*volatile nothing)(void);
volatile int zero;
static sigjmp_buf recovery;

static inline __attribute__((always_inline)) int load(volatile int *from) {
    return *from;  // @load
}

KEEP int null_read(void) {
    return load(nowhere) + 1;  // @null_read
}

KEEP int ping(int depth);

KEEP int pong(int depth) {
    return ping(depth + 1) + zero;  // @pong
}

KEEP int ping(int depth) {
    return pong(depth + 1) + zero;  // @ping
}

static void *worker(void *unused) {
    zero = null_read();  // @worker
    return unused;
}

static void raise_again(int number) {
    signal(number, SIG_DFL);
    raise(number);
}

static void recover(int number) { siglongjmp(recovery, number); }

static void fault_in_handler(int number) {
    zero = number + null_read();  // @handler
}

int main(int argc, char **argv) {
    const char *how = argv[argc - 1];
    pthread_t thread;
    if (!strcmp(how, "reraise")) signal(SIGSEGV, raise_again);
    if (!strcmp(how, "null") || !strcmp(how, "reraise")) zero = null_read();  // @null
    if (!strcmp(how, "divide")) zero = argc / zero;                           // @divide
    if (!strcmp(how, "jump")) nothing();                                      // @jump
    if (!strcmp(how, "strlen")) zero = strlen((char *)nowhere);               // @strlen
    if (!strcmp(how, "overflow")) zero = ping(0);                             // @overflow
    if (!strcmp(how, "assert")) assert(argc == 99);                           // @assert
    if (!strcmp(how, "hang")) pause();                                        // @hang
    if (!strcmp(how, "handler")) {
        signal(SIGUSR1, fault_in_handler);
        raise(SIGUSR1);  // @raise
    }
    if (!strcmp(how, "thread")) {
        pthread_create(&thread, 0, worker, 0);
        pthread_join(thread, 0);
    }
    if (!strcmp(how, "recover")) {
        signal(SIGSEGV, recover);
        if (!sigsetjmp(recovery, 1)) zero = null_read();
    }
    if (!strcmp(how, "fork")) {
        if (!fork()) zero = null_read();  // @fork
        wait(0);
    }
    return strcmp(how, "fail") ? 0 : 3;
}
