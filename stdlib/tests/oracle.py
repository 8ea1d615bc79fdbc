"""Compares the library with Python's own modules on seeded random inputs.

Usage: oracle.py PROGRAM [SEED [ROUNDS]], where PROGRAM is oracle.nu, built.
"""

import base64
import codecs
import csv
import hashlib
import hmac
import io
import json
import math
import posixpath
import re
import struct
import subprocess
import sys
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from random import Random
from typing import NamedTuple, NoReturn

Data = str | bytes


class Case(NamedTuple):
    request: str
    first: Data
    second: Data
    expected: Data


def raw(data: Data) -> bytes:
    return data if isinstance(data, bytes) else data.encode()


def word(rng: Random, alphabet: str, longest: int) -> str:
    return "".join(rng.choices(alphabet, k=rng.randint(0, longest)))


def shown(items: list[str]) -> str:
    return "[" + " ".join(items) + "]"


def json_value(rng: Random, depth: int) -> object:
    def string() -> str:
        return word(rng, 'abcdefgh "\\/\n\t\b\f\r\x00\x1f\x7fä€😀', 24)

    size = range(rng.randint(0, 4))
    kind = rng.randrange(6 if depth else 4)
    if kind == 4:
        return [json_value(rng, depth - 1) for _ in size]
    if kind == 5:
        return {string(): json_value(rng, depth - 1) for _ in size}
    number = rng.uniform(-1, 1) * 10 ** rng.randint(-30, 30)
    return [
        rng.choice([None, True, False]),
        rng.randint(-(10**20), 10**20),
        number,
        string(),
    ][kind]


def json_cases(rng: Random) -> Iterator[Case]:
    value = json_value(rng, 4)
    source = json.dumps(value, ensure_ascii=rng.random() < 0.5, indent=rng.choice([None, 1, "\t"]))
    compact = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    pretty = json.dumps(value, ensure_ascii=False, indent=2)
    yield Case("json", source, "", f"{compact}\n{pretty}")

    def refuse(name: str) -> NoReturn:
        raise ValueError(name)

    at = rng.randrange(len(source))
    damaged = source[:at] + word(rng, '",:[]{}\\0-+.eu \n', 2) + source[at + rng.randint(0, 1) :]
    try:
        json.loads(damaged, parse_constant=refuse)
    except ValueError:
        yield Case("json", damaged, "", "error")


def csv_cases(rng: Random) -> Iterator[Case]:
    def written(rows: list[list[str]], everything: bool) -> str:
        out = io.StringIO()
        csv.writer(out, quoting=csv.QUOTE_ALL if everything else csv.QUOTE_MINIMAL).writerows(rows)
        return out.getvalue()

    rows = [
        [word(rng, 'abcdefä ,"\r\n', rng.choice([2, 30])) for _ in range(rng.randint(1, 4))]
        for _ in range(rng.randint(1, 4))
    ]
    source = written(rows, rng.random() < 0.5).removesuffix(rng.choice(["", "\n", "\r\n"]))
    cells = "".join(shown([f"'{cell}'" for cell in row]) for row in rows)
    yield Case(
        "csv",
        rng.choice(["", "\ufeff"]) + source,
        "",
        f"{cells}\n{written(rows, False)}",
    )


def regex_pattern(rng: Random, depth: int) -> str:
    """A repeated group never matches the empty text, on whose captures engines disagree."""

    def piece() -> str:
        if rng.random() < 0.08:
            return rng.choice("^$")
        if depth and rng.random() < 0.3:
            repeat = rng.choice(["", "", "?", "*", "+"])
            inner = regex_pattern(rng, depth - 1)
            return f"(({inner})[ab]){repeat}" if repeat else f"({inner})"
        atoms = [
            "a",
            "a",
            "b",
            "1",
            ".",
            "[ab]",
            "[^a]",
            r"[0-9\s-]",
            r"\d",
            r"\W",
            r"\n",
            r"\.",
        ]
        return rng.choice(atoms) + rng.choice(["", "", "*", "+", "?"])

    return "|".join(
        "".join(piece() for _ in range(rng.randint(1, 3))) for _ in range(rng.randint(1, 2))
    )


