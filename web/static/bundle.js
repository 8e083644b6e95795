// The bundle page. It shows what is stored with the person's draft laid over it, and Accept delivers exactly that.

import { Draft } from "./bundle_draft.js";
import { isShortcut } from "./desk.js";
import { inTurn, leaveFor, pageIn, request, say } from "./server.js";

const STATE_MS = 2000;
const KINDS = { front: "front", supplement: "a supplement begins", out: "left out" };
const FIELDS = { dates: "date", numbers: "number", editions: "edition" };
const PARTS = { ...KINDS, ...FIELDS, supplement_names: "supplement’s name" };

const byId = (id) => document.getElementById(id);
const strip = byId("strip");
const leaves = [...strip.querySelectorAll(".leaf")];
const { batch, uid, seen, contents, outline, person, decidedBy } = byId("bundle").dataset;
const headers = new Map([...strip.querySelectorAll(".issue")].map((header) => [Number(header.dataset.front), header]));
const numbers = new Map(leaves.map((one, index) => [one.dataset.pageId, index + 1]));
const leaf = (number) => leaves[number - 1];
const keyOf = (number, part) => `${leaf(number).dataset.pageId} ${part}`;
const pageOf = (key) => numbers.get(key.split(" ")[0]);
const draft = new Draft(`bundle ${uid} ${person}`, storedValues(), pageOf);
let chosen = 1;
let previews = 0;

const pagesThatAre = (kind) => leaves.flatMap((one, index) => (one.classList.contains(kind) ? [index + 1] : []));
const frontOf = (number) => pagesThatAre("front").findLast((front) => front <= number) ?? pagesThatAre("front")[0];
const frontAt = (field) => [...headers].find(([, header]) => header.contains(field))?.[0];
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function storedValues() {
  const values = leaves.flatMap((one, index) => [
    ...Object.keys(KINDS).map((kind) => [keyOf(index + 1, kind), one.classList.contains(kind)]),
    [keyOf(index + 1, "supplement_names"), one.dataset.name],
  ]);
  for (const [front, header] of headers) {
    for (const field of header.querySelectorAll("input")) values.push([keyOf(front, field.name), field.defaultValue]);
  }
  return Object.fromEntries(values.filter(([, value]) => value));
}

function pagesOf(front, fronts = pagesThatAre("front")) {
  const place = fronts.indexOf(front);
  const [first, end] = [place ? front : 1, fronts[place + 1] ?? leaves.length + 1];
  return Array.from({ length: end - first }, (_, index) => first + index);
}

/** Brings the strip in line with the draft. The field that is being typed into is left alone. */
function draw() {
  leaves.forEach((one, index) => {
    for (const kind in KINDS) one.classList.toggle(kind, Boolean(draft.get(keyOf(index + 1, kind))));
  });
  const fronts = pagesThatAre("front");
  for (const [front, header] of headers) if (!fronts.includes(front)) header.remove();
  fronts.forEach((front, index) => {
    if (!headers.has(front)) headers.set(front, byId("new-issue").content.firstElementChild.cloneNode(true));
    const [header, pages] = [headers.get(front), pagesOf(front, fronts)];
    const kept = pages.filter((page) => !leaf(page).classList.contains("out"));
    header.firstElementChild.textContent = `Issue ${index + 1} · ${kept.length ? counted(kept.length, "page") : "left out"}`;
    for (const field of header.querySelectorAll("input:not(:focus)")) field.value = draft.get(keyOf(front, field.name));
    for (const tag of header.querySelectorAll("[data-inferred]")) tag.hidden = draft.has(keyOf(front, tag.dataset.inferred));
    if (leaf(pages[0]).previousElementSibling !== header) leaf(pages[0]).before(header);
  });
  byId("tally").textContent = counted(fronts.length, "issue");
  byId("unsaved").hidden = draft.isEmpty;
  byId("undo")?.toggleAttribute("disabled", !draft.canUndo && !byId("undo").hasAttribute("data-stored"));
}

function change(values) {
  draft.set(values);
  draw();
  showFolders();
}

function changes() {
  const [fronts, supplements, left_out] = Object.keys(KINDS).map(pagesThatAre);
  // Nothing was read for a new front, so its empty fields are the person's word too.
  const isTyped = (page, part) => draft.has(keyOf(page, part)) || draft.has(keyOf(page, "front"));
  const typed = (pages, part) => pages.filter((page) => isTyped(page, part)).map((page) => [page, draft.get(keyOf(page, part))]);
  const texts = [...Object.keys(FIELDS).map((part) => [part, fronts]), ["supplement_names", supplements]];
  const fields = Object.fromEntries(texts.map(([part, pages]) => [part, Object.fromEntries(typed(pages, part))]));
  return { contents, outline, fronts, supplements, left_out, ...fields };
}

