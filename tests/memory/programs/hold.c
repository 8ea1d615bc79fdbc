/* hold MIB [CHILDREN]: touches that much memory, itself or in each of several children at once. */
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void hold(size_t mebibytes, int microseconds) {
    for (size_t i = 0; i < mebibytes; i++) {
        char *volatile block = malloc(1 << 20); /* HELD */
        memset(block, 1, 1 << 20);
    }
    usleep(microseconds);
}

int main(int count, char **arguments) {
    int children = count > 2 ? atoi(arguments[2]) : 0;
    for (int i = 0; i < children; i++) {
        if (fork() == 0) {
            hold(atol(arguments[1]), 1000000);
            return 0;
        }
    }
    if (children == 0) hold(atol(arguments[1]), 0);
    while (wait(NULL) > 0) {}
}