def regex_cases(rng: Random) -> Iterator[Case]:
    pattern, subject = regex_pattern(rng, 2), word(rng, "aaabb1 .\n", 9)
    if rng.random() < 0.02:
        pattern += "|[ab]*a" + "[ab]" * 10  # too many states for a table
    strict = pattern.replace("$", r"\Z")

    # Python prefers the first alternative, so each possible end is tried, the longest first.
    def longest(start: int) -> re.Match[str] | None:
        for left in range(len(subject) - start + 1):
            if found := re.compile(rf"(?:{strict})(?=[\s\S]{{{left}}}\Z)").match(subject, start):
                return found
        return None

    matches, at = [], 0
    while at <= len(subject):
        if found := longest(at):
            matches.append(found)
        at = max(found.end() if found else 0, at + 1)
    spans = shown([f"{m.start()}+{m.end() - m.start()}" for m in matches])
    whole = "T" if re.fullmatch(strict, subject) else "F"
    slots = [str(n) for m in matches[:1] for g in range(m.re.groups + 1) for n in m.span(g)]
    yield Case("regex", pattern, subject, f"{spans}\n{whole}\n{shown(slots)}")


def encoding_cases(rng: Random) -> Iterator[Case]:
    data = rng.randbytes(rng.randint(0, 40))
    b64, b32 = base64.b64encode(data), base64.b32encode(data)
    url = base64.urlsafe_b64encode(data).rstrip(b"=")
    yield Case("encode", data, "", b"\n".join([b64, url, b32]))
    yield Case(
        "decode", base64.encodebytes(data), rng.choice([b32, b32.rstrip(b"=")]), data + b"\n" + data
    )


def digest_cases(rng: Random) -> Iterator[Case]:
    key, data = rng.randbytes(rng.randint(0, 160)), rng.randbytes(rng.randint(0, 300))
    parts = [hashlib.sha256(data[: len(key)]).digest()]
    parts += [hashlib.new(name, data).digest() for name in ["sha256", "sha512", "sha1", "md5"]]
    parts += [hmac.digest(key, data, name) for name in ["sha256", "sha512"]]
    yield Case("digests", key, data, b"".join(parts))


