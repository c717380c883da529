// Work through the review queue or an inbox by keyboard. A letter leaves the screen at once, and comes back if the server refuses.
//
// A key clicks what has it as data-key: in the bar of ticked letters, in the letter in hand, or in the viewer.
// Before that, the letter sends "review:key" with the key as its detail, which another script may cancel.

import { askForName } from "./naming.js";
import { inHand, move, putBack, remove, take, ticked, underWay, untick } from "./queue.js";
import { scroll } from "./viewer.js";

const home = document.documentElement.dataset.home;
const MOVES = { arrowdown: 1, j: 1, arrowup: -1, k: -1 };
const SAME_KEYS = { "=": "+", h: "arrowleft", l: "arrowright", backspace: "delete" };
const { desk, digits: DIGITS } = document.querySelector(".queue").dataset;
const SCROLLS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };
const undoable = [];
let digits = ""; // Of a department's number, while more are to come.

const named = (letters) => (letters.length === 1 ? letters[0].ariaLabel : counted(letters.length, "document"));

// Requests go out at once, so that leaving the page loses none. Only one about the same letter has to wait.
// `concerning` is asked then which of the letters are left.
function request(action, letters, fields, concerning, onRefusal) {
  const earlier = letters.map((row) => underWay.get(row));
  const done = Promise.all(earlier).then(async () => {
    const concerned = concerning();
    if (!concerned.length) return;
    const body = new URLSearchParams([...fields, ["desk", desk], ...concerned.map((row) => ["seen", row.dataset.seen])]);
    try {
      const options = { method: "POST", body, keepalive: true, priority: "high", headers: { Accept: "application/json" } };
      const { refused, remark, revised } = await (await ask(home + action, options)).json();
      for (const row of concerned) row.dataset.seen = revised[row.dataset.id] ?? row.dataset.seen;
      if (remark) notify("good", remark, { id: "remark" });
      for (const { id, why, seen } of refused) {
        const row = letters.find((letter) => letter.dataset.id === id);
        if (seen) row.dataset.seen = seen;
        onRefusal([row], Boolean(seen), why);
      }
    } catch (refusal) {
      onRefusal(concerned, !action.endsWith("undo"), refusal.problem ?? String(refusal));
    }
  });
  for (const row of letters) underWay.set(row, done);
  done.then(() => {
    for (const row of letters) if (underWay.get(row) === done) underWay.delete(row);
    document.body.classList.toggle("saving", underWay.size > 0);
  });
  document.body.classList.add("saving");
}

function dropQuestion() {
  document.getElementById("question")?.remove();
  digits = "";
}

// A file of several letters goes whole only after a yes, which no key for a department can give by mistake.
function sendOrAsk(letters, fields) {
  const stacks = letters.filter((row) => row.dataset.letters > 1);
  if (!stacks.length) return send(letters, fields);
  const yes = element("button", { textContent: `y: Send it whole to ${fields.get("department")}` });
  yes.dataset.key = "y";
  yes.onclick = () => {
    dropQuestion();
    fields.set("whole", "on");
    send(letters.filter((row) => row.isConnected), fields);
  };
  const holds = stacks.map((row) => `${row.ariaLabel} seems to hold ${row.dataset.letters} letters. `);
  notify("caution", [...holds, "Nothing was sent. Cut it, or ", yes], { id: "question" });
}

// Without a department among the fields, the letters are marked as done.
function send(letters, fields) {
  const decision = { letters, department: fields.get("department") };
  undoable.push(decision);
  untick(letters);
  remove(letters);
  tell(decision);
  request(decision.department ? "review/send" : "inbox/done", letters, fields, () => letters, (refused, waits, why) => {
    decision.letters = decision.letters.filter((row) => !refused.includes(row));
    if (waits) putBack(refused);
    else drop(refused);
    if (decision === undoable.at(-1)) tell(decision);
    const what = decision.department ? `sent to ${decision.department}` : "marked as done";
    notify("bad", [`Not ${what}: ${named(refused)}. `, why]);
  });
}

