// The annotated source. A link is #cov:PATH or #cov:PATH:LINE.
addEventListener("DOMContentLoaded", () => {
  const viewer = document.getElementById("cov-viewer");
  if (!viewer) return;
  const ROW_PIXELS = 20;
  const BLOCK_LINES = Number(viewer.dataset.blockLines);
  // A file of up to this many blocks is drawn whole, so that the browser's own search sees it all.
  const WHOLE_BLOCKS = 20;
  const MAX_LISTED_FUNCTIONS = 300;

  const title = viewer.querySelector("code");
  const functions = viewer.querySelector("select");
  const details = viewer.querySelector("output");
  const [scroller, sheet] = [".cov-scroll", ".code"].map((selector) => /** @type {HTMLElement} */ (viewer.querySelector(selector)));
  /** @type {string[]} */
  const tests = JSON.parse(viewer.querySelector("script").textContent);
  const stores = document.querySelectorAll(".cov-source");
  const tableRows = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".cov-files tbody tr")]);
  const leastCovered = Number(tableRows[0].dataset.index);
  tableRows.sort((a, b) => Number(a.dataset.index) - Number(b.dataset.index));
  const links = tableRows.map((row) => row.querySelector("a").getAttribute("href"));
  const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
  const grouped = new Intl.NumberFormat("en");
  /** @type {Map<number, HTMLElement>} */
  const drawn = new Map();
  /** @type {{path: string, lines: number, note?: string, uncalled: [number, string][], index: number, link: string, blocks: Element[], rows: string[][]}} */
  let file = null;
  let chosen = 0;

  /** @param {number} block */
  function rowsOf(block) {
    file.rows[block] ??= file.blocks[block].textContent.split("\n");
    return file.rows[block];
  }

  /** @param {number} line */
  function rowAt(line) {
    return rowsOf(Math.floor((line - 1) / BLOCK_LINES))[(line - 1) % BLOCK_LINES];
  }

  /** @param {string} row */
  function parse(row) {
    const bar = row.indexOf("|");
    const [state, count, branches = "", reach = "", conditions] = row.slice(0, bar).split(";");
    const words = (/** @type {string} */ list) => list.split(" ").filter(Boolean);
    return { state, count, branches: words(branches), reach: words(reach), conditions, html: row.slice(bar + 1) };
  }

  /** @param {number} block */
  function drawBlock(block) {
    const element = document.createElement("div");
    element.className = "cov-block";
    element.style.top = `${block * BLOCK_LINES * ROW_PIXELS}px`;
    element.innerHTML = rowsOf(block).map((row, offset) => {
      const line = block * BLOCK_LINES + offset + 1;
      const { state, count = "", branches, html } = parse(row);
      const taken = branches.filter((branch) => parseInt(branch, 10) > 0).length;
      return `<div class="${state}${line === chosen ? " chosen" : ""}" data-line="${line}">` +
        `<a href="${file.link}:${line}" tabindex="-1">${line}</a><span>${count.length > 6 ? compact.format(BigInt(count)) : count}</span>` +
        `<span>${branches.length ? `${taken}/${branches.length}` : " "}</span><code>${html}</code></div>`;
    }).join("");
    const next = Math.min(...[...drawn.keys()].filter((other) => other > block));
    sheet.insertBefore(element, drawn.get(next) ?? null);
    drawn.set(block, element);
  }

  // Draws what is in view at once, and the rest of a short file one block to a frame.
  function draw() {
    const blockAt = (/** @type {number} */ pixels) => Math.floor(pixels / ROW_PIXELS / BLOCK_LINES);
    const first = blockAt(Math.max(0, scroller.scrollTop - 400));
    const last = Math.min(file.blocks.length - 1, blockAt(scroller.scrollTop + scroller.clientHeight + 400));
    for (let block = first; block <= last; block++) if (!drawn.has(block)) drawBlock(block);
    if (file.blocks.length <= WHOLE_BLOCKS) {
      const missing = file.blocks.findIndex((_, block) => !drawn.has(block));
      if (missing < 0) return;
      requestAnimationFrame(draw);
      drawBlock(missing);
      return;
    }
    for (const [block, element] of drawn) {
      if (block >= first - 1 && block <= last + 1) continue;
      element.remove();
      drawn.delete(block);
    }
  }

  /** @param {number} index */
  function open(index) {
    if (file?.index === index) return;
    const [facts, ...blocks] = stores[index].children;
    file = { ...JSON.parse(facts.textContent), index, link: links[index], blocks, rows: [] };
    for (const [other, row] of tableRows.entries()) row.classList.toggle("shown", other === index);
    title.textContent = file.path;
    functions.hidden = !file.uncalled.length;
    functions.replaceChildren(
      new Option(`Never called: ${grouped.format(file.uncalled.length)}`, ""),
      ...file.uncalled.slice(0, MAX_LISTED_FUNCTIONS).map(([line, name]) => new Option(name, String(line))),
    );
    drawn.clear();
    sheet.replaceChildren();
    sheet.style.height = `${file.lines * ROW_PIXELS}px`;
    viewer.hidden = false;
    scroller.scrollTo(0, 0);
    choose(0);
  }

  /** @param {number} line */
  function describe(line) {
    const { state, count, branches, reach, conditions } = parse(rowAt(line));
    if (!state) return `Line ${line} holds no code.`;
    if (state === "n") return `Line ${line} never ran.`;
    const ways = branches.map((branch) => grouped.format(BigInt(branch.replace("t", ""))) + (branch.endsWith("t") ? " (throw)" : ""));
    return [
      `Line ${line} ran ${count === "1" ? "once" : `${grouped.format(BigInt(count))} times`}.`,
      ways.length && `Its branches: ${ways.join(" · ")}.`,
      conditions && `Conditions: ${conditions}.`,
      reach.length && `Reached by ${reach.map((test) => tests[Number(test)]).join(", ")}.`,
    ].filter(Boolean).join(" ");
  }

  /** @param {number} line */
  function choose(line) {
    chosen = line >= 1 && line <= file.lines ? line : 0;
    const hint = `Click a line for its branches${tests.length ? " and the tests that reach it" : ""}.`;
    details.textContent = chosen ? describe(chosen) : file.note || hint;
    const offset = (chosen - 1) * ROW_PIXELS - scroller.scrollTop;
    if (chosen && (offset < 0 || offset > scroller.clientHeight - ROW_PIXELS)) {
      scroller.scrollTop += offset - scroller.clientHeight / 3;
    }
    draw();
    sheet.querySelector(".chosen")?.classList.remove("chosen");
    sheet.querySelector(`[data-line="${chosen}"]`)?.classList.add("chosen");
  }

  /** @param {number} line */
  function go(line) {
    choose(line);
    history.replaceState(null, "", `${file.link}:${line}`);
  }

  // A gap starts at a partly tested line, or at one that never ran after one that did.
  /** @param {number} line */
  function startsGap(line) {
    const state = rowAt(line)[0];
    if (state !== "n") return state === "p";
    do line--; while (line >= 1 && rowAt(line)[0] === "|");
    return line < 1 || rowAt(line)[0] !== "n";
  }

  /** @param {number} step */
  function nextGap(step) {
    for (let tried = 0, line = chosen || (step > 0 ? 0 : 1); tried < file.lines; tried++) {
      line = ((line - 1 + step + file.lines) % file.lines) + 1;
      if (startsGap(line)) return line;
    }
    return 0;
  }

  function follow() {
    const [, link, line] = location.hash.match(/^(#cov:[^:]*)(?::(\d+))?$/) ?? [];
    if (!links.includes(link)) return false;
    open(links.indexOf(link));
    choose(Number(line ?? nextGap(1)));
    viewer.scrollIntoView({ block: "nearest" });
    scroller.focus({ preventScroll: true });
    return true;
  }

  const jump = (/** @type {number} */ step) => go(nextGap(step) || chosen);
  for (const button of viewer.querySelectorAll("button")) button.onclick = () => jump(Number(button.dataset.step));
  scroller.onkeydown = ({ key, ctrlKey, metaKey }) => {
    if (!ctrlKey && !metaKey && (key === "n" || key === "p")) jump(key === "n" ? 1 : -1);
  };
  scroller.onscroll = draw;
  functions.onchange = () => functions.value && go(Number(functions.value));
  sheet.onclick = ({ target }) => {
    const line = /** @type {Element} */ (target).closest("[data-line]")?.getAttribute("data-line");
    if (line) go(Number(line));
  };
  addEventListener("resize", draw);
  addEventListener("hashchange", follow);
  if (!follow()) {
    open(leastCovered);
    choose(nextGap(1));
  }
});
