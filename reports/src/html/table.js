// Tables that sort by any column and follow a search. In a tree, rows open and sort among their siblings.
const collator = new Intl.Collator("en", { numeric: true });

/** @typedef {{row: HTMLTableRowElement, children: Row[], open: boolean, matches?: boolean, holdsMatch?: boolean}} Row */

/**
 * @param {HTMLTableElement} table
 * @returns {Row}
 */
function read(table) {
  /** @type {Row[]} */
  const path = [{ row: null, children: [], open: true }];
  for (const row of table.tBodies[0]?.rows ?? []) {
    const node = { row, children: /** @type {Row[]} */ ([]), open: "open" in row.dataset };
    path.length = Number(row.style.getPropertyValue("--depth")) + 1;
    path.at(-1).children.push(node);
    path.push(node);
  }
  return path[0];
}

/**
 * @param {Row} node
 * @param {string} wanted
 * @returns {boolean}
 */
function search(node, wanted) {
  node.matches = wanted === "" || Boolean(node.row?.cells[0].textContent.toLowerCase().includes(wanted));
  node.holdsMatch = node.children.map((child) => search(child, wanted)).includes(true);
  return wanted !== "" && (node.matches || node.holdsMatch);
}

/**
 * A search shows its matches and the rows that lead to them. A match still opens on all that it holds.
 * @param {Row} node
 * @param {boolean} shown
 * @param {boolean} inMatch
 */
function show(node, shown, inMatch) {
  if (node.row) {
    node.row.hidden = !shown;
    if (node.children.length) node.row.querySelector(".opener").ariaExpanded = String(node.open);
  }
  const unfiltered = inMatch || node.matches;
  for (const child of node.children) {
    show(child, shown && node.open && (unfiltered || child.matches || child.holdsMatch), unfiltered);
  }
}

/**
 * @param {Row} node
 * @returns {Row[]}
 */
function below(node) {
  return node.children.flatMap((child) => [child, ...below(child)]);
}

/**
 * @param {Row} root
 * @param {HTMLTableCellElement} heading
 */
function sort(root, heading) {
  const numeric = heading.classList.contains("num");
  const descending = heading.ariaSort ? heading.ariaSort === "ascending" : numeric;
  for (const other of heading.parentElement.children) other.ariaSort = null;
  heading.ariaSort = descending ? "descending" : "ascending";

  /** @param {Row} node */
  const key = ({ row }) => row.cells[heading.cellIndex]?.dataset.value ?? row.cells[heading.cellIndex]?.textContent ?? "";
  /** @type {(a: Row, b: Row) => number} */
  const compare = numeric ? (a, b) => Number(key(a)) - Number(key(b)) : (a, b) => collator.compare(key(a), key(b));
  for (const { children } of [root, ...below(root)]) children.sort((a, b) => (descending ? compare(b, a) : compare(a, b)));
  const body = heading.closest("table").tBodies[0];
  for (const { row } of below(root)) body.append(row);
}

for (const table of /** @type {NodeListOf<HTMLTableElement>} */ (document.querySelectorAll("table.sortable"))) {
  const root = read(table);
  const nodes = below(root);
  for (const heading of table.tHead.rows[0].cells) {
    heading.tabIndex = 0;
    heading.onclick = () => sort(root, heading);
    heading.onkeydown = (event) => event.key === "Enter" && sort(root, heading);
  }

  for (const node of nodes.filter(({ children }) => children.length)) {
    const opener = document.createElement("button");
    opener.className = "opener";
    opener.ariaLabel = "Open or close";
    node.row.cells[0].prepend(opener);
    node.row.onclick = ({ target }) => {
      if (/** @type {Element} */ (target).closest("a") || !getSelection().isCollapsed) return;
      node.open = !node.open;
      // A row with one child has nothing more to say until the path forks.
      for (let next = node; node.open && next.children.length === 1; next = next.children[0]) next.children[0].open = true;
      show(root, true, false);
    };
  }

  const box = table.closest(".searchable")?.querySelector("input[type=search]");
  const refresh = () => {
    const wanted = box instanceof HTMLInputElement ? box.value.toLowerCase() : "";
    search(root, wanted);
    for (const node of nodes) {
      node.open = wanted ? node.holdsMatch : "open" in node.row.dataset;
      node.row.classList.toggle("found", wanted !== "" && node.matches);
    }
    show(root, true, false);
  };
  box?.addEventListener("input", refresh);
  refresh();
}
