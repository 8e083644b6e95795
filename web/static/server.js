// Talks to the server, one request at a time, and brings the page in line with what it answers.

const MESSAGE_MS = 4000;
let queue = Promise.resolve();
let queued = 0;
let messageTimer;

export const isIdle = () => queued === 0;

/** Runs tasks in turn, so that a quick typist's next key meets the page that the last one made. */
export function inTurn(task) {
  queued += 1;
  queue = queue.then(task).catch((error) => say(error.message, "bad")).finally(() => (queued -= 1));
}

/** Good news fades. An error stays until the next message or a click. */
export function say(text, tone = "good") {
  const message = document.getElementById("message");
  Object.assign(message, { textContent: text, className: tone, onclick: () => say("") });
  clearTimeout(messageTimer);
  if (tone === "good") messageTimer = setTimeout(() => (message.textContent = ""), MESSAGE_MS);
}

export async function request(method, address, body) {
  const headers = { "X-CSRF-Token": document.querySelector("meta[name=csrf-token]").content };
  if (body && !(body instanceof Blob)) {
    headers["Content-Type"] = "application/json";
    body = JSON.stringify(body);
  }
  return fetch(address, { method, headers, body }).catch(() => {
    throw new Error("The desk cannot be reached. Check the network, then try again.");
  });
}

export async function api(method, address, body) {
  const response = await request(method, address, body);
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.error ?? `The desk answered ${response.status}. Try again.`);
  return answer;
}

export async function pageIn(response) {
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok) throw new Error(page.querySelector("main p")?.textContent ?? `The desk answered ${response.status}.`);
  return page;
}

/** Shows an address. This page with another query is changed in place, which keeps the scroll, zoom and focus. */
export async function show(address = location.href) {
  const url = new URL(address, location.href);
  if (url.pathname !== location.pathname) return leaveFor(url);
  const response = await request("GET", url);
  if (response.redirected) return leaveFor(response.url);
  const page = await pageIn(response);
  const items = () => [...document.querySelectorAll("[data-item]")];
  const place = items().indexOf(document.activeElement.closest("[data-item]"));
  for (const id of ["top", "main"]) morph(document.getElementById(id), page.getElementById(id));
  history.replaceState(null, "", url);
  if (place >= 0 && document.activeElement === document.body) (items()[place] ?? items().at(-1))?.focus();
}

/** Never ends, so that keys still in the queue cannot act on a page that is being left. */
export function leaveFor(address) {
  location.assign(address);
  return new Promise(() => {});
}

function morph(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType !== Node.ELEMENT_NODE) return void (old.data = fresh.data);
  const persons = (name) => name === "open" || (name === "viewBox" && old.hasAttribute("data-zoom"));
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (persons(name) || old.getAttribute(name) === fresh.getAttribute(name)) continue;
    if (fresh.hasAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
    else old.removeAttribute(name);
  }
  let next = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    const twin = twinFrom(next, child);
    if (!twin) {
      old.insertBefore(child, next);
      continue;
    }
    while (next !== twin) next = removed(next);
    next = twin.nextSibling;
    morph(twin, child);
  }
  while (next) next = removed(next);
}

/** A node with an id is looked for among all that follow. One without must be the very next. */
function twinFrom(node, wanted) {
  for (; node; node = wanted.id ? node.nextSibling : null) {
    if (node.nodeName === wanted.nodeName && node.id === wanted.id) return node;
  }
  return null;
}

function removed(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}
