/* Calls, jumps and signals whose every instruction repeats from run to run. */
#define _GNU_SOURCE
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#define APART __attribute__((noipa))

static volatile long sink;
static jmp_buf outer;
static sigjmp_buf recovery;
static char *guarded;
static char alternate[1 << 16];

static inline long square(long n) { return n * n; }
APART long fib(long n) { return n < 2 ? square(n + sink) : fib(n - 1) + fib(n - 2); }

APART long odd(long n);
APART long even(long n) { return n == 0 ? 1 : odd(n - 1); }
APART long odd(long n) { return n == 0 ? 0 : even(n - 1); }

APART long walk(long n);
APART long visit(long n) { return n == 0 ? even(3) : (sink = walk(n - 1)); }
APART long walk(long n) { return sink = visit(n) + 1; }

APART long through(long (*callee)(long), long n) { return callee(n); }
APART size_t length(const char *text) { return strlen(text); }

APART long choose(long n) {
    switch (n % 7) {
    case 0: return sink + 3;
    case 1: return fib(3) * 2;
    case 2: sink++; return 9;
    case 3: return odd(n);
    case 4: sink -= 2; return 4;
    case 5: return sink * 5;
    default: return n;
    }
}

APART void dive(int depth) {
    if (depth == 0) longjmp(outer, 1);
    if (depth > 0) dive(depth - 1);
    sink++;
}

APART void jump_back(void) {
    if (!setjmp(outer)) dive(5);
    sink += fib(4);
}

static int compare(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

APART void on_usr1(int number) { sink += fib(number % 4); }

APART void on_segv(int number, siginfo_t *info, void *context) {
    if (info->si_addr != guarded) siglongjmp(recovery, 1);
    sink += mprotect(guarded, 4096, PROT_READ);
}

APART void on_ill(int number, siginfo_t *info, void *context) {
    greg_t *pc = &((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    if ((void *)*pc != info->si_addr) abort();
    *pc += 2;
}

APART long load(volatile char *address) {
    sink += 2;
    sink += *address;
    return sink * 3;
}

APART void signals(void) {
    sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, NULL);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_segv, .sa_flags = SA_SIGINFO | SA_ONSTACK}, NULL);
    sigaction(SIGILL, &(struct sigaction){.sa_sigaction = on_ill, .sa_flags = SA_SIGINFO}, NULL);
    signal(SIGUSR1, on_usr1);
    raise(SIGUSR1);
    guarded = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    load(guarded);
    if (!sigsetjmp(recovery, 1)) load((char *)8);
    __asm__ volatile("ud2");
    sink++;
}

/* The carry flag and every register must survive calls, returns and indirect jumps. */
long carried(void);
__asm__(".text\n"
        ".type with_carry, @function\n"
        "with_carry: adc $0, %rax; stc; ret\n"
        ".size with_carry, . - with_carry\n"
        ".type pop_argument, @function\n"
        "pop_argument: adc 8(%rsp), %rax; ret $8\n"
        ".size pop_argument, . - pop_argument\n"
        ".type carried, @function\n"
        "carried: xor %eax, %eax; mov $5, %ecx; lea with_carry(%rip), %rdx; lea 2f(%rip), %rsi; stc\n"
        "1: call with_carry; call *%rdx; jmp *%rsi\n"
        "2: loop 1b\n"
        "push $100; call pop_argument; jrcxz 3f; ud2\n"
        "3: lea -64(%rsp), %rdi; mov $40, %ecx; rep stosb; ret\n"
        ".size carried, . - carried\n");

int main(void) {
    int numbers[] = {5, 2, 8, 1, 9, 3};
    qsort(numbers, 6, sizeof *numbers, compare);
    long total = fib(7) + even(9) + walk(4) + through(fib, 3) + through(even, 4) + length("abc");
    for (long n = 0; n < 20; n++) total += choose(n);
    jump_back();
    jump_back();
    signals();
    printf("%ld %ld %d\n", total, sink, numbers[0]);
    return carried() != 111;
}
