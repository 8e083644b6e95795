// Suggests labels and owners while a person types, and remembers which look-alikes they have unticked.
//   data-suggests="marks" or "owners"  on a field: the catalogue's are offered in the list that it controls
//   data-into="id"                     a chosen one goes into that field instead

import { api } from "./server.js";

const MOST_SUGGESTIONS = 6;

async function suggest(field) {
  const typed = field.value;
  const query = new URLSearchParams({ q: typed, limit: MOST_SUGGESTIONS });
  const found = typed.trim() ? (await api("GET", `/api/stamps/${field.dataset.suggests}?${query}`)).items : [];
  if (field.value !== typed) return;
  const list = document.getElementById(field.getAttribute("aria-controls"));
  list.replaceChildren(...found.map(({ label, name }) => {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: label ?? name });
    button.addEventListener("click", () => {
      const target = document.getElementById(field.dataset.into) ?? field;
      target.closest("details")?.setAttribute("open", "");
      target.value = button.textContent;
      target.focus();
      list.replaceChildren();
    });
    return button;
  }));
}

function untickAgain() {
  for (const box of document.querySelectorAll("[data-pair]")) box.checked = !sessionStorage.getItem(box.dataset.pair);
}

document.addEventListener("input", ({ target }) => target.dataset.suggests && suggest(target).catch(() => {}));
document.addEventListener("change", ({ target }) => {
  if (target.dataset.pair) sessionStorage.setItem(target.dataset.pair, target.checked ? "" : "unticked");
});
new MutationObserver(untickAgain).observe(document.getElementById("main"), { childList: true, subtree: true });
untickAgain();
