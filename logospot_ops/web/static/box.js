// Draw a box on a page: by dragging, with the arrow keys, or by typing its numbers.

const stage = document.querySelector(".stage");
const image = stage.querySelector("img");
const canvas = document.querySelector("canvas");
const fields = document.getElementById("box").elements;
const page = stage.querySelector("svg").viewBox.baseVal;
const SIDES = ["x", "y", "width", "height"];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STEP = 8;

const within = (value, least, most) => Math.round(Math.min(Math.max(value, least), most));
const box = () => SIDES.map((side) => Math.max(Number(fields[side].value), 0));

function draw() {
  const [x, y, width, height] = box();
  box().forEach((value, side) => stage.querySelector("rect").setAttribute(SIDES[side], value));
  canvas.hidden = !(width && height);
  if (canvas.hidden) return;
  Object.assign(canvas, { width: Math.min(width, page.width), height: Math.min(height, page.height) });
  canvas.getContext("2d").drawImage(image, -x, -y);
}

function set(...values) {
  values.forEach((value, side) => (fields[SIDES[side]].value = value));
  draw();
}

function pointAt(event) {
  const shown = image.getBoundingClientRect();
  return [
    within(((event.clientX - shown.left) / shown.width) * page.width, 0, page.width),
    within(((event.clientY - shown.top) / shown.height) * page.height, 0, page.height),
  ];
}

stage.addEventListener("pointerdown", (start) => {
  if (start.button) return;
  const [x0, y0] = pointAt(start);
  stage.setPointerCapture(start.pointerId);
  stage.onpointermove = (event) => {
    const [x, y] = pointAt(event);
    const [width, height] = [Math.abs(x - x0), Math.abs(y - y0)];
    if (Math.min(width, height) >= STEP) set(Math.min(x, x0), Math.min(y, y0), width, height);
  };
});
stage.addEventListener("lostpointercapture", () => (stage.onpointermove = null));

stage.addEventListener("keydown", (event) => {
  if (!(event.key in ARROWS) || event.altKey || event.metaKey) return;
  event.preventDefault();
  const [across, down] = ARROWS[event.key].map((direction) => direction * STEP);
  const [x, y, width, height] = box();
  if (!(width && height)) set(...[0.08 * page.width, 0.04 * page.height, 0.3 * page.width, 0.08 * page.height].map(Math.round));
  else if (event.shiftKey) set(x, y, within(width + across, STEP, page.width - x), within(height + down, STEP, page.height - y));
  else set(within(x + across, 0, page.width - width), within(y + down, 0, page.height - height), width, height);
  stage.querySelector("rect").scrollIntoView({ block: "nearest" });
});

addEventListener("input", draw);
image.addEventListener("load", draw);
const given = new URLSearchParams(location.search);
if (given.has("width")) set(...SIDES.map((side) => given.get(side)));
else draw();