function tell({ letters, department }) {
  if (!letters.length) return document.getElementById("latest")?.remove();
  const what = department === "discarded" ? `discards ${named(letters)}` : `delivers ${named(letters)} to ${department}`;
  notify("good", department ? `The next run ${what}.` : `Done: ${named(letters)}.`, { id: "latest", undo });
}

function undo() {
  const decision = undoable.pop();
  if (!decision) return notify("caution", "There is nothing more to undo here.", { id: "latest" });
  const { letters, department } = decision;
  document.getElementById("remark")?.remove();
  if (!letters) return notify("caution", "Cuts cannot be undone. Correct them on a letter's page after the next run.", { id: "latest" });
  if (!letters.length) return notify("caution", "That was not sent, so there is nothing to undo.", { id: "latest" });
  putBack(letters);
  notify("good", `Undone: ${named(letters)} ${letters.length === 1 ? "is" : "are"} back.`, { id: "latest" });
  const [action, fields] = department ? ["review/undo", [["department", department]]] : ["inbox/undo", []];
  request(action, letters, fields, () => decision.letters, (refused, waits, why) => {
    if (waits) return; // Somebody else has undone it.
    drop(refused);
    document.getElementById("latest")?.remove();
    notify("bad", [`Not undone: ${named(refused)}. `, why]);
  });
  take(letters[0]); // After the request, for which the letter's cuts must wait.
}

// For letters that leave unasked. The hand is left empty, since a key may be on its way for one of them.
function drop(letters) {
  if (letters.includes(inHand)) take(undefined);
  remove(letters);
}

// A click, not the submit, since only a click says whether it is the second of a double click.
addEventListener("click", async (event) => {
  const [button, link] = ["[data-decides] button", "a[href]"].map((what) => event.target.closest(what));
  if (button) {
    event.preventDefault();
    if (event.detail > 1) return; // The next letter has moved under the pointer.
    const fields = new FormData(button.form, button);
    if (button.dataset.sender) fields.set("sender", button.dataset.sender);
    const row = button.closest(".queue > li");
    if (row) take(row);
    button.form.elements.always.checked = false;
    sendOrAsk(row ? [row] : ticked(), fields);
  } else if (link && underWay.size && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault(); // So that a refusal is seen, and Back finds the queue as it was left.
    const refusals = () => document.querySelectorAll("#notices .bad").length;
    const before = refusals();
    await Promise.all(underWay.values());
    if (refusals() <= before) location.assign(link.href);
  }
});

addEventListener("review:cut", () => undoable.push({}));
addEventListener("review:take", dropQuestion);

addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("textarea, select, input:not([type=checkbox])");
  if (event.ctrlKey || event.metaKey || event.altKey || isTyping) return;
  let key = SAME_KEYS[event.key.toLowerCase()] ?? event.key.toLowerCase();
  if (event.shiftKey && key in SCROLLS) {
    event.preventDefault();
    return scroll(SCROLLS[key]);
  }
  const isDigit = /^[0-9]$/.test(key);
  if (isDigit && event.repeat) return;
  if (isDigit) key = digits + key;
  if (!["y", "shift", "tab", "enter", " "].includes(key)) dropQuestion();
  if (isDigit && key.length < DIGITS) {
    digits = key;
    return notify("caution", `Department ${key}…`, { id: "question" });
  }
  if (key === "/") {
    event.preventDefault();
    return askForName(document.querySelector("#several.ready") ?? inHand);
  }
  const asked = new CustomEvent("review:key", { detail: key, bubbles: true, cancelable: true });
  if (inHand?.dispatchEvent(asked) === false) return event.preventDefault();
  const scopes = [document.getElementById("question"), document.querySelector("#several.ready"), inHand, document.querySelector(".viewer")];
  const control = scopes.map((scope) => scope?.querySelector(`[data-key="${CSS.escape(key)}"]`)).find(Boolean);
  if (!(key in MOVES || key === "u" || control)) return;
  event.preventDefault();
  if (key in MOVES) move(MOVES[key]);
  else if (event.repeat) return; // A key held down must not send the whole queue.
  else if (control) control.click();
  else undo();
});
