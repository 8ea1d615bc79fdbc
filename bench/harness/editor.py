"""A client of a language server."""

import json
import statistics
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness.timing import Command, peak_so_far

ROUNDS = 5
EDITS = 5


class Editor:
    """As much of an editor as it takes to time a server."""

    def __init__(self, command: Command, path: Path, text: str) -> None:
        path.write_text(text)
        pipe, start = subprocess.PIPE, time.perf_counter()
        self.server = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        self.uri, self.version = path.as_uri(), 1
        # Long enough for the server to finish with the edit before.
        self.pause = text.count("\n") / 100_000
        self.ask("initialize", {"rootUri": path.parent.as_uri(), "capabilities": {}})
        self.send({"method": "initialized", "params": {}})
        document = {"uri": self.uri, "languageId": path.suffix[1:], "version": 1, "text": text}
        self.send({"method": "textDocument/didOpen", "params": {"textDocument": document}})
        assert self.diagnostics() == [], "the program should be right to begin with"
        self.opening = time.perf_counter() - start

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
        """The seconds until the edit's diagnostics, and their count."""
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
        return time.perf_counter() - start, count

    def edit_time(self, lines: list[str], marker: str, broken: str) -> float:
        """The mean of the median seconds to see a fault made and to see it mended, all over the file."""
        places = [number for number, line in enumerate(lines) if line == marker]
        making: list[float] = []
        mending: list[float] = []
        for place in places[:: max(1, len(places) // EDITS)][:EDITS]:
            for text, times in ((broken, making), (marker, mending)):
                elapsed, count = self.replace_line(place, text)
                assert (count > 0) == (text == broken)
                times.append(elapsed)
        return (statistics.median(making) + statistics.median(mending)) / 2

    def answer_time(self, method: str, line: int, character: int) -> float:
        position = {"line": line, "character": character}
        params = {"textDocument": {"uri": self.uri}, "position": position, "context": None}
        if method == "references":
            params["context"] = {"includeDeclaration": True}
        times = []
        for _ in range(ROUNDS):
            start = time.perf_counter()
            assert self.ask(f"textDocument/{method}", params)
            times.append(time.perf_counter() - start)
        return statistics.median(times)

    def close(self) -> int:
        """Returns the server's peak bytes."""
        peak = peak_so_far(self.server.pid)
        self.server.kill()
        self.server.wait()
        return peak


def nurl_answer_times(text: str) -> tuple[dict[str, float], int]:
    """The seconds of `nurl lsp` for each job on a generated program, and its peak bytes."""
    lines, marker = text.splitlines(), "        = k + k 1"
    editor = Editor(["nurl", "lsp"], Path("long.nu").absolute(), text)
    taken = {"open": editor.opening}
    taken["an edited function"] = editor.edit_time(lines, marker, "        = k + k missing")
    taken["the whole program"] = statistics.median(
        editor.replace_line(0, lines[0] + " " * n)[0] for n in range(1, ROUNDS + 1)
    )
    time.sleep(editor.pause)
    call = next(n for n, line in enumerate(lines) if line.startswith("    ( string_push_int"))
    for method in ("hover", "definition", "completion", "references"):
        taken[method] = editor.answer_time(method, call, 8)
    return taken, editor.close()
