// Back cannot send a file again, so the logo is kept in the history and searched for anew.

const form = document.querySelector("[name=logo]").form;
const { logo, everything } = form.elements;

form.addEventListener("submit", async () => {
  const [file] = logo.files;
  history.replaceState({ name: file.name, bytes: await file.arrayBuffer(), everything: everything.checked }, "");
});

if (history.state?.bytes) {
  const kept = new DataTransfer();
  kept.items.add(new File([history.state.bytes], history.state.name));
  logo.files = kept.files;
  everything.checked = history.state.everything;
  form.requestSubmit();
}