const REFUSALS = {
  401: "Your login has expired. Your changes are kept: press Accept to log in again.",
  403: "You have logged in anew since this page was opened. Your changes are kept: reload the page.",
  409: "The bundle has changed since you opened it. Your changes are kept: reload the page to see both.",
};

async function refusal(response) {
  const told = (await response.json().catch(() => ({}))).error;
  return REFUSALS[response.status] ?? told ?? "The desk did not answer. Your changes are kept: try again.";
}

/** The server names the folders, and spells a typed date as it will be delivered. */
async function showFolders() {
  const turn = (previews += 1);
  const response = await request("POST", `/api/bundles/${batch}/preview`, changes()).catch(() => Response.error());
  const answer = response.ok ? await response.json() : await refusal(response);
  if (turn !== previews) return;
  byId("trouble").textContent = response.ok ? "" : answer;
  for (const [front, header] of headers) {
    const issue = response.ok && answer.find((one) => one.front === front);
    header.querySelector(".folder").textContent = issue ? issue.folder : response.ok ? "No folder is made." : "";
    if (issue && draft.has(keyOf(front, "dates"))) draft.amend({ [keyOf(front, "dates")]: issue.date ?? "" });
  }
  draw();
}

/** Fills the empty fields of a new front or supplement with what its masthead says. */
async function suggest(number) {
  const response = await request("GET", `/api/bundles/${batch}/pages/${number}/masthead`).catch(() => Response.error());
  if (!response.ok) return;
  const read = await response.json();
  const values = { dates: read.date, numbers: read.number, editions: read.edition };
  const parts = Object.entries(draft.get(keyOf(number, "front")) ? values : { supplement_names: read.supplement_name });
  const isFree = (part) => !draft.get(keyOf(number, part)) && document.activeElement.name !== part;
  const fresh = parts.filter(([part, value]) => value && isFree(part));
  const isMarked = ["front", "supplement"].some((kind) => draft.get(keyOf(number, kind)));
  if (!fresh.length || !isMarked || document.body.ariaBusy) return;
  draft.amend(Object.fromEntries(fresh.map(([part, value]) => [keyOf(number, part), value])));
  draw();
  choose(chosen, { focus: false });
  showFolders();
}

