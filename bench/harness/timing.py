"""Runs commands in the current folder, and says what they cost."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

Command = Sequence[str | Path]


class CannotMeasure(Exception):
    """A tool or an input is missing, or a command failed."""


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float


def run(
    *commands: Command,
    stdin: str | Path = os.devnull,
    allowed: Container[int] = (0,),
    **variables: str | Path,
) -> Cost:
    """Runs the commands side by side, without a shell. What they print goes into a file."""
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    with open(stdin, "rb") as source, tempfile.TemporaryFile() as sink:
        start, cpu_seconds = time.perf_counter(), 0.0
        children = [
            subprocess.Popen(command, env=environment, stdin=source, stdout=sink, stderr=sink)
            for command in commands
        ]
        for child in children:
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
            cpu_seconds += usage.ru_utime + usage.ru_stime
        cost = Cost(time.perf_counter() - start, cpu_seconds)
        for child in children:
            if child.returncode not in allowed:
                sink.seek(max(0, sink.tell() - 1000))
                ending = sink.read().decode(errors="replace")
                raise CannotMeasure(f"{child.args!r} exited with {child.returncode}:\n{ending}")
    return cost


def seconds(*commands: Command) -> float:
    return run(*commands).seconds


def cpu_seconds(command: Command) -> float:
    return run(command).cpu_seconds


def run_for_peak(
    command: Command, stdin: str | Path = os.devnull, allowed: Container[int] = (0,)
) -> tuple[float, int]:
    """Seconds, and the peak bytes of the largest process. Our own child's peak would start at ours."""
    with tempfile.NamedTemporaryFile() as peak:
        cost = run(["time", "-qf", "%M", "-o", peak.name, *command], stdin=stdin, allowed=allowed)
        return cost.seconds, int(peak.read()) * 1024


def peak_so_far(pid: int) -> int:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024


def output(command: Command, text: str = "") -> str:
    done = subprocess.run(command, input=text.encode(), capture_output=True, check=False)
    if done.returncode:
        raise CannotMeasure(f"{command} failed:\n{done.stderr.decode(errors='replace')}")
    return done.stdout.decode(errors="replace")


def medians(rounds: int, *sides: Callable[[], float]) -> list[float]:
    """The sides take turns, so that a busy spell slows them alike."""
    turns = [[side() for side in sides] for _ in range(rounds)]
    return [median(times) for times in zip(*turns, strict=True)]


def under(tool: str, program: Command) -> Command:
    """`nurl-wb TOOL` on a program with its arguments."""
    return ["nurl-wb", *tool.split(), program[0], "--", *program[1:]]
