/* Leaks that hide from a careless scan, and reachable blocks that a careless scan reports.
   The tests compare the totals with valgrind's, and the lines with those marked LEAK. */
#define _GNU_SOURCE
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct node {
    struct node *next;
    char text[16];
};

void *volatile global, *volatile dangling, *volatile interior, *volatile recycled;
static __thread void *volatile per_thread;
static pthread_barrier_t started;

static void list_and_cycle(void) {
    struct node *head = NULL;
    for (int i = 0; i < 5; i++) {
        struct node *node = malloc(sizeof *node); /* LEAK */
        node->next = head;
        head = node;
    }
    struct node *one = calloc(1, sizeof *one); /* LEAK */
    one->next = calloc(1, sizeof *one);        /* LEAK */
    one->next->next = one;
}

static void every_entry_point(void) {
    void *volatile block = malloc(0); /* LEAK */
    block = malloc(3 << 20);          /* LEAK */
    block = malloc(10);
    block = realloc(block, 5000);     /* LEAK */
    block = reallocarray(NULL, 7, 3); /* LEAK */
    block = aligned_alloc(64, 128);   /* LEAK */
    block = memalign(256, 33);        /* LEAK */
    block = valloc(35);               /* LEAK */
    block = strdup("leaked");         /* LEAK */
    void *aligned;
    if (posix_memalign(&aligned, 32, 37) != 0) abort(); /* LEAK */
}

static void stale_pointers(void) {
    dangling = malloc(72);
    free(dangling);
    void *volatile same_size = malloc(72); /* LEAK */
    (void)same_size;

    void *volatile *holder = malloc(200);
    holder[10] = malloc(41); /* LEAK */
    free((void *)holder);
    for (int i = 0; i < 3000; i++) free(malloc(3000));
    recycled = malloc(200);
}

static void reachable(void) {
    global = malloc(16);
    *(void **)global = malloc(17);
    interior = (char *)malloc(100) + 50;
    per_thread = malloc(18);
    void **mapped = mmap(NULL, 1 << 24, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mapped[100000] = malloc(19);
    char *guarded = memalign(4096, 3 * 4096);
    mprotect(guarded + 4096, 4096, PROT_NONE);
    mapped[0] = guarded;
    setenv("KEPT", "by the C library", 1);
}

static void *ends(void *argument) {
    per_thread = NULL;
    void *volatile on_dead_stack = malloc(43); /* LEAK */
    (void)on_dead_stack, (void)argument;
    return NULL;
}

static void *outlives_main(void *argument) {
    void *volatile on_live_stack = malloc(44);
    per_thread = malloc(45);
    pthread_barrier_wait(&started);
    pause();
    puts("a thread saw its system call interrupted");
    return on_live_stack ? argument : NULL;
}

static void threads(void) {
    pthread_t thread;
    pthread_barrier_init(&started, NULL, 2);
    pthread_create(&thread, NULL, outlives_main, NULL);
    pthread_barrier_wait(&started);
    pthread_create(&thread, NULL, ends, malloc(46)); /* LEAK */
    pthread_join(thread, NULL);
}

int main(void) {
    reachable();
    threads();
    list_and_cycle();
    every_entry_point();
    stale_pointers();
    printf("done");
    /* The last block of the heap borders on the allocator's own top chunk. */
    void *volatile last = malloc(100008); /* LEAK */
    return last == NULL;
}
