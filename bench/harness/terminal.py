"""A program on a pseudo-terminal. A time runs from the start, or the key, to a frame's last byte."""

import fcntl
import os
import pty
import select
import signal
import struct
import termios
import time
from pathlib import Path
from statistics import median

from harness.timing import CannotMeasure, Command, peak_so_far

COLUMNS, ROWS = 160, 50
QUIET_SECONDS = 0.15
# ratatui ends every frame by hiding or showing the cursor.
FRAME_ENDS = (b"\x1b[?25l", b"\x1b[?25h")


class Terminal:
    def __init__(self, command: Command) -> None:
        self.since = time.perf_counter()
        self.pid, self.fd = pty.fork()
        if self.pid == 0:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("HHHH", ROWS, COLUMNS, 0, 0))
            os.execvpe(command[0], tuple(command), {**os.environ, "TERM": "xterm-256color"})

    def frames(self, until: bytes = b"", quiet: float = QUIET_SECONDS) -> tuple[float, float]:
        """Seconds to the first frame, and to the one with `until` or else the last."""
        seen = b""
        ends: list[float] = []
        while select.select([self.fd], [], [], quiet if ends and not until else 60)[0]:
            chunk = os.read(self.fd, 1 << 16)
            seen += chunk
            if any(end in chunk for end in FRAME_ENDS):
                ends.append(time.perf_counter() - self.since)
                if until and any(end in seen.partition(until)[2] for end in FRAME_ENDS):
                    break
        if not ends or until not in seen:
            raise CannotMeasure(f"no frame with {until!r} in {seen[-400:]!r}")
        return ends[0], ends[-1]

    def settle(self) -> None:
        while select.select([self.fd], [], [], QUIET_SECONDS)[0]:
            os.read(self.fd, 1 << 16)

    def press(self, key: str) -> tuple[float, float]:
        self.since = time.perf_counter()
        os.write(self.fd, key.encode())
        return self.frames()

    def idle_nanoseconds(self, seconds: float) -> int:
        def used() -> int:
            threads = Path(f"/proc/{self.pid}/task").glob("*/schedstat")
            return sum(int(thread.read_text().split()[0]) for thread in threads)

        before = used()
        time.sleep(seconds)
        return used() - before

    def close(self) -> int:
        """Returns the peak bytes."""
        peak = peak_so_far(self.pid)
        os.kill(self.pid, signal.SIGKILL)
        os.waitpid(self.pid, 0)
        os.close(self.fd)
        return peak


def start_up(command: Command, mark: bytes, rounds: int) -> list[float]:
    """The medians of the seconds to the first frame, to the one with `mark`, and of the peak bytes."""
    starts = []
    for _ in range(rounds):
        terminal = Terminal(command)
        starts.append((*terminal.frames(mark), terminal.close()))
    return [median(column) for column in zip(*starts, strict=True)]
