// A run's report: its switches, and the model that is looked into.

Object.assign(state, { measure: 0, inspected: data.best, shown: data.methods.map((method) => method.shown) });

/** While the chosen method is switched off, the best of the others stands in for it. */
function inspected() {
  if (state.shown[state.inspected]) return state.inspected;
  const final = (place) => data.methods[place].scores[mainMeasure.key].at(-1).value;
  const [best] = [...state.shown.keys()].filter((place) => state.shown[place]).sort((a, b) => final(b) - final(a));
  return best ?? state.inspected;
}

function inspectedModel() {
  const { label, curves, mistakes, favoured } = data.methods[inspected()];
  const scores = data.categories.map((_, place) =>
    Object.fromEntries(Object.entries(curves).map(([key, values]) => [key, values[place].at(-1)])));
  return { label, scores, mistakes, favoured };
}

function weightedTerms({ label, favoured }, place) {
  if (!favoured.length) return null;
  const shared = favoured.length < data.categories.length;
  const { terms, weights, least, kept, vocabulary } = favoured[shared ? 0 : place];
  const all = `${thousands(vocabulary)} terms`;
  if (kept === vocabulary) return null;
  if (kept != null) return note(`${label} keeps ${thousands(kept)} of ${all}, all with one weight.`);
  const share = scale(least, weights[0], 0, 100);
  return html("figure", {},
    html("h4", {}, `The terms that ${label} weights most`),
    note(`Of ${all}${shared ? ", for all classes alike" : ""}. A term may speak for or against.`),
    html("div", { class: "terms" }, terms.map((term, rank) =>
      html("div", { class: "term", style: `--share: ${share(weights[rank])}%` },
        html("span", {}, term), html("small", {}, weights[rank])))));
}

function drawModel() {
  const model = inspectedModel();
  const chart = (title, id) => html("figure", {}, html("h4", {}, title), html("div", { id }));
  drawClasses(model, (place) => [
    html("div", { class: "columns" },
      chart(["Learning curves of ", className(place)], "category-chart"),
      chart(`Precision and recall at size ${data.sizes.at(-1).spoken}`, "precision-chart")),
    html("div", { id: "terms" }, weightedTerms(model, place)),
  ]);
  const open = openClass(model);
  if (open >= 0) drawClassCharts(open);
  drawClassesByMethod(classOrder(model, state.sort, state.reversed));
  for (const part of $$("[data-inspected]")) part.hidden = Number(part.dataset.inspected) !== inspected();
}

function goToClass() {
  const row = $(".chosen");
  if (!row) return;
  jump(() => {
    row.querySelector("button").focus();
    row.scrollIntoView();
  });
}

function menu(selector, options, current, changes) {
  for (const select of $$(selector)) {
    const onchange = () => choose(changes(Number(select.value)));
    furnish(select, { onchange }, options.map(([value, name]) => html("option", { value }, name)));
    drawings.push(() => (select.value = current()));
  }
}

/** Only where methods are compared and this one is among them. Other charts' lines are parts or settings. */
function highlight(label) {
  for (const chart of $$("#differences, #curve-chart, #class")) {
    const groups = [...chart.querySelectorAll("[data-method]")];
    const isDrawn = groups.some((group) => group.dataset.method === label);
    for (const group of groups) group.classList.toggle("faded", isDrawn && group.dataset.method !== label);
  }
}

// Of a sweep, only the best point can be switched on.
const featured = [...data.methods.entries()].filter(([, method]) => method.featured);
const allAreShown = () => featured.every(([place]) => state.shown[place]);
const chips = featured.map(([place, method]) =>
  html("button", {
    onclick: () => choose({ shown: state.shown.with(place, !state.shown[place]) }),
    onpointerenter: (event) => event.pointerType === "mouse" && highlight(method.label),
    onpointerleave: () => highlight(null),
  }, swatch(method), method.label));
const everyMethod = html("button", {
  class: "screen",
  onclick: () => choose({ shown: data.methods.map((method) => method.featured && !allAreShown()) }),
});

function drawSwitches() {
  chips.forEach((chip, number) => chip.setAttribute("aria-pressed", state.shown[featured[number][0]]));
  everyMethod.textContent = allAreShown() ? "Hide all" : "Show all";
  for (const part of $$("[data-of]")) part.hidden = !state.shown[part.dataset.of];
  // They stay in view only if they leave room.
  const height = $("#switches").offsetHeight;
  const stays = $("#switches").classList.toggle("stays", height < innerHeight / 6);
  document.documentElement.style.setProperty("--covered", `${(stays ? height : 0) + 12}px`);
}

const byName = [...data.categories.entries()].map(([place, { name }]) => [place, name]);
byName.sort(([, a], [, b]) => a.localeCompare(b, "en", { numeric: true }));
menu("#measure", data.measures.map(({ name }, place) => [place, name]), () => state.measure, (measure) => ({ measure }));
menu(".inspected", featured.map(([place, { label }]) => [place, label]), inspected,
  (place) => ({ inspected: place, shown: state.shown.with(place, true) }));
menu("#category", [[-1, "(none)"], ...byName], () => openClass(inspectedModel()), (category) => ({ category }));
$("#category").after(html("button", { class: "screen", onclick: goToClass }, "Go to it"));
fill("#methods", chips, featured.length > 4 && everyMethod);
roving($("#methods"));
drawings.push(drawSwitches, drawLeads, drawDifferences, drawGainParts, drawCurves, drawModel);
