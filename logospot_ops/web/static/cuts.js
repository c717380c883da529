// Move the cuts between a stack's pages: on a page of their own, or within the review queue's letter in hand.

const queue = document.querySelector(".queue");
const { show } = queue ? await import("./viewer.js") : {};
const { underWay } = queue ? await import("./queue.js") : {};
const moved = new WeakMap(); // For a row, the form in which a clerk has moved cuts without accepting them.
const STEPS = { arrowleft: -1, arrowright: 1, ",": -1, ".": 1 };

const cutBefore = (page) => page?.querySelector("input:enabled");

function turnTo(page) {
  page.parentElement.querySelector("[aria-current]")?.removeAttribute("aria-current");
  page.setAttribute("aria-current", "page");
  page.scrollIntoView({ block: "nearest" });
  show?.(page);
  const row = page.closest(".queue > li");
  if (row?.dataset.id === page.dataset.id) row.dataset.page = page.dataset.page;
}

function count(form) {
  const [letters, label] = [form.querySelectorAll("[name=starts]:checked").length, form.querySelector("button span")];
  if (label) label.textContent = letters > 1 ? `Accept as ${letters} letters` : "Accept as one letter";
}

// Returns whether the key is one of ours.
function press(form, key) {
  if (!form || !(key in STEPS || key === "s")) return false;
  const page = form.querySelector("[aria-current]");
  const next = STEPS[key] < 0 ? page.previousElementSibling : page.nextElementSibling;
  if (key === "s") cutBefore(page)?.click();
  else if (key.startsWith("arrow")) turnTo(next ?? page);
  else if (cutBefore(page)?.checked && cutBefore(next)?.checked === false) {
    [cutBefore(page).checked, cutBefore(next).checked] = [false, true];
    turnTo(next);
  }
  count(form);
  return true;
}

addEventListener("change", ({ target }) => target.form?.matches(".cuts") && count(target.form));
addEventListener("viewer:leaf", (event) => {
  if (press(event.target.closest(".cuts"), event.detail < 0 ? "arrowleft" : "arrowright")) event.preventDefault();
});
addEventListener("click", ({ target }) => target.closest(".cuts li") && turnTo(target.closest(".cuts li")));

const seenIn = (form) => new FormData(form).getAll("seen").join();

async function open(row) {
  const opener = row.querySelector("[data-cuts]");
  try {
    await underWay.get(row);
    if (!row.isConnected || !row.ariaCurrent) return;
    const answer = await pageOf(await ask(opener.dataset.cuts));
    let form = answer.querySelector(".cuts");
    if (!row.isConnected || !row.ariaCurrent || opener.hidden) return;
    if (form && moved.has(row) && seenIn(moved.get(row)) === seenIn(form)) form = moved.get(row);
    if (!form) return notify("caution", answer.querySelector("[data-why]").textContent, { id: "latest" });
    opener.hidden = true;
    opener.before(form); // First, so that the key c now accepts.
    row.scrollIntoView({ block: "nearest" });
    turnTo(form.querySelector(`li[data-id="${row.dataset.id}"][data-page="${row.dataset.page}"]`));
    count(form);
  } catch (refusal) {
    notify("bad", refusal.problem ?? String(refusal));
  }
}

function close(form) {
  const row = form.closest(".queue > li");
  const isMoved = [...form.querySelectorAll("[name=starts]")].some((cut) => cut.checked !== cut.defaultChecked);
  if (isMoved && !form.inert) moved.set(row, form);
  else moved.delete(row);
  form.nextElementSibling.hidden = false;
  form.remove();
}

// A form is fetched anew each time, since a neighbour's cuts may have changed its pages.
function take(row) {
  for (const form of queue.querySelectorAll(".cuts")) close(form);
  if (row?.querySelector("[data-cuts][data-proposed]") || moved.has(row)) open(row);
}

async function accept(form) {
  const options = { method: "POST", body: new FormData(form), headers: { Accept: "application/json" } };
  form.inert = true;
  queue.dispatchEvent(new Event("review:cut", { bubbles: true })); // At once, since u may follow before the answer.
  try {
    const { changed, notice } = await (await ask(form.action, options)).json();
    notify("good", notice, { id: "latest" });
    const gone = [...queue.children].filter((row) => changed.includes(row.dataset.id));
    // The letter in hand goes last, or the hand would pass through the others.
    for (const row of gone.sort((a, b) => Boolean(a.ariaCurrent) - Boolean(b.ariaCurrent))) {
      row.dispatchEvent(new Event("review:gone", { bubbles: true }));
    }
    if (form.isConnected) {
      const row = form.closest(".queue > li");
      close(form);
      show(row);
    }
  } catch (refusal) {
    form.inert = false;
    notify("bad", refusal.problem ?? String(refusal));
  }
}

if (queue) {
  queue.addEventListener("review:take", ({ target }) => take(target));
  queue.addEventListener("review:key", (event) => press(event.target.querySelector(".cuts"), event.detail) && event.preventDefault());
  queue.addEventListener("click", (event) => {
    const button = event.target.closest("[data-cuts], .cuts button");
    if (!button) return;
    event.preventDefault();
    if (button.dataset.cuts) open(button.closest(".queue > li"));
    else if (!button.form.inert) accept(button.form);
  });
  take(queue.querySelector(":scope > [aria-current]"));
} else {
  const form = document.querySelector(".cuts");
  if (form) count(form);
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    if (press(form, key)) event.preventDefault();
    else if (key === "c" && !event.repeat) form?.querySelector("button")?.click();
  });
}
