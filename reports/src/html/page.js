// The views and their addresses, tabs, the theme and the keys.
// An address is #VIEW, #VIEW:PATH or #VIEW:PATH:LINE. A link with no VIEW stays in the current one.
// The source viewer hears of each address through the event "address".
const views = [...document.querySelectorAll("main > section")];
const viewLinks = [...document.querySelectorAll("nav a")].map((link) => /** @type {HTMLAnchorElement} */ (link));
const main = document.querySelector("main");
/** @type {Map<Element, number>} */
const scrolled = new Map();
let current = views[0];

function follow() {
  const [name, ...place] = location.hash.slice(1).split(":");
  const stays = name === "" && place.length > 0;
  const view = stays ? current : (views.find(({ id }) => id === name) ?? views[0]);
  if (stays) history.replaceState(null, "", `#${[view.id, ...place].join(":")}`);
  const arrives = view !== current || !document.body.dataset.view;
  scrolled.set(current, document.body.dataset.view ? main.scrollTop : 0);
  current = view;
  for (const other of views) other.classList.toggle("current", other === view);
  for (const link of viewLinks) link.ariaCurrent = link.hash === `#${view.id}` ? "page" : null;
  document.querySelector("nav [aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  document.body.dataset.view = view.id;
  dispatchEvent(new CustomEvent("address", { detail: { view, path: place[0], line: place[1] } }));
  main.scrollTop = scrolled.get(view) ?? 0;
  // The source takes room, and must not push out what the reader came for.
  const subject = arrives ? view.querySelector(".profile") : main.querySelector(":focus");
  if (place.length) subject?.scrollIntoView({ block: arrives ? "start" : "nearest" });
}

for (const tabs of document.querySelectorAll(".tabs")) {
  const panels = [...tabs.children];
  const bar = document.createElement("div");
  bar.role = "tablist";
  /** @param {number} chosen */
  const choose = (chosen) => {
    for (const [index, panel] of panels.entries()) {
      panel.classList.toggle("current", index === chosen);
      bar.children[index].ariaSelected = String(index === chosen);
    }
  };
  for (const [index, panel] of panels.entries()) {
    const button = bar.appendChild(document.createElement("button"));
    button.role = "tab";
    button.textContent = panel.firstElementChild.textContent;
    button.onclick = () => {
      choose(index);
      dispatchEvent(new Event("tabchange"));
    };
  }
  choose(0);
  (tabs.parentElement.querySelector(":scope > .tools") ?? tabs).prepend(bar);
}

document.getElementById("theme").onclick = () => {
  const { style } = document.documentElement;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
};

addEventListener("keydown", (event) => {
  const typing = /** @type {Element} */ (event.target).matches("input[type=search], select");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "?") document.getElementById("keys").togglePopover();
  if (/^[1-9]$/.test(event.key)) viewLinks[Number(event.key) - 1]?.click();
  const search = [...current.querySelectorAll("input")].find((box) => box.type === "search" && box.checkVisibility());
  if (event.key === "/" && search) {
    event.preventDefault();
    search.select();
  }
});

addEventListener("hashchange", follow);
follow();
