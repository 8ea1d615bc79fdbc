# The build of the C project that the pages speak of.

.PHONY: tests check

build/app: work.c
	mkdir -p build && $(CC) -g -O2 work.c -o $@

tests: build/test_parser

check: tests
	build/test_parser

build/test_parser:
	mkdir -p build && $(CC) -g --coverage -c src/parser.c -o build/parser.o && $(CC) --coverage build/parser.o -o $@
