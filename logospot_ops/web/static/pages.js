// What every page does. It runs before the page is drawn, so that the wrong theme never flashes.
"use strict";

const root = document.documentElement;
const framed = window.parent !== window;
root.classList.toggle("framed", framed);

// Airflow keeps the user's theme and time zone in the storage that we share with it.
function followAirflow() {
  root.dataset.theme = localStorage.getItem("theme") ?? "system";
  const zone = JSON.parse(localStorage.getItem("timezone")) ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
  if (root.dataset.home) document.cookie = `logospot_zone=${zone}; path=${root.dataset.home}; samesite=lax`;
}
followAirflow();
addEventListener("storage", followAirflow);

addEventListener("load", () => {
  if (document.querySelector("[data-refresh]")) setTimeout(() => location.reload(), 1500);
});

// Forms are sent from here, so that a refusal shows beside what was typed and none of it is lost.
// data-then: go where the answer leads (the default), "reload", "tell" in the form's place, or "show" its results.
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
  document.querySelector("[role=alert].answer")?.remove();
  try {
    const response = await fetch(form.action, { method: "POST", body, headers: { "X-Requested-With": "fetch" } });
    if (response.ok && !form.dataset.then) return location.assign(response.headers.get("Location"));
    if (response.ok && form.dataset.then === "reload") return location.reload();
    const answer = new DOMParser().parseFromString(await response.text(), "text/html");
    if (!response.ok) refuse(form, answer.querySelector("[data-problem]") ?? `The server answered ${response.status}.`);
    else if (form.dataset.then === "show") document.getElementById("results").replaceWith(answer.getElementById("results"));
    else tell(form);
  } catch {
    refuse(form, "Airflow did not answer. Reload the page to see whether it was done.");
  }
  root.ariaBusy = null;
});
addEventListener("pageshow", (event) => event.persisted && (root.ariaBusy = null)); // After Back.

function note(kind, role, content) {
  const element = Object.assign(document.createElement("div"), { className: `note answer ${kind}`, role, tabIndex: -1 });
  element.append(content);
  return element;
}

function refuse(form, problem) {
  const refusal = note(problem.dataset?.problem || "bad", "alert", problem);
  form.append(refusal);
  refusal.scrollIntoView({ block: "nearest" });
}

// The notice that the next page would have shown.
function tell(form) {
  const [, text] = document.cookie.match(/logospot_notice=%2B([^;]*)/) ?? [, "Done."];
  document.cookie = `logospot_notice=; path=${root.dataset.home}; max-age=0`;
  const told = note("good", "status", decodeURIComponent(text));
  form.replaceWith(told);
  told.focus();
}
