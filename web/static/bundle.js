// The bundle page. Corrections are a draft, held in the strip's own classes and fields, until they are accepted.

import { isShortcut } from "./desk.js";
import { api, inTurn, leaveFor, say } from "./server.js";

const byId = (id) => document.getElementById(id);
const strip = byId("strip");
const leaves = [...strip.querySelectorAll(".leaf")];
const { batch, seen, contents } = byId("bundle").dataset;
const headers = new Map([...strip.querySelectorAll(".issue")].map((header) => [Number(header.dataset.front), header]));
const WORDS = { front: "front", supplement: "a supplement begins", out: "left out", doubtful: "doubtful" };
const undoing = []; // for each change, the function that takes it back
let chosen = 1;
let leaving = false;

const leaf = (number) => leaves[number - 1];
const pagesThatAre = (kind) => leaves.flatMap((one, index) => (one.classList.contains(kind) ? [index + 1] : []));
const frontOf = (number) => pagesThatAre("front").findLast((front) => front <= number) ?? pagesThatAre("front")[0];

/** Puts a header before each issue. One that loses its front is kept, with what was typed into it. */
function regroup() {
  const fronts = pagesThatAre("front");
  for (const [front, header] of headers) if (!fronts.includes(front)) header.remove();
  fronts.forEach((front, index) => {
    if (!headers.has(front)) headers.set(front, byId("new-issue").content.firstElementChild.cloneNode(true));
    const [header, first, last] = [headers.get(front), index ? front : 1, (fronts[index + 1] ?? leaves.length + 1) - 1];
    header.firstElementChild.textContent = `Issue ${index + 1} · ${last - first + 1} ${last > first ? "pages" : "page"}`;
    if (leaf(first).previousElementSibling !== header) leaf(first).before(header);
  });
  byId("tally").textContent = `${fronts.length} ${fronts.length === 1 ? "issue" : "issues"}`;
  byId("unsaved").hidden = !undoing.length;
  byId("undo")?.toggleAttribute("disabled", !undoing.length && !byId("undo").hasAttribute("data-stored"));
}

function enlarge(figure, number) {
  const { id, thumbnail, preview, chance, mark } = leaf(number).dataset;
  const [link, remarks] = figure.querySelector("figcaption").children;
  const kinds = Object.keys(WORDS).filter((kind) => leaf(number).classList.contains(kind));
  Object.assign(link, { textContent: `Page ${number}`, href: id ? `/pages/${id}` : `/batches/${batch}` });
  remarks.textContent = [...kinds.map((kind) => WORDS[kind]), mark, `${chance} likely a front`].filter(Boolean).join(" · ");
  // The thumbnail lies under the access copy. A new element is blank while it loads; an old one would show the last page.
  const sources = [thumbnail, preview];
  figure.querySelectorAll("img").forEach((old, index) => {
    if (old.getAttribute("src") === sources[index]) return;
    const fresh = Object.assign(new Image(), { alt: old.alt, hidden: !sources[index], decoding: "async" });
    if (sources[index]) fresh.src = sources[index];
    old.replaceWith(fresh);
    old.removeAttribute("src"); // ends its download
  });
}

function choose(number) {
  if (!leaf(number)) return;
  leaf(chosen).firstElementChild.removeAttribute("aria-current");
  leaf(chosen).firstElementChild.tabIndex = -1;
  chosen = number;
  const button = Object.assign(leaf(chosen).firstElementChild, { tabIndex: 0, ariaCurrent: "true" });
  button.focus({ preventScroll: true });
  button.scrollIntoView({ block: "nearest" });
  enlarge(byId("first"), pagesThatAre("front")[0] ?? 1);
  enlarge(byId("chosen"), chosen);
  for (const toggle of document.querySelectorAll("[data-toggle]")) {
    toggle.ariaPressed = leaf(chosen).classList.contains(toggle.dataset.toggle);
  }
  history.replaceState(null, "", `?page=${chosen}`);
}

