#include <stdlib.h>

/* The symbol, and this line, would be markup: </script><img src=x onerror=alert(1)><!-- */
void spin(int rounds) __asm__("\"<img src=x onerror=alert(2)>\"");
void weigh(int rounds);
static void *volatile kept;

static void lose(int bytes) {
    kept = malloc(bytes); // LEAK
    kept = 0;
}

static int refund(int price) { // UNCALLED
    int tax = price / 5;
    return price - tax;
}

static void often(int rounds) {
    weigh(3 * rounds); // OFTEN
}

static void seldom(int rounds) {
    weigh(rounds); // SELDOM
}

int main(int argc, char **argv) {
    often(100000 * argc);
    seldom(100000);
    spin(50000);
    lose(77);
    if (argc > 5) // PARTIAL
        return refund(argc); // SKIPPED
    return 0;
}
