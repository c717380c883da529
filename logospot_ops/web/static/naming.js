// Choose a department by typing its name, or enough of it to leave one.

const bar = document.querySelector(".naming-a-place");
const [field, hint] = bar?.children ?? [];
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();
let buttons = [];
let before;

// The whole name counts before a name's beginning, and that before any other part.
function fitting() {
  const typed = folded(field.value);
  const tests = [(name) => name === typed, (name) => name.startsWith(typed), (name) => name.includes(typed)];
  return tests.map((fits) => buttons.filter((button) => fits(folded(button.value)))).find((found) => found.length) ?? [];
}

function tell() {
  const names = fitting().map((button) => button.value);
  hint.textContent = names.length === 1 ? `Enter sends it to ${names[0]}.` : names.join(", ") || "No department is called that.";
}

// `scope` holds a button for each department that may be chosen.
export function askForName(scope) {
  buttons = [...(scope?.querySelectorAll("[name=department]:not([data-key=g])") ?? [])];
  if (!buttons.length) return;
  before = document.activeElement;
  [bar.hidden, field.value] = [false, ""];
  field.focus({ preventScroll: true });
  tell();
}

field?.addEventListener("input", tell);
field?.addEventListener("blur", () => (bar.hidden = true));
field?.addEventListener("keydown", (event) => {
  const [only, other] = fitting();
  const isChosen = event.key === "Enter" && field.value.trim() && only && !other;
  if (!isChosen && event.key !== "Escape") return;
  event.preventDefault();
  field.blur();
  before.focus({ preventScroll: true });
  if (isChosen) only.click();
});
