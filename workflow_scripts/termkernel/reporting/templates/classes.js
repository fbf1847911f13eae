// The classes of one model: how well each is found, and what it is taken for.

const MOST_IN_MATRIX = 12;
const MOST_PAIRS = 8;
const MOST_IN_ROW = 3;
const CLASS_COLUMNS = { name: "Class", f1: "F", precision: "Precision", recall: "Recall", test: "Texts" };

// Without a chosen class, the weakest is open; -1 closes all.
Object.assign(state, { sort: "f1", reversed: false, category: null });

const className = (place) => named(place == null ? "no label" : data.categories[place].name);
/** A page on one model does not name it. */
const modelName = ({ label }) => label ?? "the model";
const withModel = ({ label }) => (label ? ` with ${label}` : "");
const commas = (items) => items.map((item, place) => [place > 0 && ", ", item]);
const counted = ({ taken_for, count }) => [className(taken_for), "\u00a0", html("small", {}, thousands(count))];

/** Places in `data.categories`. A class without test texts has no scores, and comes last. */
function classOrder({ scores }, key, reversed) {
  const value = (place) => data.categories[place][key] ?? scores[place][key] ?? 0;
  const compare = (a, b) =>
    key === "name" ? value(a).localeCompare(value(b), "en", { numeric: true }) : value(a) - value(b);
  const test = (place) => data.categories[place].test;
  return [...data.categories.keys()].sort((a, b) =>
    !test(a) - !test(b) || (reversed ? -1 : 1) * compare(a, b) || test(b) - test(a));
}

const openClass = (model) => state.category ?? classOrder(model, "f1", false)[0];

/** `more` gives further elements for the open class. */
function drawClasses(model, more = () => []) {
  const [order, open] = [classOrder(model, state.sort, state.reversed), openClass(model)];

  const header = Object.entries(CLASS_COLUMNS).map(([key, title]) => {
    const sorted = key === state.sort;
    const onclick = () => choose({ sort: key, reversed: sorted && !state.reversed });
    // Paper repeats the header on each sheet, but not its buttons.
    const direction = sorted ? { "aria-sort": state.reversed ? "descending" : "ascending" } : {};
    return html("th", { class: key === "name" ? "text" : "", ...direction }, printing ? title : html("button", { "data-key": `sort-${key}`, onclick }, title));
  });

  function row(place) {
    const { test } = data.categories[place];
    const button = { "data-key": `class-${place}`, "aria-expanded": place === open, onclick: () => showClass(place === open ? -1 : place, place) };
    return [
      html("tr", { class: place === open ? "class chosen" : "class" },
        heading(html("button", button, className(place))),
        ["f1", "precision", "recall"].map((key) => cell(test ? score(model.scores[place][key]) : "–")),
        test < data.few_rows ? html("td", { class: "few", title: "Too few to judge by" }, test) : cell(thousands(test)),
        html("td", { class: "text" }, takenFor(model.mistakes[place]))),
      place === open && html("tr", { id: "class" }, html("td", { colspan: 6, class: "text" }, classDetails(model, place), more(place))),
    ];
  }

  const sorted = state.sort === "f1" && !state.reversed ? ", weakest first" : "";
  fill("#class-title", `The classes${withModel(model)}${sorted}`);
  const hasFew = data.categories.some(({ test }) => test < data.few_rows);
  fill("#class-table", table([header, heading("Taken for")], order.map(row)),
    hasFew && note(`A shaded number of texts is under ${data.few_rows}, too few to judge that class by.`));
  roving($("#class-table thead"), Object.keys(CLASS_COLUMNS).indexOf(state.sort));
  roving($("#class-table tbody"), order.indexOf(open));
  fill("#confusions", data.single_label && data.categories.length <= MOST_IN_MATRIX ? confusionMatrix(model) : commonestConfusions(model));
}

function takenFor({ confusions, alarms }) {
  if (!confusions.length) return alarms > 0 && html("small", {}, `none missed; ${thousands(alarms)} wrongly given it`);
  return [commas(confusions.slice(0, MOST_IN_ROW).map(counted)), confusions.length > MOST_IN_ROW && ",\u00a0…"];
}

/** Closing a class above would pull the chosen row away from under the pointer. */
function showClass(category, row) {
  const top = () => $(`[data-key="class-${row}"]`).getBoundingClientRect().top;
  const before = top();
  choose({ category });
  scrollBy(0, top() - before);
}

function classDetails(model, place) {
  const [{ test }, { missed, confusions, alarms, examples }] = [data.categories[place], model.mistakes[place]];
  function quote({ row, score: margin }) {
    const { id, labels, text } = data.documents[row];
    const facts = [`Document ${id}`, `labelled ${labels.join(", ") || "none"}`, margin == null ? "class not trained" : `score ${score(margin)}`];
    return html("div", { class: "mistake" }, text && html("p", { dir: "auto" }, text), note(facts.join(" · ")));
  }
  const [quoted, rest] = [true, false].map((wanted) => confusions.filter((each) => each.examples.length > 0 === wanted));
  return [
    html("h3", {}, className(place), withModel(model)),
    html("div", { class: "columns" },
      html("div", { id: "misses" },
        html("h4", {}, `Missed: ${thousands(missed)} of ${thousands(test)}`),
        quoted.map((each) => html("figure", {}, html("h5", {}, "Taken for ", counted(each)), each.examples.map(quote))),
        rest.length > 0 && html("p", { class: "mistake" }, "Also taken for ", commas(rest.map(counted)))),
      html("div", { id: "false-alarms" },
        html("h4", {}, `Others taken for it: ${thousands(alarms)}`), examples.map(quote))),
    note("The examples are its surest mistakes."),
  ];
}

function confusionMatrix(model) {
  const places = classOrder(model, "f1", false);
  const number = (place) => html("b", {}, places.indexOf(place) + 1);
  const rows = places.filter((place) => data.categories[place].test).map((actual) => {
    const [{ test }, { missed, confusions }] = [data.categories[actual], model.mistakes[actual]];
    return html("tr", {}, heading(number(actual), " ", className(actual)), places.map((predicted) => {
      const count = predicted === actual ? test - missed : confusions.find((each) => each.taken_for === predicted)?.count;
      const hue = actual === predicted ? "86 180 233" : "230 159 0";
      return html("td", count ? { style: `background: rgb(${hue} / ${0.08 + (0.8 * count) / test})` } : {}, count || "");
    }));
  });
  return html("figure", {},
    html("h3", {}, `What ${modelName(model)} predicts for each class`),
    html("div", { class: "scroll" }, table([heading("True class"), places.map((place) => html("th", {}, number(place)))], rows, { id: "confusion-matrix" })),
    note("A column is the predicted class with that number. The darker a cell, the larger its part of the row."));
}

function commonestConfusions(model) {
  const pairs = model.mistakes
    .flatMap(({ confusions }, actual) => confusions.map((each) => ({ actual, ...each })))
    .sort((a, b) => b.count - a.count)
    .slice(0, MOST_PAIRS);
  const rows = pairs.map(({ actual, taken_for, count }) => html("tr", {},
    heading(className(actual)), html("td", { class: "text" }, className(taken_for)), cell(`${thousands(count)} of ${thousands(data.categories[actual].test)}`)));
  return html("figure", { class: "narrow" },
    html("h3", {}, `The commonest mistakes of ${modelName(model)}`),
    pairs.length ? table([heading("Class"), heading("Taken for"), html("th", {}, "Texts")], rows) : note("None."));
}
