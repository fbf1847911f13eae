// The parts of a run's report that follow the metric and the methods that are switched on.

const MOST_RIVALS_NAMED = 4;

const shownMethods = () => data.methods.filter((_, place) => state.shown[place]);
const measure = () => data.measures[state.measure];
const [mainMeasure] = data.measures; // of the verdicts
const baseline = data.methods[data.baseline];
const rivals = data.methods.filter((method) => method.featured && method !== baseline);
const sizeStops = data.sizes.map(({ name, documents, place }) => ({
  at: Math.log(place),
  text: Number(name) === documents ? name : `${name} (${documents})`,
  title: `with ${thousands(documents)} labels`,
}));

/** A single class has no averaging and no accuracy. */
function classMeasure() {
  const key = measure().key.replace(/^m[ai]cro_/, "").replace("accuracy", "f1");
  const names = { f1: "F", precision: "Precision", recall: "Recall", break_even: "Break-even" };
  return { key, name: names[key] };
}

/** A verdict is over all methods, or hiding a rival would make a winner. */
function drawLeads() {
  const [{ key, name, spoken }, methods] = [measure(), data.methods];
  const compared = methods.length > 1;
  const tested = compared && key === mainMeasure.key;

  function verdict(best, size) {
    const others = methods.filter((other) => other !== best && other.scores[key][size]);
    if (!others.length) return "No other has this size";
    if (best.scores[key][size].low == null) return "Cannot be told";
    const unbeaten = others.filter((other) => !best.beats[size].includes(methods.indexOf(other)));
    if (!unbeaten.length) return [html("b", { class: "good" }, "Yes"), ", over every other"];
    const names = unbeaten.map((rival) => rival.label);
    if (names.length > MOST_RIVALS_NAMED) names.splice(3, Infinity, `${names.length - 3} more`);
    return named(`Not proven over ${new Intl.ListFormat("en-GB").format(names)}`);
  }

  const rows = data.sizes.map((size, place) => {
    const value = (method) => method.scores[key][place].value;
    const [best, ...others] = methods.filter((method) => method.scores[key][place]).sort((a, b) => value(b) - value(a) || (b === baseline) - (a === baseline));
    const tied = others.filter((other) => value(other) === value(best)).length;
    return html("tr", {},
      html("th", {}, size.name),
      html("td", { class: "text" }, html("b", {}, named(best.label)), tied > 0 && [" ", html("small", {}, `tied with ${tied} other${tied > 1 ? "s" : ""}`)]),
      withInterval(best.scores[key][place], score),
      compared && (best === baseline ? cell("–") : withInterval(best.differences[key][place], signed)),
      tested && html("td", { class: "text" }, verdict(best, place)));
  });
  const header = [html("th", {}, "Size"), heading("Best"), html("th", {}, name), compared && html("th", { class: "prose" }, `Over ${baseline.label}`), tested && heading("Is the lead real?")];
  fill("#leads", html("figure", {},
    html("h3", {}, `The best method at each size, by ${spoken}`),
    table(header, rows),
    note([baseline.scores[key].some((each) => each?.low != null) && "Grey figures are 95% intervals.", compared && ` All ${methods.length} methods count here, whatever the switches say.`, compared && !tested && ` Leads over all others are tested for ${mainMeasure.spoken} only; the setting evaluation.measure changes that.`].filter(Boolean))));
}

function drawDifferences() {
  if (!rivals.length) return;
  const [{ key, name }, others] = [measure(), shownMethods().filter((method) => method !== baseline)];
  fill("#differences-title", `${name}: the difference from ${baseline.label}`);
  fill("#differences", !others.length ? note("Switch on another method above.") : data.sizes.map((size, place) => {
    const rows = others.map((method) => ({ method, estimate: method.differences[key][place] })).filter(({ estimate }) => estimate);
    return rows.length > 0 && html("figure", {}, intervalPanel(`Size ${size.spoken}`, rows));
  }));
  fill("#difference-table", bySize(name, others, (method) => method.differences[key].map((each) => withInterval(each, signed))));
}

const PARTS = {
  whole: { label: "Whole gain", colour: "#000000", dashes: [1, 1.5], marker: "o" },
  ranking: { label: "Ranking", colour: "#0072B2", dashes: [], marker: "^" },
  threshold: { label: "Threshold", colour: "#D55E00", dashes: [], marker: "s" },
};

function drawGainParts() {
  if (!rivals.length) return;
  const title = `Gain in ${mainMeasure.spoken}`;
  const rows = [];
  for (const method of shownMethods().filter((each) => each !== baseline)) {
    const estimates = { whole: method.differences[mainMeasure.key], ...method.parts };
    const series = Object.entries(PARTS).map(([part, look]) =>
      ({ method: look, points: estimates[part].map((each) => (each && part === "whole" ? { value: each.value } : each)) }));
    const chart = { stops: sizeStops, series, xTitle: "Labelled documents", yTitle: title, height: 240, gains: true };
    lineChart(`#parts-${data.methods.indexOf(method)}`, chart);
    for (const [part, { label }] of Object.entries(PARTS)) {
      rows.push([`${method.label}: ${label.toLowerCase()}`, estimates[part].map((each) => withInterval(each, signed))]);
    }
  }
  fill("#parts-table", wideTable(title, data.sizes.map((size) => size.name), rows, 5));
}

const bySize = (corner, methods, cells) =>
  wideTable(corner, data.sizes.map((size) => size.name), methods.map((method) => [method.label, cells(method)]), 5);

function drawCurves() {
  const { key, name } = measure();
  const series = shownMethods().map((method) => ({ method, points: method.scores[key] }));
  const height = $("main").clientWidth < 720 ? 320 : 400;
  lineChart("#curve-chart", { stops: sizeStops, series, xTitle: "Labelled documents", yTitle: name, height });
  fill("#score-table", bySize(name, shownMethods(), (method) => method.scores[key].map((each) => withInterval(each, score))));
}

function drawClassesByMethod(order) {
  const [{ key, name }, methods] = [classMeasure(), shownMethods()];
  const rows = order.filter((place) => data.categories[place].test).map((place) => {
    const final = (method) => method.curves[key][place].at(-1);
    const values = methods.map(final);
    const best = Math.max(...data.methods.map(final));
    return [data.categories[place].name, values.map((value) => html("td", value && value === best ? { class: "strong" } : {}, score(value)))];
  });
  fill("#by-method", wideTable(`${name} at size ${data.sizes.at(-1).spoken}`, methods.map((method) => method.label), rows, 7),
    data.methods.length > 1 && note("Bold is the best of all methods, so a row has none if its best is switched off."));
}

function drawClassCharts(place) {
  if (!data.categories[place].test) {
    return ["#category-chart", "#precision-chart"].forEach((chart) => fill(chart, note("No test document has this class.")));
  }
  const { key, name } = classMeasure();
  const seriesOf = (values) => shownMethods().map((method) =>
    ({ method, points: values(method)[place].map((value) => (value == null ? null : { value })) }));
  lineChart("#category-chart", {
    stops: sizeStops, series: seriesOf((method) => method.curves[key]),
    xTitle: "Labelled documents", yTitle: name, height: 240,
  });
  const stops = data.recalls.map((at, place) =>
    ({ at, text: place % 8 ? "" : at.toFixed(1), title: `at recall ${score(at)}` }));
  lineChart("#precision-chart", {
    stops, series: seriesOf((method) => method.precisions),
    xTitle: "Recall", yTitle: "Precision", height: 240, markers: false,
  });
}
