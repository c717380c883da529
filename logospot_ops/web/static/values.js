// An invoice's values: the field in hand shows its mark, and takes the value that is clicked on the page.

const form = document.querySelector(".values form");
const sheet = document.querySelector(".sheet");
let field;

form?.addEventListener("focusin", ({ target }) => {
  if (target.type !== "text") return;
  field = target;
  for (const mark of document.querySelectorAll("rect[data-value]")) mark.classList.toggle("chosen", mark.dataset.value === field.name);
  sheet?.classList.toggle("picking", !field.readOnly);
});

sheet?.addEventListener("click", async ({ clientX, clientY }) => {
  if (!field || field.readOnly) return;
  const [chosen, image] = [field, sheet.querySelector("img")];
  const { left, top, width } = image.getBoundingClientRect();
  const [x, y] = [clientX - left, clientY - top].map((offset) => Math.round((offset * image.getAttribute("width")) / width));
  const address = `${form.dataset.ask}?${new URLSearchParams({ name: chosen.name, x, y })}`;
  const value = await ask(address).then((answer) => answer.json(), () => null);
  form.querySelector("output").value = value ? "" : "No such value can be read there. Type it.";
  if (value) [chosen.value, form.elements[`${chosen.name}_at`].value] = [value, [form.dataset.page, x, y]];
  chosen.focus({ preventScroll: true });
});
