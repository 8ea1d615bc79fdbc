"""A page in Chromium. It needs the playwright package, and chromium on PATH."""

import json
import shutil
import time
from pathlib import Path

from playwright.sync_api import Browser, Page, Playwright, sync_playwright

from harness.timing import CannotMeasure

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
            raise CannotMeasure(f"line {drawn} is drawn where line {expected} belongs")
    page.locator(".source-scroll").hover()
    for _ in range(WHEEL_TURNS):
        page.mouse.wheel(0, -600)
    for key in "nnnnnppppp":
        page.keyboard.press(key)


def longest_task(browser: Browser) -> float:
    """Stops tracing. Returns the seconds of the longest task on a page's main thread."""
    events = json.loads(browser.stop_tracing())["traceEvents"]
    main_threads = {
        (event["pid"], event["tid"])
        for event in events
        if event.get("args", {}).get("name") == "CrRendererMain"
    }
    tasks = [event for event in events if (event["pid"], event["tid"]) in main_threads]
    return float(max(task.get("dur", 0) for task in tasks)) / 1e6


def launch(playwright: Playwright) -> tuple[Browser, Page]:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    return browser, browser.new_page(viewport={"width": 1400, "height": 1000})


def refuse_errors(page: Page) -> None:
    if errors := page.page_errors():
        raise CannotMeasure(f"{page.url}: {errors[0].message}")


def longest_tasks(path: Path, name: str) -> tuple[float, float]:
    """While the coverage page loads, and while its file `name` is scrolled."""
    with sync_playwright() as playwright:
        browser, page = launch(playwright)
        browser.start_tracing(page=page, categories=["toplevel"])
        page.goto(path.absolute().as_uri())
        loading = longest_task(browser)
        browser.start_tracing(page=page, categories=["toplevel"])
        scroll(page, name)
        refuse_errors(page)
        return loading, longest_task(browser)


def load_time(path: Path, rounds: int) -> float:
    """The least seconds until the page has loaded and been drawn."""
    with sync_playwright() as playwright:
        _, page = launch(playwright)
        taken = []
        for _ in range(rounds + 1):
            page.goto("about:blank")
            start = time.perf_counter()
            page.goto(path.absolute().as_uri())
            page.evaluate("new Promise(requestAnimationFrame)")
            taken.append(time.perf_counter() - start)
        refuse_errors(page)
        return min(taken)
