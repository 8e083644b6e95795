// A page or photo that is zoomed and moved by wheel, drag, pinch or keys. It is an SVG in pixels of the full page.

const svg = document.querySelector("[data-zoom]");
const DRAG_PIXELS = 4; // less is a click
const CLOSEST = 40; // times the whole page
const PAN = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const pointers = new Map();
const whole = svg && { width: svg.viewBox.baseVal.width, height: svg.viewBox.baseVal.height };
let travelled = 0;

export const onPage = ({ clientX, clientY }) => new DOMPoint(clientX, clientY).matrixTransform(svg.getScreenCTM().inverse());
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

function view() {
  const { x, y, width, height } = svg.viewBox.baseVal;
  return { x: x + width / 2, y: y + height / 2, zoom: whole.width / width, width, height };
}

/** Puts this point in the middle, as far as the page's edges allow. */
function look(x, y, zoom) {
  zoom = clamp(zoom, 1, CLOSEST);
  const [width, height] = [whole.width / zoom, whole.height / zoom];
  const scale = Math.min(svg.clientWidth / width, svg.clientHeight / height);
  const within = (value, size, shown) => (shown >= size ? size / 2 : clamp(value, shown / 2, size - shown / 2));
  const middle = [within(x, whole.width, svg.clientWidth / scale), within(y, whole.height, svg.clientHeight / scale)];
  svg.setAttribute("viewBox", [middle[0] - width / 2, middle[1] - height / 2, width, height].join(" "));
}

function zoomAt(point, factor) {
  const { x, y, zoom } = view();
  const by = clamp(zoom * factor, 1, CLOSEST) / zoom;
  look(point.x + (x - point.x) / by, point.y + (y - point.y) / by, zoom * by);
}

/** Brings a box to the middle, large enough to read. */
export function lookAt({ x, y, width, height }, linePixels = 22) {
  const fitted = Math.min(svg.clientWidth / whole.width, svg.clientHeight / whole.height);
  const scale = Math.min(linePixels / Math.min(width, height), (0.9 * svg.clientWidth) / width);
  look(x + width / 2, y + height / 2, scale / fitted);
}

function move(event) {
  const before = pointers.get(event.pointerId);
  if (!before) return;
  pointers.set(event.pointerId, event);
  travelled += Math.hypot(event.clientX - before.clientX, event.clientY - before.clientY);
  if (travelled < DRAG_PIXELS) return;
  svg.setPointerCapture(event.pointerId);
  const other = [...pointers.values()].find((one) => one !== event);
  if (other) {
    const apart = (one) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) || 1;
    return zoomAt(onPage(other), apart(event) / apart(before));
  }
  const [from, to, { x, y, zoom }] = [onPage(before), onPage(event), view()];
  look(x + from.x - to.x, y + from.y - to.y, zoom);
}

if (svg) {
  svg.addEventListener("pointerdown", (event) => {
    if (svg.classList.contains("drawing")) return;
    pointers.set(event.pointerId, event);
    travelled = 0;
  });
  svg.addEventListener("pointermove", move);
  for (const end of ["pointerup", "pointercancel"]) addEventListener(end, (event) => pointers.delete(event.pointerId));
  svg.addEventListener("dragstart", (event) => event.preventDefault());
  svg.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoomAt(onPage(event), Math.exp(-clamp(event.deltaY, -100, 100) / 300));
  });
  svg.parentElement.addEventListener("click", ({ target }) => {
    if (target.dataset.zoomBy) zoomAt(view(), Number(target.dataset.zoomBy));
  });
  // Caught on the way down, so that the plain arrows' jobs are not done as well.
  addEventListener("keydown", (event) => {
    if (!event.shiftKey || !(event.key in PAN) || event.target.matches("input")) return;
    event.preventDefault();
    event.stopPropagation();
    const [[across, down], { x, y, zoom, width, height }] = [PAN[event.key], view()];
    look(x + (across * width) / 5, y + (down * height) / 5, zoom);
  }, { capture: true });
}
