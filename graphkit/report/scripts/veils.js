// Words from posts are blurred until they are asked for: all at once, or for the nearest [data-scope] around them.
// They are blurred by being inert, which also keeps them from a screen reader, from selection and from the browser's search.

const showAll = byId("show-all");

function veiled(text) {
  const made = element("bdi", "veiled", text);
  made.inert = true;
  return made;
}

function isShown(part) {
  const choice = part.closest("[data-scope]").dataset.scope;
  return choice ? choice === "shown" : showAll.checked;
}

/** Call this on whatever was just put into the page. */
function updateVeils(root) {
  for (const part of root.querySelectorAll(".veiled")) part.inert = !isShown(part);
  for (const button of root.querySelectorAll("[data-reveal]")) {
    button.textContent = `${isShown(button) ? "Hide" : "Show"} ${button.dataset.reveal}`;
  }
}

function startVeils() {
  showAll.addEventListener("change", () => {
    for (const scope of document.querySelectorAll("[data-scope]")) scope.dataset.scope = "";
    updateVeils(document);
  });
  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-reveal]");
    if (!button) return;
    const scope = button.closest("[data-scope]");
    scope.dataset.scope = isShown(button) ? "hidden" : "shown";
    updateVeils(scope);
  });
}
