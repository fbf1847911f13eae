// Making elements. A string only ever becomes a text node, so users' text cannot become markup.

const $ = (selector) => document.querySelector(selector);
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
const clipped = (text) => html("span", { class: "name", title: text }, text);
const heading = (content) => html("th", { class: "text" }, content);
const table = (corner, columns, rows) =>
  html("table", {}, html("tr", {}, heading(corner), columns.map((c) => html("th", {}, c))), rows);

const score = (value) => value.toFixed(3);
const signed = (value) => (value < 0 ? "−" : "+") + score(Math.abs(value));
const thousands = (count) => count.toLocaleString("en");
const interval = ({ low, high }, form) => (low == null ? "" : `${form(low)} to ${form(high)}`);

const tooltip = $("#tooltip");

function showTooltip(event, title, rows) {
  const lines = rows.map((cells) =>
    html("tr", {}, cells.map((cell, place) => html("td", place ? {} : { class: "text" }, cell))));
  fill("#tooltip", html("h4", {}, title), html("table", {}, lines));
  tooltip.hidden = false;
  tooltip.style.left = 0; // so that the window's edge does not squeeze it while it is measured
  const { width, height } = tooltip.getBoundingClientRect();
  const right = event.clientX + 14;
  const left = right + width < innerWidth - 20 ? right : event.clientX - 14 - width;
  tooltip.style.left = `${Math.max(4, left)}px`;
  tooltip.style.top = `${Math.max(4, Math.min(event.clientY + 14, innerHeight - height - 4))}px`;
}

// A finger leaves as soon as it lifts, so its tooltip stays until the next touch or scroll.
const pointing = (show, hide = () => {}) => ({
  onpointermove: show,
  onpointerdown: show,
  onpointerleave(event) {
    hide();
    if (event.pointerType !== "touch") tooltip.hidden = true;
  },
});
for (const type of ["pointerdown", "pointercancel"]) {
  addEventListener(type, () => (tooltip.hidden = true), { capture: true });
}
