static inline int load(volatile int *from) {
    return *from;
}

int *volatile nothing;

int main(void) {
    return load(nothing);
}
