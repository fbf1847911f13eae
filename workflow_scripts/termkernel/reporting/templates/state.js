// What the reader has chosen, and when the page is drawn from it. Nothing else holds a choice.

const json = $("#data").textContent;
const data = JSON.parse(json);
const state = {};
const drawings = [];
let printing = false;

/** Redrawing replaces elements, so the focus goes back to the one with the same key. */
function draw() {
  const key = document.activeElement?.dataset.key;
  for (const drawing of drawings) drawing();
  if (key) $(`[data-key="${key}"]`)?.focus({ preventScroll: true });
}

function choose(changes) {
  Object.assign(state, changes);
  draw();
  remember();
}

/** Paper is narrower than most windows, and has nothing to unfold. */
function prepareForPrint(wanted) {
  document.body.classList.toggle("printing", (printing = wanted));
  for (const details of $$(wanted ? "details:not([open], .screen)" : "details.unfolded")) {
    details.classList.toggle("unfolded", (details.open = wanted));
  }
  draw();
}

function start() {
  addEventListener("beforeprint", () => prepareForPrint(true));
  addEventListener("afterprint", () => prepareForPrint(false));
  draw();
  followHistory();
  let width = $("main").clientWidth;
  addEventListener("resize", () => {
    if (!printing && width !== (width = $("main").clientWidth)) draw();
  });
}
