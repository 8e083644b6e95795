// Sends a catalogue export, and keeps a typed call number until the server has taken it.

import { api, inTurn, say, show } from "./server.js";

const upload = document.getElementById("catalogue");
upload?.addEventListener("submit", (event) => {
  event.preventDefault();
  const { file, source, column } = upload.elements;
  const query = new URLSearchParams({ name: source.value });
  for (const each of column.value.split(";").filter((text) => text.trim())) query.append("column", each);
  inTurn(async () => {
    say("Importing it…", "info");
    const answer = await api("PUT", `/api/shelves/catalogue?${query}`, file.files[0]);
    await show();
    document.getElementById("import-report").textContent = answer.report.join("\n");
    say("Imported.");
  });
});

// A refusal is followed by a fresh form, a reload or a login, and each would lose the text.
const field = () => document.querySelector("input[data-draft]");

function restoreDraft() {
  const input = field();
  const draft = input && sessionStorage.getItem(input.dataset.draft);
  if (!draft || input.value !== input.defaultValue) return;
  if (draft === input.defaultValue) sessionStorage.removeItem(input.dataset.draft);
  else input.value = draft;
}

document.addEventListener("input", ({ target }) => {
  if (target === field()) sessionStorage.setItem(target.dataset.draft, target.value.trim().split(/\s+/).join(" "));
});
new MutationObserver(restoreDraft).observe(document.getElementById("main"), { childList: true, subtree: true });
restoreDraft();
