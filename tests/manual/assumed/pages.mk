# What each page takes for granted, beyond the files of this folder. NAME.page is made before docs/NAME.md is followed.

include Makefile

%.page: ;

README.page: server old new counts main.nu input.txt requests.txt nurl-wb.toml
install.page: nurl-0.tar.gz
building.page: input.txt
ci.page: main.nu src/main.nu testdata/big.json nurl-wb
	echo 'leak:libfontconfig' > lsan.supp
coverage.page: main.nu counts shards program build/choice
debugging.page:
	mkdir ~/bin && ln -s "$$(command -v lldb-19)" ~/bin/lldb
faults.page: main.nu crashes checked
memory.page: parser big.json tests
migrating.page: main.nu counts shards traces commit
perf.page: parser server big.json main.nu old commit
	$(CC) -g -O2 -DSLOWER work.c -o new
selfhost.page:
	ln -s "$$TOP/compiler" "$$TOP/stdlib" .
stored-runs.page: parser big.json
symbolize.page: traces
tui.page: main.nu input.json counts nurl-wb.toml
	nurl-wb gate --json gate.json
	nurl-wb perf count ./parser --save before
	nurl-wb perf count ./parser --save after
workbench.page: main.nu input.json server requests.txt tests

main.nu src/main.nu:
	cp app.nu $@

input.txt input.json big.json requests.txt testdata/big.json:
	mkdir -p $(@D) && echo '[]' > $@

server parser old new:
	$(CC) -g -O2 work.c -o $@

checked:
	$(CC) -g -fsanitize=address work.c -o $@

program:
	$(CC) --coverage work.c -o $@

crashes:
	$(CC) -g -O2 crashes.c -o $@

build/choice:
	$(CC) --coverage src/choice.c -o $@

counts: check

shards: counts
	cp -r build shard-1
	nurl-wb coverage report build --quiet --lcov shard-2.info
	cp shard-2.info rust.info

traces:
	mkdir -p build && $(CC) -g -O2 src/traces.c -o build/server
	build/server 2> crash.log
	echo 0x1074 > addresses

nurl-wb.toml: parser
	printf '[target.parser]\nprogram = "./parser"\nleakgate = {}\n' > $@

commit: main.nu
	git add *.nu *.c Makefile && git commit -qm Start

# As a download of a workflow's artefact leaves it, and as GitLab's job installs it.
nurl-wb:
	printf '#!/bin/sh\nexec nurl-wb "$$@"\n' > $@
	install -D $@ .tools/bin/$@

# A stand-in with the layout of the real one, which dist/try.sh unpacks.
nurl-0.tar.gz:
	mkdir -p nurl-0/bin && ln -s "$$(command -v nurl-wb)" nurl-0/bin && tar -czf $@ nurl-0