def replace_one_byte(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return "\ufffd", error.start + 1


def utf8_cases(rng: Random) -> Iterator[Case]:
    points = [
        rng.randrange(1, rng.choice([0x80, 0x80, 0x900, 0x11000, 0x110000])) for _ in range(12)
    ]
    data = bytearray("".join(map(chr, points)).encode(errors="surrogatepass"))
    for _ in range(rng.randint(0, 1)):
        data[rng.randrange(len(data))] = rng.choice(
            b"\x80\x90\xa0\xbf\xc0\xc1\xe0\xed\xf0\xf4\xf5\xff"
        )
    decoded = data.decode(errors="one_byte")
    length = len(decoded) if decoded.encode() == data else -1
    yield Case("utf8", bytes(data), "", f"{length}\n{decoded}")


def float_text(x: float) -> str:
    if not math.isfinite(x):
        return str(x)
    if x == int(x) and abs(x) < 2**53:
        return str(int(x))
    shortest = Decimal(repr(x)).normalize()
    if -4 <= shortest.adjusted() < len(shortest.as_tuple().digits):
        return f"{shortest:f}"
    return f"{shortest.scaleb(-shortest.adjusted()):f}e{shortest.adjusted():+03}"


def float_bits(x: float) -> str:
    return str(struct.unpack("q", struct.pack("d", x))[0])


def float_cases(rng: Random) -> Iterator[Case]:
    short = float(f"{rng.randint(-9999, 9999)}e{rng.randint(-12, 20)}")
    near_a_tie = rng.getrandbits(rng.randint(1, 53)) / 2 ** rng.randint(0, 30)
    for x in [struct.unpack("d", rng.randbytes(8))[0], short, rng.random(), near_a_tie]:
        yield Case("print_float", float_bits(x), "", float_text(x))
    text = f"-{rng.randrange(10**9)}.{word(rng, '0123456789', 30)}e{rng.randint(-340, 310)}"
    yield Case("parse_float", text, "", float_bits(float(text)))
    bits = rng.randrange(0x32000000, 0x477FF000) & rng.choice([-1, -0x1000]) | rng.choice(
        [0, 2**31]
    )
    half = struct.unpack("H", struct.pack("e", struct.unpack("f", struct.pack("I", bits))[0]))[0]
    widened = struct.unpack("e", struct.pack("H", bits & 0xFFFF))[0]
    yield Case("half", str(bits), "", f"{half}\n{float_text(widened)}")


def calendar_cases(rng: Random) -> Iterator[Case]:
    template = " ".join(f"%{letter}" for letter in "YyCmdeHkIlpPMSjaAbhBwuFDTRnt%")
    epoch = datetime(1970, 1, 1, tzinfo=UTC)
    march = datetime(rng.randint(1001, 9999), rng.choice([1, 3]), 1, tzinfo=UTC)
    near_an_edge = int((march - epoch).total_seconds()) + rng.randint(-100_000, 100_000)
    for seconds in [rng.randint(-30 * 10**9, 253 * 10**9), near_an_edge]:
        text = (epoch + timedelta(seconds=seconds)).strftime(template)
        yield Case("calendar", str(seconds), template, f"{text}\nT {seconds}\nT {seconds}")


def map_order_cases(rng: Random) -> Iterator[Case]:
    """A model of the order that docs/library.md describes. An empty key is a deleted slot."""

    def probes(key: str, size: int) -> list[int]:
        h = 0xCBF29CE484222325
        for byte in key.encode():
            h = (h ^ byte) * 0x100000001B3 % 2**63
        h = (h ^ h >> 31) * 0xFF51AFD7ED558CCD % 2**63
        return [((h ^ h >> 29) + k) % size for k in range(size)]

    def insert(slots: list[str | None], key: str) -> None:
        slots[next(at for at in probes(key, len(slots)) if not slots[at])] = key

    steps = [rng.choice(["", "", "-"]) + f"k{rng.randrange(40)}" for _ in range(rng.randint(1, 80))]
    slots: list[str | None] = []
    for step in steps:
        if step.startswith("-"):
            slots = ["" if key == step[1:] else key for key in slots]
            continue
        if (sum(key is not None for key in slots) + 1) * 4 >= len(slots) * 3:
            old, slots = slots, [None] * max(8, len(slots) * 2)
            for key in filter(None, old):
                insert(slots, key)
        if step not in slots:
            insert(slots, step)
    yield Case("map_order", " ".join(steps), "", shown([f"'{key}'" for key in slots if key]))


def path_cases(rng: Random) -> Iterator[Case]:
    path = "/".join(rng.choices(["", ".", "..", "a", "b.c"], k=rng.randint(1, 6)))
    yield Case("normalize", path, "", posixpath.normpath(path).replace("//", "/"))


# Backtracking takes exponential time on the first, and searching from each start quadratic on the rest.
HARD_CASES = [
    Case("regex_count", "(a*)*b", "a" * 100_000, "0"),
    Case("regex_count", "a|a.*b", "a" * 100_000, "100000"),
    Case("json", "[" * 100_000, "", "error"),
]

GENERATORS: list[Callable[[Random], Iterator[Case]]] = [
    json_cases,
    csv_cases,
    regex_cases,
    encoding_cases,
    digest_cases,
    utf8_cases,
    float_cases,
    calendar_cases,
    map_order_cases,
    path_cases,
]


def main(program: str, seed: str = "1", rounds: str = "300") -> int:
    codecs.register_error("one_byte", replace_one_byte)
    rng = Random(int(seed))
    cases = [case for _ in range(int(rounds)) for make in GENERATORS for case in make(rng)]
    cases += HARD_CASES
    powers = [2.0**power for power in range(-1074, 1024)]
    cases += [Case("print_float", float_bits(x), "", float_text(x)) for x in powers]
    requests = "".join(f"{c.request} {raw(c.first).hex()} {raw(c.second).hex()}\n" for c in cases)
    run = subprocess.run(
        [program],
        input=requests,
        stdout=subprocess.PIPE,
        text=True,
        check=True,
        timeout=120,
    )
    answers = map(bytes.fromhex, run.stdout.splitlines())
    wrong = [(c, got) for c, got in zip(cases, answers, strict=True) if got != raw(c.expected)]
    for case, got in wrong[:10]:
        print(f"{case!r:.900}\n    got {got!r:.900}")
    print(f"{len(cases)} checks, {len(wrong)} failed")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