/** A page is at most one of these. */
function toggle(kind) {
  const [number, before, was] = [chosen, leaf(chosen).className, leaf(chosen).classList.contains(kind)];
  if (String(pagesThatAre("front")) === String(number)) {
    return say("A bundle needs a front. Mark the right page first.", "bad");
  }
  leaf(number).classList.remove("front", "supplement", "out");
  leaf(number).classList.toggle(kind, !was);
  undoing.push(() => ((leaf(number).className = before), number));
  regroup();
  choose(number);
}

function noteEdit({ target: field }) {
  const before = field.dataset.last ?? field.defaultValue;
  const front = [...headers].find(([, header]) => header.contains(field))[0];
  field.dataset.last = field.value;
  undoing.push(() => ((field.value = field.dataset.last = before), front));
  regroup();
}

function typed(name) {
  const fields = pagesThatAre("front").map((front) => [front, headers.get(front).querySelector(`[name=${name}]`)]);
  return Object.fromEntries(fields.filter(([, field]) => field.value !== field.defaultValue).map(([n, f]) => [n, f.value]));
}

async function store(action, body) {
  await api("POST", `/api/bundles/${batch}/${action}`, { seen: Number(seen), ...body });
  leaving = true;
  await leaveFor(location.href);
}

function accept() {
  if (![...strip.querySelectorAll("input")].every((field) => field.reportValidity())) return;
  const [fronts, supplements, left_out] = ["front", "supplement", "out"].map(pagesThatAre);
  inTurn(() => store("accept", { contents, fronts, supplements, left_out, dates: typed("dates"), numbers: typed("numbers") }));
}

function undo() {
  if (!undoing.length) return inTurn(() => store("undo"));
  const number = undoing.pop()();
  regroup();
  choose(number);
}

function edit() {
  const field = headers.get(frontOf(chosen)).querySelector("input");
  field.focus();
  field.select();
}

const nextOf = (kind) => pagesThatAre(kind).find((number) => number > chosen);
const MOVES = {
  ArrowLeft: () => chosen - 1,
  ArrowRight: () => chosen + 1,
  ArrowUp: () => pagesThatAre("front").findLast((number) => number < chosen),
  ArrowDown: () => nextOf("front"),
  Home: () => 1,
  End: () => leaves.length,
};
const CLICKS = {
  accept,
  undo,
  doubt: () => choose(nextOf("doubtful") ?? pagesThatAre("doubtful")[0]),
  edit,
  whole: () => (byId("whole").ariaPressed = byId("mastheads").classList.toggle("whole")),
};

for (const [id, action] of Object.entries(CLICKS)) byId(id)?.addEventListener("click", action);
for (const button of document.querySelectorAll("[data-toggle]")) {
  button.addEventListener("click", () => toggle(button.dataset.toggle));
}
strip.addEventListener("click", ({ target }) => choose(leaves.indexOf(target.closest(".leaf")) + 1));
strip.addEventListener("change", noteEdit);
strip.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.matches("input") || !event.target.reportValidity()) return;
  event.preventDefault();
  choose(chosen);
});
document.addEventListener("keydown", (event) => {
  if (!(event.key in MOVES) || !isShortcut(event)) return;
  event.preventDefault();
  choose(MOVES[event.key]());
});
addEventListener("beforeunload", (event) => undoing.length && !leaving && event.preventDefault());

regroup();
const asked = Number(new URLSearchParams(location.search).get("page"));
choose(leaf(asked) ? asked : (pagesThatAre("doubtful")[0] ?? pagesThatAre("front")[1] ?? 1));
leaf(chosen).scrollIntoView({ block: "center" });

// The browser's own lazy loading reaches so far ahead that it fetches 230 of 400 thumbnails before the first key.
const nearing = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    target.firstElementChild.prepend(Object.assign(new Image(), { alt: "", src: target.dataset.thumbnail }));
    nearing.unobserve(target);
  }
}, { root: strip, rootMargin: "100px" });
for (const one of leaves) if (one.dataset.thumbnail) nearing.observe(one);
