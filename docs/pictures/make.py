#!/usr/bin/env python3
"""Makes the README's pictures of the terminal interface and the report, from the bundled example.

    make.py NURL_WB [--out DIR]

It needs the playwright package, and chromium, tmux, aha and pngquant on PATH.
"""

import argparse
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

HERE = Path(__file__).resolve().parent
TARGET = ["main.nu", "--", "access.jsonl", "--leak"]
PATIENCE_SECONDS = 300
COLUMNS, ROWS = 118, 27
PAGE_WIDTH, PAGE_HEIGHT = 1100, 660

# A picture's name, the keys that lead to it, and a text that shows that it has been drawn.
SCREENS = [("tui", "3", "__libc_start_main")]
# A picture's name, its theme, and the lead of the overview to follow, if any.
VIEWS = [("report", "light", ""), ("report-source", "dark", "Hot spot")]

TERMINAL_STYLE = """
body { margin: 0; }
pre { display: inline-block; margin: 0; padding: 12px; font: 15px/18px "DejaVu Sans Mono", monospace;
      color: #dfe5ec; background: #0e1116; }
.bold { font-weight: 700; }
.underline { text-decoration: underline; }
.inverted { color: #0e1116; }
.bg-inverted { background: #dfe5ec; }
"""
ANSI_COLORS = {
    "dimgray": "#939eab",
    "red": "#ff8182",
    "green": "#56c982",
    "yellow": "#e3b341",
    "blue": "#6cacff",
    "purple": "#d2a8ff",
    "cyan": "#56c8d8",
    "white": "#dfe5ec",
}


class Terminal:
    """A command in a tmux server of its own."""

    def __init__(self, command: list[str], folder: Path) -> None:
        self.socket = str(folder.parent / "tmux")
        size = ["-x", str(COLUMNS), "-y", str(ROWS)]
        self.tmux("new-session", "-d", *size, "-c", str(folder), "env", "-u", "NO_COLOR", *command)

    def tmux(self, *arguments: str) -> str:
        tmux = ["tmux", "-u", "-f", "/dev/null", "-S", self.socket]
        return subprocess.check_output([*tmux, *arguments], text=True)

    def wait_for(self, text: str) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while text not in (screen := self.tmux("capture-pane", "-p")):
            if time.monotonic() > deadline:
                raise SystemExit(f"never saw {text!r} in:\n{screen}")
            time.sleep(0.1)

    def press(self, keys: str, then: str) -> None:
        self.tmux("send-keys", *keys.split())
        self.wait_for(then)

    def html(self) -> str:
        screen = self.tmux("capture-pane", "-p", "-e", "-N")
        aha = ["aha", "--no-header", "--stylesheet"]
        colors = "".join(
            f".{name} {{ color: {color}; }} .bg-{name} {{ background: {color}; }}"
            for name, color in ANSI_COLORS.items()
        )
        text = subprocess.check_output(aha, input=screen.rstrip("\n"), text=True)
        return f"<style>{TERMINAL_STYLE}{colors}</style><pre>{text}</pre>"


def save(png: bytes, path: Path) -> None:
    small = subprocess.check_output(["pngquant", "--nofs", "--strip", "128", "-"], input=png)
    path.write_bytes(small)
    print(f"{path}: {len(small) // 1024} KiB")


def photograph_tui(browser: Browser, nurl_wb: str, example: Path, out: Path) -> None:
    terminal = Terminal([nurl_wb, "tui", *TARGET], example)
    try:
        terminal.wait_for("Overview")
        terminal.press("r", then="Measured in")
        page = browser.new_page(viewport={"width": 1600, "height": 900})
        for name, keys, drawn in SCREENS:
            terminal.press(keys, then=drawn)
            page.set_content(terminal.html())
            save(page.locator("pre").screenshot(), out / f"{name}.png")
    finally:
        terminal.tmux("kill-server")


def photograph_report(browser: Browser, nurl_wb: str, example: Path, out: Path) -> None:
    done = subprocess.run([nurl_wb, "report", *TARGET], cwd=example, capture_output=True, text=True)
    # Status 1 is the example's leak.
    if done.returncode != 1:
        raise SystemExit(done.stdout + done.stderr)
    for name, theme, lead in VIEWS:
        page = browser.new_page(
            viewport={"width": PAGE_WIDTH, "height": PAGE_HEIGHT},
            color_scheme="dark" if theme == "dark" else "light",
        )
        page.goto((example / "nurl-wb-report/index.html").as_uri())
        if lead:
            page.locator(".leads a", has_text=lead).first.click()
            page.locator(".flame.live").first.wait_for()
            page.mouse.move(0, 0)
        # The time of day would change the picture at every run.
        page.locator(".masthead .note").evaluate("note => note.replaceChildren()")
        save(page.screenshot(), out / f"{name}.png")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("nurl_wb", type=lambda text: str(Path(text).resolve()))
    parser.add_argument("--out", type=Path, default=HERE)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        example = Path(folder, "logstat")
        shutil.copytree(HERE.parent / "examples/logstat", example)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        photograph_tui(browser, arguments.nurl_wb, example, arguments.out)
        photograph_report(browser, arguments.nurl_wb, example, arguments.out)


if __name__ == "__main__":
    main()
