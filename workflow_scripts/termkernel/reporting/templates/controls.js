// The switches, and what each of them redraws.

/** Fill the menus of one part of the state; return the function that sets it. */
function menu(selector, key, names, redraw) {
  const menus = document.querySelectorAll(selector);
  function choose(place) {
    state[key] = place;
    for (const select of menus) select.value = place;
    redraw();
  }
  for (const select of menus) {
    const options = names.map((name, place) => html("option", { value: place }, name));
    furnish(select, { onchange: () => choose(Number(select.value)) }, options).value = state[key];
  }
  return choose;
}

function highlight(method) {
  for (const group of document.querySelectorAll("[data-method]")) {
    group.classList.toggle("faded", Boolean(method?.shown) && group.dataset.method !== method.label);
  }
}

const chips = data.methods.map((method) =>
  html("button", {
    onclick() {
      method.shown = !method.shown;
      drawCharts();
    },
    onpointerenter: () => highlight(method),
    onpointerleave: () => highlight(null),
  }, swatch(method), method.label));

const everyMethod = html("button", {
  onclick() {
    const shown = shownMethods().length < data.methods.length;
    for (const method of data.methods) method.shown = shown;
    drawCharts();
  },
});

function drawCharts() {
  chips.forEach((chip, place) => chip.setAttribute("aria-pressed", data.methods[place].shown));
  everyMethod.textContent = shownMethods().length < data.methods.length ? "Show all" : "Hide all";
  drawCurves();
  drawDifferences();
  drawCategoryTable(chooseCategory);
  drawCategoryCharts();
}

function drawModel() {
  drawTerms();
  drawMistakes();
  drawConfusions();
}

const chooseCategory = menu("#category", "category", data.categories.map((c) => c.name), () => {
  drawCategoryCharts();
  drawTerms();
  drawMistakes();
});
menu("#measure", "measure", data.measures.map((m) => m.name), drawCharts);
menu(".inspected", "inspected", data.methods.map((m) => m.label), drawModel);
fill("#methods", chips, data.methods.length > 4 && everyMethod);
drawCharts();
drawModel();

let drawnWidth = $("main").clientWidth;
new ResizeObserver(() => {
  if ($("main").clientWidth === drawnWidth) return;
  drawnWidth = $("main").clientWidth;
  requestAnimationFrame(drawCharts);
}).observe($("main"));
