// What every page can do, by attributes in its HTML:
//   data-api="PUT /api/…"  on a button or form: send data-body, the form's fields and those inside #data-with,
//                          then say data-says, and show data-then ({field} is taken from the answer) or this page again
//   data-key="a b"         these keys press it; inside a data-item, only while that has the focus
//   data-item              the arrow keys step through these
//   data-in-place          a link that changes this page without loading it anew
//   data-live              the page keeps itself up to date
//   data-opens="id"        opens that dialog

import { api, inTurn, isIdle, say, show } from "./server.js";

const LIVE_MS = 2000;
const LEAVING_MS = 1000; // after a key has followed a link, further ones are meant for the page to come
const STEPS = { ArrowDown: 1, ArrowUp: -1 };
let deafUntil = 0;

const isTyping = (event) => event.target.matches("input:not([type=checkbox], [type=file]), textarea, select");
export const isShortcut = (event) =>
  !(event.ctrlKey || event.metaKey || event.altKey || isTyping(event) || document.querySelector("dialog[open]"));

function bodyOf(control) {
  const body = JSON.parse(control.dataset.body ?? "{}");
  for (const source of [control, document.getElementById(control.dataset.with)]) {
    for (const field of source?.querySelectorAll(":is(input, select, textarea)[name]:not([type=checkbox]:not(:checked))") ?? []) {
      const [name, part] = field.name.split(".");
      body[name] = part ? { ...body[name], [part]: field.value } : field.value;
    }
  }
  return body;
}

async function send(control) {
  const [method, address] = control.dataset.api.split(" ");
  const { then, says } = control.dataset;
  say("");
  const answer = await api(method, address, bodyOf(control));
  if (says) say(says);
  await show(then?.replace(/{(\w+)}/, (_, field) => [answer[field]].flat().join("&last=")));
}

/** Returns what is still to be waited for. */
function press(control) {
  if (control.matches("[data-api]")) return send(control);
  if (control.matches("[data-in-place]")) return show(control.getAttribute("href"));
  if (control.matches("a")) deafUntil = performance.now() + LEAVING_MS;
  if (!control.matches("input:not([type=file])")) return control.click();
  control.focus();
  control.select();
}

function controlFor(key) {
  const item = document.activeElement.closest("[data-item]");
  return [...document.querySelectorAll("[data-key]:not(:disabled)")].find(
    (control) => control.dataset.key.split(" ").includes(key) && [null, item].includes(control.closest("[data-item]")),
  );
}

function step(by) {
  const items = [...document.querySelectorAll("[data-item]")];
  items[items.indexOf(document.activeElement.closest("[data-item]")) + by]?.focus();
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && isTyping(event)) event.target.blur();
  if (!isShortcut(event) || performance.now() < deafUntil) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (key in STEPS && document.querySelector("[data-item]")) {
    event.preventDefault();
    inTurn(() => step(STEPS[key]));
  } else if (controlFor(key)) {
    event.preventDefault();
    // A key that is held down may walk, but it must not decide again and again.
    if (event.repeat && (!key.startsWith("Arrow") || !isIdle())) return;
    // A field takes the focus at once, or the letters typed into it would count as keys.
    if (controlFor(key).matches("input")) press(controlFor(key));
    else inTurn(() => controlFor(key) && press(controlFor(key)));
  }
});

function onUse(event, selector) {
  const control = event.target.closest(selector);
  if (!control || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  // The second click of a double click would land on whatever has taken the first one's place.
  if (event.detail > 1 && control.matches("[data-api]")) return;
  inTurn(() => control.isConnected && press(control));
}

document.addEventListener("submit", (event) => onUse(event, "form[data-api]"));
document.addEventListener("click", (event) => {
  onUse(event, "button[data-api], [data-in-place]");
  document.getElementById(event.target.closest("[data-opens]")?.dataset.opens)?.showModal();
});

// A page that comes back from the browser's history would be stale, and its queue has been stopped.
addEventListener("pageshow", (event) => event.persisted && location.reload());

setInterval(() => {
  if (!isIdle() || document.hidden || !document.querySelector("[data-live]")) return;
  const offline = (is) => () => document.body.classList.toggle("offline", is);
  inTurn(() => show().then(offline(false), offline(true)));
}, LIVE_MS);
