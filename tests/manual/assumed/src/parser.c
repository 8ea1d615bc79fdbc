#include <stdlib.h>

int main(void) {
    int sum = 0;
    for (int round = 0; round < 2; round++) sum += atoi("21");
    return sum - 42;
}
