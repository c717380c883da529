// The rows of the review queue or an inbox, the letter in hand and the ticks. All go by the letter, never by its position.
//
// Other scripts can listen for "review:take", which a row sends when it comes into hand, and can send
// "review:gone" from a row that no longer waits, or "review:cut" from the list when cuts were accepted.

import { show } from "./viewer.js";

const list = document.querySelector(".queue");
const several = document.getElementById("several");
const furtherButton = document.getElementById("further");
const ROWS_AHEAD = 30;
const STORE = `logospot-${list.dataset.desk}`;
let further = Number(list.dataset.further);
let last = list.lastElementChild?.dataset;
let loading = false;
let lastPlace = "";
export let inHand;
export const underWay = new Map(); // Each row's latest request.

const rows = () => [...list.children];
const placeOf = (row) => row.dataset.place;
const firstAfter = (place) => rows().find((row) => placeOf(row) > place);
const tickOf = (row) => row.querySelector("[data-key=x]");
export const ticked = () => rows().filter((row) => tickOf(row)?.checked);

export function take(row) {
  if (row !== inHand) {
    inHand?.removeAttribute("aria-current");
    inHand = row;
    show(row);
    if (row) lastPlace = placeOf(row);
    row?.setAttribute("aria-current", "true");
    row?.dispatchEvent(new Event("review:take", { bubbles: true }));
  }
  if (row && !row.contains(document.activeElement)) {
    row.focus({ preventScroll: true });
    row.scrollIntoView({ block: "nearest" });
  }
  update();
}

export function move(step) {
  const next = step > 0 ? inHand?.nextElementSibling : inHand?.previousElementSibling;
  take(next ?? inHand ?? firstAfter(lastPlace) ?? rows().at(-1));
}

export function remove(letters) {
  for (const row of letters) row.remove();
  // At the end of what is loaded, the hand waits for the rest and does not turn back to skipped letters.
  if (letters.includes(inHand)) take(firstAfter(lastPlace) ?? (further ? undefined : rows().at(-1)));
  else take(inHand);
}

export function putBack(letters) {
  for (const row of letters) if (!row.isConnected) list.insertBefore(row, firstAfter(placeOf(row)) ?? null);
  update();
}

export function untick(letters) {
  for (const row of letters) tickOf(row).checked = false;
}

function update() {
  const [all, count] = [rows(), ticked().length];
  const total = all.length + further;
  document.querySelector("h1").textContent = `${counted(total, "document")} ${list.dataset.pile}`;
  Object.assign(document.querySelector(".top [aria-current] .badge") ?? {}, { textContent: total.toLocaleString("en"), hidden: !total });
  document.querySelector(".desk").hidden = !total;
  document.getElementById("clear").hidden = total > 0;
  furtherButton.hidden = !further;
  if (several) {
    several.classList.toggle("ready", count > 0);
    several.querySelector("output").value = count ? `Send the ${count} ticked to` : "Tick several to send them at once";
    Object.assign(several.elements.all, { checked: count > 0 && count === all.length, indeterminate: count % all.length > 0 });
  }
  const ticks = ticked().map((row) => row.dataset.id);
  sessionStorage.setItem(STORE, JSON.stringify({ place: lastPlace, ticks }));
  if (all.filter((row) => placeOf(row) > lastPlace).length < ROWS_AHEAD) loadFurther();
}

async function loadFurther() {
  if (loading || !further) return;
  loading = true;
  try {
    const more = (await pageOf(await ask(`${location.pathname}?${last.after}`))).querySelector(".queue");
    further = Number(more.dataset.further);
    last = more.lastElementChild?.dataset ?? last;
    list.append(...more.children);
    const address = new URL(location);
    address.searchParams.set("rows", list.children.length);
    history.replaceState(null, "", address);
    loading = false;
    update();
  } catch (refusal) {
    loading = false;
    notify("bad", refusal.problem ?? String(refusal), { id: "not-loaded" });
  }
}

// After Back or a reload. If the letter has gone meanwhile, none is in hand, so that no key sends another.
function resume() {
  const isReturn = performance.getEntriesByType("navigation")[0].type !== "navigate";
  const saved = isReturn && JSON.parse(sessionStorage.getItem(STORE));
  if (!saved?.place) return take(rows()[0]);
  for (const row of rows()) if (tickOf(row)) tickOf(row).checked = saved.ticks.includes(row.dataset.id);
  lastPlace = saved.place;
  take(rows().find((row) => placeOf(row) === lastPlace));
  if (!inHand && rows().length) notify("caution", "The letter that you had in hand no longer waits. Press ↓ to go on.", { id: "latest" });
}

// The mouse takes a letter only with its click. Taking moves the rows, which would put another button under it.
let isPressed = false;
const takeAt = ({ target }) => take(target.closest(".queue > li") ?? inHand);
list.addEventListener("mousedown", () => (isPressed = true));
for (const end of ["mouseup", "dragend", "keydown"]) addEventListener(end, () => (isPressed = false), true);
list.addEventListener("focusin", (event) => isPressed || takeAt(event));
list.addEventListener("click", takeAt, true);
list.addEventListener("review:gone", ({ target }) => remove([target]));
list.addEventListener("change", update);
furtherButton.addEventListener("click", loadFurther);
several?.elements.all.addEventListener("change", ({ target }) => {
  for (const row of rows()) tickOf(row).checked = target.checked;
  update();
});
addEventListener("pageshow", (event) => event.persisted && location.reload());
history.scrollRestoration = "manual";
resume();
