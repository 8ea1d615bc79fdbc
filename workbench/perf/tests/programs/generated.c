/* Code that is made and changed while the program runs, and coroutines. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

static ucontext_t home, away;
static char stack[1 << 15];
static int turns;

static void coroutine(void) {
    for (;;) {
        turns++;
        swapcontext(&away, &home);
    }
}

int main(void) {
    unsigned char *code = mmap(NULL, 8192, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int (*run)(void) = (void *)code;
    /* mov $N, %eax; ret */
    memcpy(code, "\xb8\0\0\0\0\xc3", 6);
    for (int n = 1; n < 5; n++) {
        code[1] = n;
        printf("%d ", run() + run());
    }
    /* incb 1(%rip), which is the constant of the next instruction; mov $7, %eax; ret */
    memcpy(code, "\xfe\x05\x01\0\0\0\xb8\x07\0\0\0\xc3", 12);
    for (int n = 0; n < 3; n++) printf("%d ", run());
    for (int n = 0; n < 3; n++) {
        mprotect(code, 4096, PROT_READ | PROT_WRITE);
        memcpy(code, (unsigned char[]){0xb8, 20 + n, 0, 0, 0, 0x90, 0xc3}, 7);
        mprotect(code, 4096, PROT_READ | PROT_EXEC);
        printf("%d ", run());
    }

    getcontext(&away);
    away.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&away, coroutine, 0);
    for (int n = 0; n < 4; n++) swapcontext(&home, &away);
    printf("%d\n", turns);
}
