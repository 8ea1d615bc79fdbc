#!/usr/bin/env python3
"""Times `nurl fmt`, `nurl lsp` and `nurl test` beside gofmt, clangd and cargo-nextest.

speed.py NURL [fmt] [lsp] [lsp-large] [test] [test-large]
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

GENERATOR = Path(__file__).resolve().parents[1] / "kernels/generate.py"
# Ten times as much shows how the time grows, and is timed without the peers.
USUAL_LINES, USUAL_TESTS = 10_000, 200
ROUNDS = 5
EDITS = 5
C_FUNCTION = """struct order{n} {{ long id, amount; const char *label; }};
long total{n}(const struct order{n} *list, long count, long seed) {{
    long sum = seed;
    for (long k = 0; k < count; k++) {{
        if ((list[k].id & 3) == 1 && list[k].label[0])
            sum += list[k].amount * {n};
        sum = (sum ^ (sum >> 5)) & 0xffffff;
    }}
    return sum;
}}
"""


def best_seconds(command: Sequence[str | Path], folder: Path) -> float:
    def once() -> float:
        start = time.perf_counter()
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return time.perf_counter() - start

    return min(once() for _ in range(ROUNDS))


def one_file_program(lines: int, folder: Path) -> str:
    """The generated program with its modules joined, since an editor's worst case is one long buffer."""
    generated = folder / f"generated-{lines}"
    subprocess.run(
        [sys.executable, GENERATOR, str(lines), generated], check=True, capture_output=True
    )
    text = "\n".join(path.read_text() for path in sorted(generated.glob("*.nu"), reverse=True))
    return re.sub(r"^\$ `mod\d+\.nu`\n", "", text, flags=re.MULTILINE)


def time_fmt(nurl: Path, folder: Path) -> None:
    root = subprocess.run(
        ["go", "env", "GOROOT"], check=True, capture_output=True, text=True
    ).stdout
    go = max(Path(root.strip(), "src/net/http").glob("*.go"), key=lambda path: path.stat().st_size)
    peer = len(go.read_text().splitlines()) / best_seconds(["gofmt", go], folder)
    for size in (10_000, 200_000):
        text = one_file_program(size, folder)
        (folder / "long.nu").write_text(text)
        lines = len(text.splitlines())
        ours = lines / best_seconds([nurl, "fmt", "long.nu"], folder)
        print(
            f"fmt, {lines:,} lines: {ours:,.0f} lines/s; gofmt {peer:,.0f}; {ours / peer:.1f} times as fast"
        )


