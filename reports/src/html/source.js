// The source viewer: coverage counts, the shown profile's cost for each line, and remarks such as findings.
const ROW_PIXELS = 20;
// A file of up to this many blocks is drawn whole, so that the browser's own search sees it all.
const WHOLE_BLOCKS = 20;
const MAX_LISTED_FUNCTIONS = 300;

const viewer = document.getElementById("source");
const BLOCK_LINES = Number(viewer.dataset.blockLines);
const title = viewer.querySelector("code");
const functions = viewer.querySelector("select");
const details = viewer.querySelector("output");
const [scroller, sheet, closer] = [".source-scroll", ".code", ".close"].map((selector) => /** @type {HTMLElement} */ (viewer.querySelector(selector)));
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const grouped = new Intl.NumberFormat("en");

/** @param {Element | null} script */
const data = (script) => JSON.parse(script?.textContent ?? "null");
/** @type {string[]} */
const tests = data(document.getElementById("tests")) ?? [];
/** @type {Map<string, Record<number, {kind: string, text: string}[]>>} */
const remarks = new Map(Object.entries(data(document.getElementById("remarks"))));

/** @typedef {{path: string, key: string, counted: boolean, note: string, uncalled: [number, string][], blocks: HTMLElement[], rows: string[][]}} SourceFile */
/** @type {Map<string, SourceFile>} */
const files = new Map();
for (const store of document.querySelectorAll(".source-store")) {
  const [facts, ...blocks] = store.children;
  const stored = { ...data(facts), blocks, rows: [] };
  for (const name of [stored.path, stored.key]) if (!files.has(name) || stored.counted) files.set(name, stored);
}

/** @type {SourceFile} */
let file = null;
/** @type {Element} */
let view = null;
/** @type {{of: string, lines?: Record<number, [string, string]>}} */
let costs = null;
/** The blocks on the sheet, by their position in the file's. @type {Map<number, HTMLElement>} */
const drawn = new Map();
// A position counts the stored rows from 0; a large file is stored only around its linked lines.
let chosen = -1;

/** @param {number} block */
function rowsOf(block) {
  file.rows[block] ??= file.blocks[block].textContent.split("\n");
  return file.rows[block];
}

const rowCount = () => (file.blocks.length ? (file.blocks.length - 1) * BLOCK_LINES + rowsOf(file.blocks.length - 1).length : 0);
const rowAt = (/** @type {number} */ position) => rowsOf(Math.floor(position / BLOCK_LINES))[position % BLOCK_LINES];
const lineAt = (/** @type {number} */ position) => Number(file.blocks[Math.floor(position / BLOCK_LINES)].dataset.first) + (position % BLOCK_LINES);
const address = (/** @type {number} */ line) => `#${view.id}:${encodeURIComponent(file.path).replaceAll("%2F", "/")}:${line}`;
const remarksOn = (/** @type {number} */ line) => remarks.get(file.key)?.[line] ?? [];

/** @param {number} line */
function positionOf(line) {
  const offset = (line - 1) % BLOCK_LINES;
  const block = file.blocks.findIndex(({ dataset }) => Number(dataset.first) === line - offset);
  return block < 0 || block * BLOCK_LINES + offset >= rowCount() ? -1 : block * BLOCK_LINES + offset;
}

/** @param {string} row */
function parse(row) {
  const bar = row.indexOf("|");
  const [state, count = "", branches = "", reach = "", conditions] = row.slice(0, bar).split(";");
  const words = (/** @type {string} */ list) => list.split(" ").filter(Boolean);
  return { state: state.toLowerCase(), count, branches: words(branches), reach: words(reach), conditions, html: row.slice(bar + 1) };
}

/** @param {number} position */
function rowHtml(position) {
  const line = lineAt(position);
  const { state, count, branches, html } = parse(rowAt(position));
  const taken = branches.filter((branch) => parseInt(branch, 10) > 0).length;
  const share = costs?.lines?.[line]?.[0];
  const skipped = position % BLOCK_LINES === 0 && line !== (position ? lineAt(position - 1) : 0) + 1;
  return [
    `<div class="${state}${position === chosen ? " chosen" : ""}${skipped ? " skipped" : ""}" data-position="${position}" data-line="${line}">`,
    `<a href="${address(line)}" tabindex="-1">${line}</a>`,
    costs?.lines ? `<span class="cost" style="--heat:${Math.sqrt((parseFloat(share) || 0) / 100)}">${share ?? " "}</span>` : "",
    file.counted ? `<span class="count">${count.length > 6 ? compact.format(BigInt(count)) : count}</span>` : "",
    file.counted ? `<span class="branches">${branches.length ? `${taken}/${branches.length}` : " "}</span>` : "",
    `<code>${html}</code></div>`,
  ].join("");
}

/** @param {number} block */
function drawBlock(block) {
  const element = document.createElement("div");
  element.className = "source-block";
  element.style.top = `${block * BLOCK_LINES * ROW_PIXELS}px`;
  element.innerHTML = rowsOf(block).map((_, offset) => rowHtml(block * BLOCK_LINES + offset)).join("");
  for (const [offset, row] of [...element.children].entries()) {
    for (const { kind, text } of remarksOn(lineAt(block * BLOCK_LINES + offset))) {
      Object.assign(row.appendChild(document.createElement("mark")), { className: kind, textContent: text });
    }
  }
  const next = Math.min(...[...drawn.keys()].filter((other) => other > block));
  sheet.insertBefore(element, drawn.get(next) ?? null);
  drawn.set(block, element);
}

