// A page beside its text: a line shows its place on the page and the other way round, and a missed stamp is boxed.

import { lookAt, onPage } from "./viewer.js";

const SIDES = ["x", "y", "width", "height"];
const svg = document.querySelector("[data-zoom]");
const lines = [...document.querySelectorAll("[data-box]")];
const hits = lines.filter((line) => line.querySelector("mark"));
let hit = -1;
const form = document.getElementById("missed");
const field = (side) => form.elements[`box.${side}`];
const boxOf = (line) => Object.fromEntries(line.dataset.box.split(" ").map((value, i) => [SIDES[i], Number(value)]));

function draw(id, box) {
  for (const side of SIDES) document.getElementById(id).setAttribute(side, Math.max(0, box[side]));
}

function showLine({ target }) {
  if (!target.dataset.box) return;
  draw("line-box", boxOf(target));
  lookAt(boxOf(target));
}

function nextHit() {
  hit = (hit + 1) % hits.length;
  hits[hit].focus();
}

function findLine(event) {
  const point = onPage(event);
  const holds = ({ x, y, width, height }) => point.x >= x && point.x <= x + width && point.y >= y && point.y <= y + height;
  lines.find((line) => holds(boxOf(line)))?.focus();
}

function drawStamp(start) {
  const from = onPage(start);
  svg.setPointerCapture(start.pointerId);
  svg.onpointermove = (event) => {
    const to = onPage(event);
    const [x, y] = [Math.max(0, Math.min(from.x, to.x)), Math.max(0, Math.min(from.y, to.y))];
    const box = { x, y, width: Math.max(from.x, to.x) - x, height: Math.max(from.y, to.y) - y };
    for (const side of SIDES) field(side).value = Math.round(box[side]);
    showStamp();
  };
  svg.onlostpointercapture = () => {
    svg.onpointermove = null;
    form.querySelector("button").focus();
  };
}

function showStamp() {
  const box = Object.fromEntries(SIDES.map((side) => [side, Number(field(side).value)]));
  draw("drawn-box", box);
}

if (svg) {
  document.addEventListener("focusin", showLine);
  svg.addEventListener("dblclick", findLine);
  svg.addEventListener("pointerdown", (event) => svg.classList.contains("drawing") && drawStamp(event));
  form?.addEventListener("input", showStamp);
  form?.parentElement.addEventListener("toggle", ({ target }) => svg.classList.toggle("drawing", target.open));
  document.getElementById("next-hit")?.addEventListener("click", nextHit);
  hits[0]?.scrollIntoView({ block: "center" });
}
