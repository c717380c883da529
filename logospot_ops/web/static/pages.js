// What every page does. It runs before the page is drawn, so that the wrong theme never flashes.
"use strict";

const root = document.documentElement;
const framed = window.parent !== window;
root.classList.toggle("framed", framed);

// Airflow keeps the user's theme and time zone in the storage that we share with it.
function followAirflow() {
  root.dataset.theme = localStorage.getItem("theme") ?? "system";
  if (!root.dataset.home) return;
  const zone = JSON.parse(localStorage.getItem("timezone")) ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
  const isKept = () => document.cookie.split("; ").includes(`logospot_zone=${zone}`);
  const wasKept = isKept();
  document.cookie = `logospot_zone=${zone}; path=${root.dataset.home}; max-age=31536000; samesite=lax`;
  return zone !== root.dataset.zone && !wasKept && isKept();
}
if (followAirflow()) location.replace(location.href.split("#")[0]); // This page was made before we knew the zone.
addEventListener("storage", followAirflow);

addEventListener("load", () => {
  if (document.querySelector("[data-refresh]")) setTimeout(() => location.reload(), 1500);
});

const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const pageOf = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

// Like fetch, but any failure throws an error whose `problem` can be shown.
async function ask(address, options = {}) {
  const refusal = new Error();
  try {
    const response = await fetch(address, { ...options, headers: { "X-Requested-With": "fetch", ...options.headers } });
    if (response.ok) return response;
    refusal.problem = (await pageOf(response)).querySelector("[data-problem]") ?? `The server answered ${response.status}.`;
  } catch {
    refusal.problem = "Airflow did not answer. Reload the page to see whether it was done.";
  }
  throw refusal;
}

function note(kind, content) {
  const shown = element("div", { className: `note answer ${kind}`, role: kind === "good" ? "status" : "alert", tabIndex: -1 });
  shown.append(...[content].flat());
  return shown;
}

// A notice stays in view until it is closed, or until another with its id takes its place.
function notify(kind, content, { id, undo } = {}) {
  const text = element("div");
  text.append(...[content].flat());
  const notice = note(kind, text);
  if (id) document.getElementById(id)?.remove();
  if (id) notice.id = id;
  // A second click of a double click would undo the decision before.
  if (undo) notice.append(element("button", { textContent: "Undo", onclick: (event) => event.detail < 2 && undo() }));
  notice.append(element("button", { textContent: "×", ariaLabel: "Close", className: "close" }));
  document.getElementById("notices").append(notice);
  notice.scrollIntoView({ block: "nearest" });
}
addEventListener("click", ({ target }) => target.matches("#notices .close") && target.parentElement.remove());

// Forms are sent from here, so that a refusal shows beside what was typed and none of it is lost.
// data-then: go where the answer leads (the default), "reload", "show" the answer's results, "renew" the
// results from where the answer leads, or "tell" in place of the form's section and renew what data-results names.
addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (root.ariaBusy) return;
  const body = new FormData(form, event.submitter);
  const companion = document.getElementById(form.dataset.with);
  if (companion && !companion.reportValidity()) return;
  for (const field of companion ? new FormData(companion) : []) body.append(...field);

  root.ariaBusy = "true";
  document.querySelector("form > [role=alert].answer")?.remove();
  try {
    const response = await ask(form.action, { method: "POST", body });
    const [then, onward] = [form.dataset.then, response.headers.get("Location")];
    if (!then) return location.assign(onward);
    if (then === "reload") return location.reload();
    if (then === "tell") form.closest("section").replaceWith(note("good", takeNotice()));
    if (then === "renew") notify("good", takeNotice(), { id: "latest" });
    const answer = await pageOf(then === "show" ? response : await ask(onward));
    const id = form.dataset.results ?? "results";
    if (then !== "tell" || form.dataset.results) document.getElementById(id).replaceWith(answer.getElementById(id));
  } catch (refusal) {
    const problem = refusal.problem ?? String(refusal);
    form.appendChild(note(problem.dataset?.problem || "bad", problem)).scrollIntoView({ block: "nearest" });
  }
  root.ariaBusy = null;
});
addEventListener("pageshow", (event) => event.persisted && (root.ariaBusy = null)); // After Back.

// A link to one of Airflow's own pages would open Airflow within our frame. A frame may not load a page in
// its parent, so Airflow's router is given the address, as by the browser's Back button.
addEventListener("click", (event) => {
  const link = event.target.closest("a[data-airflow]");
  if (!link || !framed || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  parent.history.pushState(null, "", link.href);
  parent.dispatchEvent(new PopStateEvent("popstate"));
});

// The notice that the next page would have shown.
function takeNotice() {
  const [, text] = document.cookie.match(/logospot_notice=%2B([^;]*)/) ?? [, "Done."];
  document.cookie = `logospot_notice=; path=${root.dataset.home}; max-age=0`;
  return decodeURIComponent(text);
}

// A Sender field offers the known names that fit what is typed.
async function offerSenders({ target }) {
  if (target.list?.id !== "senders") return;
  const name = target.value;
  const names = await ask(`${root.dataset.home}senders?${new URLSearchParams({ name })}`).then((answer) => answer.json(), () => []);
  if (name === target.value) target.list.replaceChildren(...names.map((value) => element("option", { value })));
}
addEventListener("focusin", offerSenders);
addEventListener("input", offerSenders);
