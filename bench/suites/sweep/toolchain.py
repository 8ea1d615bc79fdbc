"""The commands of `nurl` and `nurlc`."""

import shutil

from harness.nurl_programs import EMPTY_MAIN, generated, trivial_tests, write
from harness.settings import Settings
from harness.tables import Table

from .growth import Job, Sweep


def nurl(arguments: str, status: int = 0) -> Job:
    return Job(f"nurl {arguments}", status)


def first(arguments: str) -> Job:
    """A build that the cache has not seen."""
    return Job(f"nurl {arguments}", once=True, waits=True)


def prepare_program(lines: int) -> None:
    shutil.move(generated(lines).parent, "app")


FRONT_END_JOBS = {
    "`nurlc`": Job("nurlc app/main.nu"),
    "`nurlc`, in parts and with debug info": Job(
        "nurlc --g --split=8 --split-out part app/main.nu"
    ),
    "`nurlc`, with coverage": Job("nurlc --coverage=counts app/main.nu"),
    "`nurlc`, to C": Job("nurlc --emit=c app/main.nu"),
    "`nurlc`, to MIR": Job("nurlc --emit=mir app/main.nu"),
    "`check`, with the lints and the sandbox": nurl("check --lint --sandbox app/main.nu"),
    "`run`, interpreted": nurl("run --backend=interp app/main.nu"),
    "`types --all`": nurl("types --all app/main.nu"),
    "`explain --all`": nurl("explain --all app/main.nu"),
    "`doc`": nurl("doc app"),
    "`fmt --write`": Job("nurl fmt --write app", once=True),
    "`fmt --check`": nurl("fmt --check app"),
    "`test --list`": nurl("test --list app"),
}

BUILD_JOBS = {
    "`build`": first("app/main.nu out"),
    "`build`, unchanged": nurl("app/main.nu out"),
    "`run`, unchanged": nurl("run app/main.nu"),
    "`build`, with debug info": first("--debug app/main.nu out"),
    "`build`, with coverage": first("--coverage app/main.nu out"),
    "`build`, with ASan and unoptimised": first("--sanitize=address -O0 app/main.nu out"),
    "`build`, through C and unoptimised": first("--backend=c -O0 app/main.nu out"),
    "`cache`": nurl("cache"),
}


def prepare_functions(count: int) -> None:
    def each(template: str) -> str:
        return "".join(template.replace("#", str(n)) for n in range(count))

    function = "pub @ add# i x → i { + x # }\n"
    write("tests.nu", trivial_tests(count))
    write("examples.nu", each("///     ( add# 0 )  // => #\n" + function))
    write("functions.nu", each(function))
    write("entries", each("@ add# i x → i { + x # }\n: x# ( add# 1 )\n"))
    write("errors.nu", each("@ add# i x → i { + x missing# }\n") + EMPTY_MAIN)
    for n in range(count):
        write(f"files/part{n}.nu", function.replace("#", str(n)))
    write("files/main.nu", each("$ `part#.nu`\n") + EMPTY_MAIN)


FUNCTION_JOBS = {
    "`check`, an error in each": nurl("check errors.nu", 1),
    "`check`, a file for each": nurl("check files/main.nu"),
    "`doc`, a file for each": nurl("doc files"),
    "`test`, with its build": first("test tests.nu"),
    "`test --junit`, once built": nurl("test tests.nu --junit o.xml"),
    "`doctest`, with its build": first("doctest examples.nu"),
    "`doctest`, once built": nurl("doctest examples.nu"),
    "`build`, a shared library": first("--shared functions.nu"),
    "`fuzz`, five calls of each, with its build": first("fuzz --runs 5 functions.nu"),
    "`repl`, two entries for each": nurl("repl < entries"),
}


def toolchain(settings: Settings) -> Table:
    sweep = Sweep("`nurl`", settings)
    commands = ["--help", "completions bash", "explain E0401", "runtime-path", "stdlib-path"]
    sweep.sizeless({f"`{command.split()[0]}`": nurl(command) for command in commands})
    sweep.commands("Lines read", 200, 10_000, prepare_program, FRONT_END_JOBS)
    sweep.commands("Lines built", 200, 2_000, prepare_program, BUILD_JOBS)
    sweep.commands("Functions", 2, 100, prepare_functions, FUNCTION_JOBS)
    return sweep.table
