// The theme switch, sortable and foldable tables, and links into folded source.
(() => {
  const theme = document.getElementById("theme");
  let dark = matchMedia("(prefers-color-scheme: dark)").matches;
  theme.hidden = false;
  theme.onclick = () => {
    dark = !dark;
    document.documentElement.style.colorScheme = dark ? "dark" : "light";
  };

  const collator = new Intl.Collator("en", { numeric: true });

  /** @param {HTMLTableCellElement} heading */
  function sortBy(heading) {
    const numeric = heading.classList.contains("num");
    const order = heading.getAttribute("aria-sort");
    const descending = order ? order === "ascending" : numeric;
    for (const other of heading.parentElement.children) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");

    const body = heading.closest("table").tBodies[0];
    const keyed = [...body.rows].map((row) => {
      const cell = row.cells[heading.cellIndex];
      const text = cell?.dataset.value ?? cell?.textContent ?? "";
      return { row, key: numeric ? parseFloat(text.replaceAll(",", "")) || 0 : text };
    });
    /** @type {(a: any, b: any) => number} */
    const compare = numeric ? (a, b) => a - b : collator.compare;
    keyed.sort((a, b) => (descending ? compare(b.key, a.key) : compare(a.key, b.key)));
    for (const { row } of keyed) body.append(row);
  }

  for (const heading of /** @type {NodeListOf<HTMLTableCellElement>} */ (document.querySelectorAll("table.sortable > thead th"))) {
    heading.tabIndex = 0;
    heading.onclick = () => sortBy(heading);
    heading.onkeydown = (event) => event.key === "Enter" && sortBy(heading);
  }

  const FOLDED_ROWS = 10;
  for (const table of /** @type {NodeListOf<HTMLTableElement>} */ (document.querySelectorAll("table.sortable"))) {
    const count = table.tBodies[0]?.rows.length ?? 0;
    if (count <= FOLDED_ROWS + 2) continue;
    const button = document.createElement("button");
    button.className = "unfold";
    button.onclick = () => {
      button.textContent = table.classList.toggle("folded") ? `Show all ${count} rows` : "Show fewer";
    };
    button.click();
    table.after(button);
  }

  /** @param {string} hash */
  function reveal(hash) {
    const target = document.getElementById(hash.slice(1));
    for (let box = target?.closest("details"); box; box = box.parentElement.closest("details")) box.open = true;
    return target;
  }
  addEventListener("click", (event) => reveal(/** @type {Element} */ (event.target).closest?.("a")?.hash ?? ""));
  addEventListener("hashchange", () => reveal(location.hash));
  reveal(location.hash)?.scrollIntoView();
})();
