int main(int argc, char **argv) {
    if (argc > 1)
        argc = 0;
    argc--;
    return argc;
}