// Draws what is in view at once, and the rest of a short file one block to a frame.
function draw() {
  if (viewer.hidden) return;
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

/** @param {number} position */
function describe(position) {
  const line = lineAt(position);
  const { state, count, branches, reach, conditions } = parse(rowAt(position));
  const ways = branches.map((branch) => grouped.format(BigInt(branch.replace("t", ""))) + (branch.endsWith("t") ? " (throw)" : ""));
  const cost = costs?.lines?.[line];
  const ran = state === "n" ? "never ran" : `ran ${count === "1" ? "once" : `${grouped.format(BigInt(count))} times`}`;
  return [
    state ? `Line ${line} ${ran}.` : `Line ${line}.`,
    state !== "n" && ways.length && `Its branches: ${ways.join(" · ")}.`,
    conditions && `Conditions: ${conditions}.`,
    reach.length && `Reached by ${reach.map((test) => tests[Number(test)]).join(", ")}.`,
    cost && `${cost[0]} of the ${costs.of} (${cost[1]}), with what it calls.`,
    ...remarksOn(line).map(({ text }) => `${text}.`),
  ].filter(Boolean).join(" ");
}

/** @param {number} position */
function choose(position) {
  chosen = position;
  details.textContent = [file.note, chosen < 0 ? "" : describe(chosen)].join(" ").trim() || "Click a line for its figures.";
  const offset = chosen * ROW_PIXELS - scroller.scrollTop;
  if (chosen >= 0 && (offset < 0 || offset > scroller.clientHeight - ROW_PIXELS)) {
    scroller.scrollTop += offset - scroller.clientHeight / 3;
  }
  draw();
  sheet.querySelector(".chosen")?.classList.remove("chosen");
  sheet.querySelector(`[data-position="${chosen}"]`)?.classList.add("chosen");
}

/** @param {number} position */
function go(position) {
  if (position < 0) return;
  choose(position);
  history.replaceState(null, "", address(lineAt(position)));
}

/**
 * A row's state is a capital where a gap starts.
 * @param {number} step
 */
function nextGap(step) {
  const rows = rowCount();
  for (let tried = 0, position = chosen < 0 && step < 0 ? 0 : chosen; tried < rows; tried++) {
    position = (position + step + rows) % rows;
    if ("NP".includes(rowAt(position)[0])) return position;
  }
  return -1;
}

// The costs are those of the profile on show. The overview's are the instructions.
function redraw() {
  const shown = [...view.querySelectorAll("[data-costs]")].find((script) => script.parentElement.checkVisibility());
  const profile = data(shown ?? (view.id === "overview" ? document.querySelector("[data-costs=instructions]") : null));
  costs = profile && { of: profile.of, lines: Object.hasOwn(profile.files, file.key) ? profile.files[file.key] : undefined };
  drawn.clear();
  sheet.replaceChildren();
}

/** @param {SourceFile} wanted */
function open(wanted) {
  const other = wanted !== file;
  file = wanted;
  title.textContent = file.path;
  viewer.hidden = false;
  viewer.classList.toggle("counted", file.counted);
  functions.hidden = !file.uncalled.length;
  functions.replaceChildren(
    new Option(`Never called: ${grouped.format(file.uncalled.length)}`, ""),
    ...file.uncalled.slice(0, MAX_LISTED_FUNCTIONS).map(([line, name]) => new Option(name, String(line))),
  );
  sheet.style.height = `${rowCount() * ROW_PIXELS}px`;
  if (other) scroller.scrollTo(0, 0);
  chosen = -1;
  redraw();
  for (const row of /** @type {NodeListOf<HTMLElement>} */ (view.querySelectorAll("tr[data-path]"))) {
    row.classList.toggle("shown", row.dataset.path === file.path);
  }
}

/** @param {string} encoded */
function named(encoded) {
  try {
    return files.get(decodeURIComponent(encoded));
  } catch {
    return undefined;
  }
}

addEventListener("address", (event) => {
  const { path, line, view: shown } = /** @type {CustomEvent} */ (event).detail;
  view = shown;
  // A view of files opens on its first.
  const wanted = path ? named(path) : files.get(view.querySelector("tr[data-path]")?.getAttribute("data-path"));
  viewer.hidden = !wanted;
  if (!wanted) return;
  open(wanted);
  choose(line ? positionOf(Number(line)) : nextGap(1));
});
addEventListener("tabchange", () => {
  if (viewer.hidden) return;
  redraw();
  choose(chosen);
});

closer.onclick = () => {
  viewer.hidden = true;
  history.replaceState(null, "", `#${view.id}`);
};
for (const button of /** @type {NodeListOf<HTMLElement>} */ (viewer.querySelectorAll("[data-step]"))) {
  button.onclick = () => go(nextGap(Number(button.dataset.step)));
}
addEventListener("keydown", ({ key, ctrlKey, metaKey, target }) => {
  if (viewer.hidden || ctrlKey || metaKey || /** @type {Element} */ (target).matches("input[type=search], select")) return;
  if (key === "n" || key === "p") go(nextGap(key === "n" ? 1 : -1));
  if (key === "Escape" && !document.querySelector(":popover-open")) closer.click();
});
functions.onchange = () => functions.value && go(positionOf(Number(functions.value)));
sheet.addEventListener("click", ({ target }) => {
  const row = /** @type {Element} */ (target).closest("[data-position]");
  if (row) go(Number(row.getAttribute("data-position")));
});
scroller.onscroll = draw;
new ResizeObserver(draw).observe(scroller);
