/* One scenario for each first argument. `spin(n)` runs exactly 6n + 1 instructions and calls `beat` n times. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

void spin(long n);
__asm__(".text\n"
        ".type beat, @function\n"
        "beat: ret\n"
        ".size beat, . - beat\n"
        ".type spin, @function\n"
        "spin: 1: lea beat(%rip), %rax; call *%rax; lea 2f(%rip), %rcx; jmp *%rcx\n"
        "2: dec %rdi; jnz 1b; ret\n"
        ".size spin, . - spin\n");

static volatile sig_atomic_t ticks;
static sigjmp_buf escape;
static int channel[2];

static void tick(int number) {
    ticks++;
    __asm__ volatile("xorps %%xmm0, %%xmm0; xor %%ecx, %%ecx; xor %%edi, %%edi" ::: "xmm0", "rcx", "rdi", "cc");
}
static void leave(int number) { siglongjmp(escape, 1); }
static void feed(int number) { write(channel[1], "x", 1); }
static void every(long microseconds) {
    setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL);
}
static void *worker(void *n) {
    spin((long)n);
    return NULL;
}
static void *sleeper(void *unused) {
    for (;;) pause();
}
static int overflow(volatile int depth) { return depth < 0 ? 0 : overflow(depth + 1) + depth; }
static void *call_plugin(void *path) {
    void *library = dlopen(path, RTLD_NOW);
    printf("%d ", ((int (*)(void))dlsym(library, "plugin"))());
    dlclose(library);
    return NULL;
}

static void interrupted(void) {
    signal(SIGALRM, tick);
    every(500);
    long rounds = 0;
    for (; ticks < 400; rounds++) spin(10000);
    every(0);
    printf("%ld\n", rounds);
}

static void waits(void) {
    char byte;
    signal(SIGALRM, leave);
    if (!sigsetjmp(escape, 1)) {
        ualarm(1000, 0);
        __asm__ volatile("jmp .");
    }
    pipe(channel);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = feed, .sa_flags = SA_RESTART}, NULL);
    ualarm(5000, 0);
    printf("restarted %zd\n", read(channel[0], &byte, 1));
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = tick}, NULL);
    every(2000);
    printf("interrupted %d\n", read(channel[0], &byte, 1) < 0 && errno == EINTR);
    every(0);

    static char alternate[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = leave, .sa_flags = SA_ONSTACK}, NULL);
    if (!sigsetjmp(escape, 1)) overflow(0);
    if (!sigsetjmp(escape, 1)) ((void (*)(void))alternate)();
    signal(SIGTRAP, tick);
    ticks = 0;
    __asm__ volatile("int3");
    printf("trapped %d\n", ticks);
}

static void show_mask(int number) {
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    printf("%d%d%d ", sigismember(&mask, SIGUSR1), sigismember(&mask, SIGUSR2), sigismember(&mask, SIGHUP));
}

static void masks(void) {
    sigset_t usual = {}, waiting = {};
    sigaddset(&usual, SIGUSR1), sigaddset(&usual, SIGHUP), sigaddset(&waiting, SIGUSR2);
    sigprocmask(SIG_SETMASK, &usual, NULL);
    signal(SIGUSR1, show_mask);
    raise(SIGUSR1), sigsuspend(&waiting);
    raise(SIGUSR1), pselect(0, NULL, NULL, NULL, NULL, &waiting);
    show_mask(0);
}

/* One thread spins in translated code while another replaces the library that it calls. */
static int (*volatile handed)(void);
static void *caller(void *unused) {
    for (int n = 0; n < 4; n++, handed = NULL) {
        while (!handed) {}
        printf("%d ", handed());
    }
    return NULL;
}

static void handover(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, caller, NULL);
    for (int n = 0; n < 4; n++) {
        void *library = dlopen(n % 2 ? "./one.so" : "./two.so", RTLD_NOW);
        for (handed = dlsym(library, "plugin"); handed;) usleep(100);
        dlclose(library);
    }
    pthread_join(thread, NULL);
}

static void threads(void) {
    pthread_t threads[4];
    for (int round = 0; round < 3; round++) {
        for (long n = 0; n < 4; n++) pthread_create(&threads[n], NULL, worker, (void *)(1000 * (n + 1)));
        for (int n = 0; n < 4; n++) pthread_join(threads[n], NULL);
    }
    pthread_create(threads, NULL, sleeper, NULL);
    pthread_cancel(threads[0]);
    pthread_join(threads[0], NULL);
}

static void children(void) {
    pid_t child;
    spin(1);
    if (!fork()) {
        spin(10);
        if (!fork()) spin(100), raise(SIGKILL);
        wait(NULL);
        execl("/proc/self/exe", "again", "spin", "1000", NULL);
    }
    wait(NULL);
    if (!vfork()) spin(10000), _exit(0);
    wait(NULL);
    printf("%d\n", posix_spawn(&child, "/no/such/program", NULL, NULL, (char *[]){"none", NULL}, environ));
    posix_spawn(&child, "/proc/self/exe", NULL, NULL, (char *[]){"again", "spin", "100000", NULL}, environ);
    wait(NULL);
}

/* As a Java virtual machine does to identify the CPU: generated code runs with alignment checking on. */
static void aligned(void) {
    /* pushf; pushf; orl $0x40000, (%rsp); popf; jmp 1f; 1: mov $5, %eax; jmp 2f; 2: popf; ret */
    static const char bytes[] = "\x9c\x9c\x81\x0c\x24\0\0\x04\0\x9d\xeb\0\xb8\x05\0\0\0\xeb\0\x9d\xc3";
    char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(code + 1, bytes, sizeof bytes);
    printf("%d\n", ((int (*)(void))(code + 1))());
}

static void plugins(void) {
    pthread_t thread;
    for (int n = 0; n < 6; n++) {
        char *path = n % 2 ? "./one.so" : "./two.so";
        if (n < 3) call_plugin(path);
        else pthread_create(&thread, NULL, call_plugin, path), pthread_join(thread, NULL);
    }
}

int main(int argc, char **argv) {
#define SCENARIO(name, action) if (!strcmp(argv[1], name)) action
    SCENARIO("spin", spin(atol(argv[2])));
    SCENARIO("interrupted", interrupted());
    SCENARIO("waits", waits());
    SCENARIO("threads", threads());
    SCENARIO("children", children());
    SCENARIO("plugins", plugins());
    SCENARIO("aligned", aligned());
    SCENARIO("masks", masks());
    SCENARIO("handover", handover());
    SCENARIO("crash", *(volatile int *)0 = 0);
    SCENARIO("gs", __asm__ volatile("mov %%gs:0, %%eax" ::: "eax"));
    SCENARIO("int80", __asm__ volatile("int $0x80" ::"a"(20)));
}
