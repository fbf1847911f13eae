// Each function draws one part of the page from the data and the state of the switches.

const data = JSON.parse($("#data").textContent);
const state = { measure: 0, category: 0, inspected: data.best };

const shownMethods = () => data.methods.filter((method) => method.shown);
const measure = () => data.measures[state.measure];
const sizeStops = data.sizes.map(({ name, documents }) => ({
  at: Math.log(documents),
  text: name === "all" ? `all (${documents})` : name,
  title: `with ${thousands(documents)} labels`,
}));

/** A single category has no averaging and no accuracy. */
function categoryMeasure() {
  const key = measure().key.replace(/^m[ai]cro_/, "").replace("accuracy", "f1");
  const names = { f1: "F", precision: "Precision", recall: "Recall", break_even: "Break-even" };
  return { key, name: names[key] };
}

function drawCurves() {
  const { key, name } = measure();
  const series = shownMethods().map((method) => ({ method, points: method.scores[key] }));
  const height = innerWidth < 640 ? 320 : 400;
  lineChart("#curve-chart", { stops: sizeStops, series, xTitle: "Labelled documents", yTitle: name, height });
  fill("#score-table", table(name, data.sizes.map((size) => size.name), series.map(({ method, points }) =>
    html("tr", {}, heading(method.label), points.map((point) =>
      html("td", {}, score(point.value), html("small", {}, interval(point, score))))))));
}

function drawDifferences() {
  if (data.methods.length === 1) return;
  const others = shownMethods().filter((method) => method !== data.methods[data.baseline]);
  if (!others.length) return fill("#differences", note("Switch on another method above."));
  const panels = data.sizes.map((size) => html("div", {}, html("h4", {}, `Size ${size.spoken}`)));
  fill("#differences", panels);
  const { key, name } = measure();
  const width = panels[0].clientWidth;
  panels.forEach((panel, size) => {
    const rows = others.map((method) => ({ method, estimate: method.differences[key][size] }));
    panel.append(intervalPanel(rows, `${name} at size ${data.sizes[size].spoken}`, width));
  });
}

function drawCategoryTable(choose) {
  const { key, name } = categoryMeasure();
  const methods = shownMethods();
  // With folds, every document both trains and tests.
  const counts = data.folds ? { test: "Documents" } : { training: "Training", test: "Test" };
  const rows = data.categories.map((category, place) => {
    const values = methods.map((method) => method.curves[key][place].at(-1));
    const best = Math.max(...values);
    const button = { class: "name", title: category.name, onclick: () => choose(place) };
    return html("tr", {},
      heading(html("button", button, category.name)),
      Object.keys(counts).map((part) => html("td", {}, html("small", {}, thousands(category[part])))),
      values.map((value) => html("td", {},
        category.test ? html(value && value === best ? "b" : "span", {}, score(value)) : "–")));
  });
  fill("#category-table-title", `${name} at size ${data.sizes.at(-1).spoken}`);
  const columns = [...Object.values(counts), ...methods.map((method) => method.label)];
  fill("#category-table", table("Category", columns, rows));
}

function drawCategoryCharts() {
  document.querySelectorAll("#category-table tr").forEach((row, place) =>
    row.classList.toggle("chosen", place - 1 === state.category));
  if (!data.categories[state.category].test) {
    for (const chart of ["#category-chart", "#precision-chart"]) {
      fill(chart, note("No test document has this category."));
    }
    return;
  }
  const { key, name } = categoryMeasure();
  const seriesOf = (values) => shownMethods().map((method) =>
    ({ method, points: values(method)[state.category].map((value) => ({ value })) }));
  lineChart("#category-chart", {
    stops: sizeStops, series: seriesOf((method) => method.curves[key]),
    xTitle: "Labelled documents", yTitle: name, height: 280,
  });
  const stops = data.recalls.map((at, place) =>
    ({ at, text: place % 8 ? "" : at.toFixed(1), title: `at recall ${score(at)}` }));
  lineChart("#precision-chart", {
    stops, series: seriesOf((method) => method.precisions),
    xTitle: "Recall", yTitle: "Precision", height: 280, markers: false,
  });
}

function drawTerms() {
  const { label, favoured } = data.methods[state.inspected];
  if (!favoured.length) return fill("#terms", note(`${label} works on vectors that have no terms.`));
  const shared = favoured.length < data.categories.length;
  const { terms, weights, least, kept, vocabulary } = favoured[shared ? 0 : state.category];
  const all = `${thousands(vocabulary)} terms`;
  if (kept === vocabulary) return fill("#terms", note(`${label} gives all ${all} the same weight.`));
  if (kept != null) {
    return fill("#terms", note(`${label} keeps ${thousands(kept)} of ${all}, all with one weight.`));
  }
  const share = scale(least, weights[0], 0, 100);
  fill("#terms",
    note(`The heaviest of ${all}${shared ? ", for all categories alike" : ""}. A term may speak for or against.`),
    terms.map((term, place) =>
      html("div", { class: "term", style: `--share: ${share(weights[place])}%` },
        html("span", {}, term), html("small", {}, weights[place]))));
}

function drawMistakes() {
  const names = (labels) => labels.join(", ") || "none";
  function quote({ row, score, predicted }) {
    const { id, labels, text } = data.documents[row];
    const facts = [
      `Document ${id}`,
      score == null ? "untrained" : `score ${score.toFixed(2).replace("-", "−")}`,
      `labelled ${names(labels)}`,
      `predicted ${names(predicted.map((place) => data.categories[place].name))}`,
    ];
    return html("div", { class: "mistake" }, note(facts.join(" · ")), html("p", { dir: "auto" }, text));
  }
  const { false_alarms, misses } = data.methods[state.inspected].mistakes[state.category];
  for (const [selector, { count, worst }] of [["#false-alarms", false_alarms], ["#misses", misses]]) {
    fill(selector, note(count ? `The worst ${worst.length} of ${thousands(count)}.` : "None."), worst.map(quote));
  }
}

function drawConfusions() {
  const { confusions } = data.methods[state.inspected];
  if (!confusions) return;
  const classes = data.categories.map((category) => category.name);
  const names = [...classes, "(another class)"];
  const matrix = names.map(() => classes.map(() => 0));
  for (const [actual, predicted, count] of confusions) matrix[actual][predicted] = count;

  const rows = matrix.map((counts, actual) => {
    const total = counts.reduce((sum, count) => sum + count);
    return total > 0 && html("tr", {}, heading(clipped(names[actual])), counts.map((count, predicted) => {
      if (!count) return html("td");
      const hue = actual === predicted ? "86 180 233" : "230 159 0";
      return html("td", {
        style: `background: rgb(${hue} / ${0.08 + (0.8 * count) / total})`,
        title: `${names[actual]} taken for ${names[predicted]}: ${count} of ${total}`,
      }, count);
    }));
  });
  $("#confusion-matrix").classList.toggle("dense", classes.length > 15);
  fill("#confusion-matrix", table("", classes.map(clipped), rows));
  const worst = confusions
    .filter(([actual, predicted]) => actual !== predicted)
    .sort((a, b) => b[2] - a[2])
    .slice(0, 3)
    .map(([actual, predicted, count]) => `${names[actual]} taken for ${names[predicted]} (${count})`);
  fill("#worst-confusions", worst.length ? `Most often: ${worst.join("; ")}.` : "No mistakes.");
}
