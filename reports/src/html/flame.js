// Zoom, search and source links for the frames that inferno drew.
const CHARACTER_WIDTH = 7;

/**
 * Returns what to call when the graph's width has changed.
 * @param {Element} figure
 */
function enliven(figure) {
  const svg = figure.querySelector("svg");
  const links = new Map(Object.entries(JSON.parse(figure.querySelector("script").textContent)));
  const frames = [.../** @type {HTMLCollectionOf<SVGElement>} */ (svg.firstElementChild.children)].map((group) => {
    const rect = group.querySelector("rect");
    const title = group.querySelector("title").textContent;
    const [x, width, y] = ["fg:x", "fg:w", "y"].map((name) => Number(rect.getAttribute(name)));
    return { group, rect, text: group.querySelector("text"), title, name: title.slice(0, title.lastIndexOf(" (")), x, width, y };
  });
  const root = frames.reduce((a, b) => (b.y < a.y ? b : a));
  let zoomed = root;

  const caption = figure.querySelector("figcaption");
  const [status, source, reset] = [caption.querySelector("output"), caption.querySelector("a"), caption.querySelector("button")];
  const hint = status.value;
  const search = /** @type {HTMLInputElement} */ (figure.closest(".searchable").querySelector("input[type=search]"));

  function layOut() {
    const pixels = svg.clientWidth / zoomed.width;
    let deepest = zoomed.y;
    for (const frame of frames) {
      const left = Math.max(frame.x, zoomed.x) - zoomed.x;
      const width = Math.min(frame.x + frame.width - zoomed.x, zoomed.width) - left;
      const visible = width * pixels >= 1;
      frame.group.style.display = visible ? "" : "none";
      if (!visible) continue;
      deepest = Math.max(deepest, frame.y);
      frame.group.classList.toggle("outer", frame.y < zoomed.y);
      frame.rect.setAttribute("x", String(left * pixels));
      frame.rect.setAttribute("width", String(width * pixels));
      frame.text.setAttribute("x", String(left * pixels + 4));
      const room = Math.floor((width * pixels - 6) / CHARACTER_WIDTH);
      frame.text.textContent = room >= frame.name.length ? frame.name : room > 2 ? `${frame.name.slice(0, room - 1)}…` : "";
    }
    svg.setAttribute("height", String(deepest - root.y + root.rect.height.baseVal.value + 1));
  }

  function describe() {
    status.value = zoomed === root ? hint : zoomed.title;
    if (!search.value) return;
    // Nested matches count once.
    let covered = 0;
    let end = 0;
    for (const { x, width } of frames.filter((frame) => frame.group.classList.contains("found")).sort((a, b) => a.x - b.x)) {
      covered += Math.max(0, x + width - Math.max(x, end));
      end = Math.max(end, x + width);
    }
    status.value = covered ? `Matches hold ${((100 * covered) / root.width).toFixed(1)}% of the total.` : "No frame matches.";
  }

  /** @param {typeof root} frame */
  function zoom(frame) {
    zoomed = frame;
    source.hidden = !links.has(frame.name);
    source.href = `#${links.get(frame.name) ?? ""}`;
    reset.disabled = frame === root;
    layOut();
    describe();
  }

  function find() {
    const wanted = search.value.toLowerCase();
    for (const frame of frames) {
      frame.group.classList.toggle("found", wanted !== "" && frame !== root && frame.name.toLowerCase().includes(wanted));
    }
    describe();
  }

  for (const frame of frames) {
    frame.group.onclick = (event) => (event.detail > 1 && !source.hidden ? source.click() : zoom(frame));
    frame.group.onmouseenter = () => (status.value = frame.title);
  }
  svg.onmouseleave = describe;
  reset.onclick = () => zoom(root);
  search.addEventListener("input", find);
  find();
  zoom(root);
  return layOut;
}

// A graph comes alive when it is first shown. The caption is as wide as the graph, and its height does not depend on the layout.
for (const figure of document.querySelectorAll("figure.flame")) {
  /** @type {() => void} */
  let layOut;
  new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.width === 0) return;
    requestAnimationFrame(() => {
      if (layOut) layOut();
      else layOut = enliven(figure);
      figure.classList.add("live");
    });
  }).observe(figure.querySelector("figcaption"));
}
