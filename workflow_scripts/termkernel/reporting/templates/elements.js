// Making elements. A string only ever becomes a text node, so users' text cannot become markup.

const $ = (selector) => document.querySelector(selector);
const $$ = (selector) => [...document.querySelectorAll(selector)];
const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

const html = (tag, attributes = {}, ...children) =>
  furnish(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const fill = (selector, ...children) => $(selector).replaceChildren(...present(children));

const note = (text) => html("p", { class: "note" }, text);
/** A name is never cut short. It breaks, if it must, between its parts. */
const named = (text) =>
  html("bdi", {}, text.split(/(?<=[_/:+=])|(?<=\.)(?!\d)/).map((part, place) => [place > 0 && html("wbr"), part]));
const heading = (...content) => html("th", { class: "text" }, content);
const cell = (...content) => html("td", {}, content);
const table = (header, rows, attributes = {}) =>
  html("table", attributes, html("thead", {}, html("tr", {}, header)), html("tbody", {}, rows));

/** Paper cannot scroll, so there a wide table comes in several parts. */
function wideTable(corner, columns, rows, most) {
  const step = printing ? most : Infinity;
  const parts = [];
  for (let first = 0; first < columns.length; first += step) {
    const some = (cells) => cells.slice(first, first + step);
    parts.push(html("div", { class: "scroll" }, table(
      [heading(corner), some(columns).map((column) => html("th", { class: "prose" }, named(column)))],
      rows.map(([name, cells]) => html("tr", {}, heading(named(name)), some(cells))))));
  }
  return parts;
}

/** A group of buttons is one stop for Tab, and the arrow keys move within it. */
function roving(group, current = 0) {
  const buttons = [...group.querySelectorAll("button")];
  const stopAt = (place) => buttons.forEach((button, other) => (button.tabIndex = other === place ? 0 : -1));
  stopAt(Math.max(current, 0));
  group.addEventListener("focusin", ({ target }) => buttons.includes(target) && stopAt(buttons.indexOf(target)));
  group.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1, PageDown: 10, PageUp: -10, End: Infinity, Home: -Infinity }[event.key];
    if (!step || event.altKey || event.metaKey || !buttons.includes(event.target)) return;
    event.preventDefault();
    buttons[Math.max(0, Math.min(buttons.indexOf(event.target) + step, buttons.length - 1))].focus();
  });
  return group;
}

// As in wording.py. A value halfway between two goes to the even one, as it does there.
const halfway = (value) => (value * 16) % 1 === 0 && Math.abs(value * 16) % 4 === 1;
const rounded = (value) => Number((halfway(value) ? value * (1 - 1e-9) : value).toFixed(3));
const score = (value) => (rounded(value) + 0).toFixed(3).replace("-", "−");
const signed = (value) => (rounded(value) > 0 ? "+" : "") + score(value);
const pValue = (p) => (p < 0.001 ? "< 0.001" : score(p < 0.05 ? Math.min(p, 0.049) : p));
const thousands = (count) => count.toLocaleString("en");
const interval = ({ low, high }, form) => (low == null ? "" : `${form(low)} to ${form(high)}`);
const withInterval = (estimate, form) => (estimate ? cell(form(estimate.value), " ", html("small", {}, interval(estimate, form))) : cell());
