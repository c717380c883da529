// The letter in hand, with the e-mail or e-invoice that it is or came with: leaf through it, zoom, scroll and turn.
//
// Before leafing, what is shown sends "viewer:leaf" with the step as its detail, which another script may cancel.

const viewer = document.querySelector(".viewer");
const paper = viewer.querySelector(".preview > div");
const content = viewer.querySelector(".content");
const SEALED = "It is sealed. Send it on unopened, or open it on its page (o).";
const ZOOMS = [1, 1.5, 2, 3];
let row, ahead, contentOf, zoom = 0;

function imageOf({ dataset, ariaLabel }) {
  const src = `${document.documentElement.dataset.home}documents/${dataset.id}/pages/${dataset.page}/image`;
  if (ahead?.getAttribute("src") === src) return ahead;
  return Object.assign(new Image(), { src, alt: `Page ${dataset.page} of ${ariaLabel}`, onload: fit });
}

// `letter` is a row of the list, also while a page of its cuts is shown.
async function showContent(letter) {
  if (letter === contentOf) return;
  contentOf = letter;
  content.replaceChildren();
  if (letter && "sealed" in letter.dataset) content.append(element("p", { className: "card soft", textContent: SEALED }));
  if (!letter || !("content" in letter.dataset)) return;
  const address = `${document.documentElement.dataset.home}documents/${letter.dataset.id}/content`;
  const parts = await ask(address).then(pageOf).then(({ body }) => body.children, (refusal) => [note("bad", refusal.problem)]);
  if (letter === contentOf) content.replaceChildren(...parts);
}

function fit() {
  const image = paper.querySelector("img");
  paper.style.width = `${100 * ZOOMS[zoom]}%`;
  if (!image?.naturalWidth) return;
  const turns = Number(row.dataset.turns ?? 0);
  const shape = image.naturalWidth / image.naturalHeight;
  paper.style.aspectRatio = turns % 2 ? 1 / shape : shape;
  Object.assign(image.style, { width: `${turns % 2 ? 100 * shape : 100}%`, rotate: `${90 * turns}deg` });
}

// The next letter's page is fetched ahead, so that it is there when this one is sent.
export function show(letter) {
  row = letter;
  const pages = Number(row?.dataset.pages ?? 0);
  viewer.querySelector("output").value = pages ? (row.dataset.label ?? `Page ${row.dataset.page} of ${pages}`) : "";
  // A new element, since the old one would show the last letter until the next has loaded.
  paper.replaceChildren(pages ? imageOf(row) : "");
  paper.parentElement.hidden = !pages;
  showContent(row?.closest(".queue > li"));
  paper.parentElement.scrollTo(0, 0);
  fit();
  if (Number(row?.nextElementSibling?.dataset.pages)) ahead = imageOf(row.nextElementSibling);
}

// The message and the page scroll together, since the keys have no way to choose one.
export function scroll([right, down]) {
  viewer.scrollIntoView({ block: "nearest" }); // At the top of the list, its foot is below the window.
  for (const frame of [content, paper.parentElement]) frame.scrollBy((right * frame.clientWidth) / 3, (down * frame.clientHeight) / 3);
}

function leaf(step) {
  if (!row.dispatchEvent(new CustomEvent("viewer:leaf", { detail: step, bubbles: true, cancelable: true }))) return;
  const page = Number(row.dataset.page) + step;
  if (page < 1 || page > Number(row.dataset.pages)) return;
  row.dataset.page = page;
  show(row);
}

const ACTIONS = {
  arrowleft: () => leaf(-1),
  arrowright: () => leaf(1),
  "-": () => (zoom = Math.max(zoom - 1, 0)),
  "+": () => (zoom = Math.min(zoom + 1, ZOOMS.length - 1)),
  r: () => (row.dataset.turns = (Number(row.dataset.turns ?? 0) + 1) % 4),
};
viewer.addEventListener("click", ({ target }) => {
  if (row) ACTIONS[target.closest("button")?.dataset.key]?.();
  fit();
});
