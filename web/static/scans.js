// What the pages about scans need beyond desk.js: printing, a move to a typed place, and keeping the choice in sight.

import { api, inTurn, show } from "./server.js";

document.addEventListener("click", (event) => event.target.closest("#print") && print());

document.addEventListener("submit", (event) => {
  const form = event.target;
  const { moves, seen, pages } = form.dataset;
  if (moves) {
    event.preventDefault();
    const behind = JSON.parse(pages)[form.elements.behind.valueAsNumber - 1] ?? null;
    inTurn(() => api("POST", `/api/scans/pages/${moves}/move`, { seen: Number(seen), behind }).then(() => show()));
  }
  // The keys work again once the field is left.
  document.activeElement.blur();
  inTurn(() => form.reset());
});

const reveal = () => document.querySelector("#scans [aria-current]")?.scrollIntoView({ block: "nearest" });
new MutationObserver(reveal).observe(document.body, { subtree: true, attributeFilter: ["aria-current"] });
reveal();