class Editor:
    """As much of an editor as it takes to time a server."""

    def __init__(self, command: Sequence[str | Path], path: Path, text: str) -> None:
        path.write_text(text)
        pipe = subprocess.PIPE
        self.server = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        self.uri, self.version = path.as_uri(), 1
        # Long enough for the server to finish with the edit before.
        self.pause = text.count("\n") / 100_000
        self.ask("initialize", {"rootUri": path.parent.as_uri(), "capabilities": {}})
        self.send({"method": "initialized", "params": {}})
        document = {"uri": self.uri, "languageId": path.suffix[1:], "version": 1, "text": text}
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": document}})
        assert self.diagnostics() == [], "the program should be right to begin with"

    def send(self, message: dict[str, Any]) -> None:
        assert self.server.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def receive(self, is_wanted: Callable[[Any], bool]) -> Any:
        assert self.server.stdout
        while True:
            length = int(self.server.stdout.readline().split(b":")[1])
            self.server.stdout.readline()
            if is_wanted(message := json.loads(self.server.stdout.read(length))):
                return message

    def ask(self, method: str, params: object) -> Any:
        self.send({"id": 1, "method": method, "params": params})
        return self.receive(lambda message: message.get("id") == 1)["result"]

    def diagnostics(self) -> Any:
        published = self.receive(
            lambda message: message.get("params", {}).get("version") == self.version
        )
        return published["params"]["diagnostics"]

    def replace_line(self, line: int, text: str) -> tuple[float, int]:
        """The milliseconds until the edit's diagnostics, and their count."""
        time.sleep(self.pause)
        self.version += 1
        span = {"start": {"line": line, "character": 0}, "end": {"line": line + 1, "character": 0}}
        params = {
            "textDocument": {"uri": self.uri, "version": self.version},
            "contentChanges": [{"range": span, "text": text + "\n"}],
            # Without it, clangd waits for the typing to end.
            "wantDiagnostics": True,
        }
        start = time.perf_counter()
        self.send({"method": "textDocument/didChange", "params": params})
        count = len(self.diagnostics())
        return (time.perf_counter() - start) * 1e3, count

    def edit_times(self, lines: list[str], marker: str, broken: str) -> tuple[float, float]:
        """The median milliseconds to see a fault made, and to see it mended, at lines all over the file."""
        places = [number for number, line in enumerate(lines) if line == marker]
        making: list[float] = []
        mending: list[float] = []
        for place in places[:: max(1, len(places) // EDITS)][:EDITS]:
            for text, times in ((broken, making), (marker, mending)):
                elapsed, count = self.replace_line(place, text)
                assert (count > 0) == (text == broken)
                times.append(elapsed)
        return statistics.median(making), statistics.median(mending)

    def answer_time(self, method: str, line: int, character: int) -> float:
        position = {"line": line, "character": character}
        params = {"textDocument": {"uri": self.uri}, "position": position, "context": None}
        if method == "references":
            params["context"] = {"includeDeclaration": True}
        times = []
        for _ in range(ROUNDS):
            start = time.perf_counter()
            assert self.ask(f"textDocument/{method}", params)
            times.append((time.perf_counter() - start) * 1e3)
        return statistics.median(times)

    def close(self) -> None:
        self.server.kill()
        self.server.wait()


def time_lsp(nurl: Path, folder: Path, size: int) -> None:
    text = one_file_program(size, folder)
    lines, marker = text.splitlines(), "        = k + k 1"
    editor = Editor([nurl, "lsp"], folder / "long.nu", text)
    made, mended = editor.edit_times(lines, marker, "        = k + k missing")
    outside = statistics.median(
        editor.replace_line(0, lines[0] + " " * n)[0] for n in range(1, ROUNDS + 1)
    )
    time.sleep(editor.pause)
    call = next(
        number for number, line in enumerate(lines) if line.startswith("    ( string_push_int")
    )
    questions = ("hover", "definition", "completion", "references")
    answers = ", ".join(
        f"{method} {editor.answer_time(method, call, 8):.0f}" for method in questions
    )
    editor.close()
    print(f"lsp, {len(lines):,} lines: fault shown in {made:.0f} ms, gone in {mended:.0f} ms")
    print(f"    whole program {outside:.0f}, {answers} ms")
    if size > USUAL_LINES:
        return

    text = "".join(C_FUNCTION.format(n=n) for n in range(len(lines) // C_FUNCTION.count("\n")))
    editor = Editor([shutil.which("clangd") or "clangd-19"], folder / "long.c", text)
    peer_made, peer_mended = editor.edit_times(
        text.splitlines(), "    return sum;", "    return missing;"
    )
    editor.close()
    ratio = (peer_made + peer_mended) / (made + mended)
    print(
        f"    clangd on as many lines of C: {peer_made:.0f} and {peer_mended:.0f} ms; {ratio:.1f} times as fast"
    )


def time_test(nurl: Path, folder: Path, count: int) -> None:
    tests = "".join(f"@ test_{n} → v {{ ( assert_eq + {n} 1 {n + 1} ) }}\n" for n in range(count))
    (folder / "trivial.nu").write_text("$ `stdlib/std/testing.nu`\n" + tests)
    start = time.perf_counter()
    subprocess.run([nurl, "test", "trivial.nu"], cwd=folder, check=True, capture_output=True)
    first = time.perf_counter() - start
    ours = best_seconds([nurl, "test", "trivial.nu"], folder)
    print(f"test, {count} tests: {ours:.2f} s once built, {first:.2f} s with the build")
    if count > USUAL_TESTS:
        return

    (folder / "Cargo.toml").write_text(
        '[package]\nname = "trivial"\n[lib]\npath = "lib.rs"\n[workspace]\n'
    )
    (folder / "lib.rs").write_text(
        "".join(f"#[test] fn t{n}() {{ assert_eq!({n} + 1, {n + 1}) }}\n" for n in range(count))
    )
    peer = best_seconds(["cargo", "nextest", "run"], folder)
    print(
        f"    cargo-nextest, which also gives each its own process: {peer:.2f} s; {peer / ours:.1f} times as fast"
    )


def main() -> None:
    nurl, wanted = Path(sys.argv[1]).resolve(), sys.argv[2:] or ["fmt", "lsp", "test"]
    jobs: dict[str, Callable[[Path], None]] = {
        "fmt": lambda folder: time_fmt(nurl, folder),
        "lsp": lambda folder: time_lsp(nurl, folder, USUAL_LINES),
        "lsp-large": lambda folder: time_lsp(nurl, folder, 10 * USUAL_LINES),
        "test": lambda folder: time_test(nurl, folder, USUAL_TESTS),
        "test-large": lambda folder: time_test(nurl, folder, 10 * USUAL_TESTS),
    }
    for name in wanted:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["NURL_CACHE_DIR"] = f"{scratch}/.cache"
            jobs[name](Path(scratch))


if __name__ == "__main__":
    main()