function enlarge(figure, number) {
  const { id, thumbnail, preview, chance, mark } = leaf(number).dataset;
  const [link, remarks] = figure.querySelector("figcaption").children;
  const words = Object.entries({ ...KINDS, doubtful: "doubtful" }).filter(([kind]) => leaf(number).classList.contains(kind));
  Object.assign(link, { textContent: `Page ${number}`, href: id ? `/pages/${id}` : `/batches/${batch}` });
  remarks.textContent = [...words.map(([, word]) => word), mark, `${chance} likely a front`].filter(Boolean).join(" · ");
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

function choose(number, { focus = true } = {}) {
  if (!leaf(number)) return;
  document.activeElement.matches("input") && focus && document.activeElement.blur(); // which notes its edit
  leaf(chosen).firstElementChild.removeAttribute("aria-current");
  leaf(chosen).firstElementChild.tabIndex = -1;
  chosen = number;
  const button = Object.assign(leaf(chosen).firstElementChild, { tabIndex: 0, ariaCurrent: "true" });
  if (focus) {
    button.focus({ preventScroll: true });
    button.scrollIntoView({ block: "nearest" });
  }
  enlarge(byId("first"), pagesThatAre("front")[0] ?? 1);
  enlarge(byId("chosen"), chosen);
  for (const toggle of document.querySelectorAll("[data-toggle]")) {
    toggle.ariaPressed = leaf(chosen).classList.contains(toggle.dataset.toggle);
  }
  byId("supplement").hidden = !leaf(chosen).classList.contains("supplement");
  for (const field of byId("supplement").querySelectorAll("input:not(:focus)")) field.value = draft.get(keyOf(chosen, field.name));
  history.replaceState(null, "", `?page=${chosen}`);
}

/** A page is a front or begins a supplement, never both. Leaving it out changes neither. */
function toggle(kind) {
  const is = (what) => leaf(chosen).classList.contains(what);
  const [was, wasFront, other] = [is(kind), is("front"), { front: "supplement", supplement: "front" }[kind]];
  if (other && String(pagesThatAre("front")) === String(chosen)) {
    return say("A bundle needs a front. Mark the right page first.", "bad");
  }
  change({ [keyOf(chosen, kind)]: !was, ...(other && { [keyOf(chosen, other)]: false }) });
  choose(chosen);
  if (wasFront && !is("front")) say(`Its pages now belong to the issue at page ${frontOf(chosen)}.`);
  else if (wasFront && !was) say("The issue is delivered without its front. Press O to leave out all of it.");
  if (other && !was) suggest(chosen);
}

function leaveOutIssue() {
  const keys = pagesOf(frontOf(chosen)).map((page) => keyOf(page, "out"));
  const isOut = keys.every((key) => draft.get(key));
  change(Object.fromEntries(keys.map((key) => [key, !isOut])));
  choose(chosen);
}

async function store(action, body) {
  document.body.ariaBusy = "true";
  try {
    const response = await request("POST", `/api/bundles/${batch}/${action}`, { seen: Number(seen), ...body });
    if (response.status === 401) await leaveFor(`/login?${new URLSearchParams({ next: location.pathname + location.search })}`);
    if (response.ok) draft.discard();
    else if (response.status === 409) draft.keep({ refused: true });
    else throw new Error(await refusal(response));
    await leaveFor(location.href);
  } finally {
    document.body.ariaBusy = null;
  }
}

function accept() {
  choose(chosen);
  previews += 1;
  const shown = changes();
  inTurn(() => store("accept", shown));
}

function undo() {
  if (!draft.canUndo) return inTurn(() => store("undo"));
  const number = pageOf(draft.undo());
  draw();
  choose(number);
  showFolders();
}

function edit() {
  const field = (byId("supplement").hidden ? headers.get(frontOf(chosen)) : byId("supplement")).querySelector("input");
  field.focus();
  field.select();
}

/** Lists what was changed meanwhile, each with the person's own value where that differs. */
function showDifferences() {
  const spelt = (part, value) => (part in KINDS ? (value ? "yes" : "no") : value || "none");
  for (const key of draft.changedByOthers.filter(pageOf).sort((one, other) => pageOf(one) - pageOf(other))) {
    const [part, item] = [key.split(" ")[1], document.createElement("li")];
    const theirs = spelt(part, draft.stored(key));
    item.append(`Page ${pageOf(key)}, ${PARTS[part]}: ${theirs}. `);
    if (draft.has(key)) {
      const mark = (className, textContent) => Object.assign(document.createElement("span"), { className, textContent });
      item.append(mark("yours", `Yours, which is shown below: ${spelt(part, draft.get(key))}.`));
      headers.get(pageOf(key))?.querySelector(`[name=${part}]`)?.after(mark("beside", `stored: ${theirs}`));
    }
    byId("differences").append(item);
  }
  byId("meanwhile").hidden = !byId("differences").children.length;
  byId("restored").hidden = draft.isEmpty && byId("meanwhile").hidden;
  const who = decidedBy || "A late page or a new analysis";
  if (draft.wasRefused) say(`${who} changed this bundle while you had it open, so nothing was stored. Look, then decide again.`, "bad");
}

/** An acceptance is not yet a delivery, so the batch's state is followed until its work is done. */
async function followState() {
  if (!byId("state").hasAttribute("data-busy")) return;
  setTimeout(followState, STATE_MS);
  const page = await request("GET", location.href).then(pageIn).catch(() => null);
  if (!page?.getElementById("state")) return;
  if (byId("undated") && !page.getElementById("undated")) return location.reload();
  for (const id of ["state", "standing"]) byId(id).replaceWith(page.getElementById(id));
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
  edit,
  "issue-out": leaveOutIssue,
  discard: () => (draft.discard(), location.reload()),
  doubt: () => choose(nextOf("doubtful") ?? pagesThatAre("doubtful")[0]),
  whole: () => (byId("whole").ariaPressed = byId("mastheads").classList.toggle("whole")),
};

for (const [id, action] of Object.entries(CLICKS)) byId(id)?.addEventListener("click", action);
for (const button of document.querySelectorAll("[data-toggle]")) {
  button.addEventListener("click", () => toggle(button.dataset.toggle));
}
strip.addEventListener("click", ({ target }) => choose(leaves.indexOf(target.closest(".leaf")) + 1));
// A field shows its own issue's masthead, and Enter goes back to that front and not to wherever one was before.
strip.addEventListener("focusin", ({ target }) => target.matches("input") && choose(frontAt(target), { focus: false }));
for (const fields of [strip, byId("supplement")]) {
  fields.addEventListener("change", ({ target }) => change({ [keyOf(frontAt(target) ?? chosen, target.name)]: target.value.trim() }));
  fields.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !event.target.matches("input")) return;
    event.preventDefault();
    choose(chosen);
  });
}
document.addEventListener("keydown", (event) => {
  if (!(event.key in MOVES) || !isShortcut(event)) return;
  event.preventDefault();
  choose(MOVES[event.key]());
});

draw();
showDifferences();
if (!draft.isEmpty) showFolders();
setTimeout(followState, STATE_MS);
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
