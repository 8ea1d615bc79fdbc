#!/usr/bin/env python3
"""Scrolls through one file of a coverage page in Chromium, and times the main thread's tasks.

    scroll.py PAGE.html FILE_NAME

It needs the playwright package, and chromium on PATH.
"""

import argparse
import json
import shutil
import sys
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

LIMIT_MS = 100
JUMPS = 100
WHEEL_TURNS = 100

# Returns the line that is drawn in the middle of the viewer, and the one that belongs there.
JUMP = """async (share) => {
  const view = document.querySelector(".source-scroll");
  view.scrollTop = share * (view.scrollHeight - view.clientHeight);
  for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
  const box = view.getBoundingClientRect();
  const row = document.elementFromPoint(box.x + 20, box.y + 205).closest("[data-line]");
  return [Number(row?.dataset.line), Math.floor((view.scrollTop + 205) / row?.offsetHeight) + 1];
}"""


def scroll(page: Page, name: str) -> None:
    page.locator(".files a", has_text=name).first.dispatch_event("click")
    for jump in range(JUMPS + 1):
        drawn, expected = page.evaluate(JUMP, jump * 37 % (JUMPS + 1) / JUMPS)
        if not abs(drawn - expected) <= 1:
            sys.exit(f"line {drawn} is drawn where line {expected} belongs")
    page.locator(".source-scroll").hover()
    for _ in range(WHEEL_TURNS):
        page.mouse.wheel(0, -600)
    for key in "nnnnnppppp":
        page.keyboard.press(key)


def longest_task_ms(browser: Browser) -> tuple[float, float]:
    """Stops tracing. Returns the longest task on a page's main thread: elapsed, and on the CPU."""
    events = json.loads(browser.stop_tracing())["traceEvents"]
    main_threads = {
        (event["pid"], event["tid"])
        for event in events
        if event.get("args", {}).get("name") == "CrRendererMain"
    }
    tasks = [event for event in events if (event["pid"], event["tid"]) in main_threads]
    elapsed, cpu = (max(task.get(key, 0) for task in tasks) for key in ("dur", "tdur"))
    return elapsed / 1000, cpu / 1000


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("page", type=lambda text: Path(text).resolve())
    parser.add_argument("name")
    arguments = parser.parse_args()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1400, "height": 1000})
        errors: list[str] = []
        page.on("pageerror", lambda error: errors.append(error.message))

        browser.start_tracing(page=page, categories=["toplevel"])
        page.goto(arguments.page.as_uri())
        loading = longest_task_ms(browser)
        browser.start_tracing(page=page, categories=["toplevel"])
        scroll(page, arguments.name)
        scrolling = longest_task_ms(browser)
    for title, (elapsed, cpu) in [("loading", loading), ("scrolling", scrolling)]:
        print(f"{title}: longest task {elapsed:.0f} ms ({cpu:.0f} ms on the CPU)")
    print(*errors, sep="\n", end="")
    return 1 if errors or not 0 < scrolling[0] <= LIMIT_MS else 0


if __name__ == "__main__":
    sys.exit(main())
