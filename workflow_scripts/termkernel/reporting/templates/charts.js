// Line charts, drawn at their container's width so that type keeps its size, and interval panels.

const MARKERS = {
  o: "M-3.5,0a3.5,3.5 0 1,0 7,0a3.5,3.5 0 1,0 -7,0",
  s: "M-3,-3h6v6h-6z",
  "^": "M0,-4L4,3.5h-8z",
  D: "M0,-4.5L4,0L0,4.5L-4,0z",
  v: "M0,4L4,-3.5h-8z",
};
const CHARACTER_WIDTH = 7.5;
// In pixels. Lines that are nearer than `APART` hide each other.
const APART = 1;
const STRIPE = 7;
const MARKER_WIDTH = 8;
const WIDEST_ROW_OF_MARKERS = 20;

const marker = ({ marker, colour }, x, y, filled = true) =>
  marker && svg("path", {
    d: MARKERS[marker], transform: `translate(${x},${y})`,
    stroke: colour, fill: filled ? colour : "white",
  });
const stroke = ({ colour, dashes }, points) =>
  svg("polyline", {
    points: points.join(" "), fill: "none", stroke: colour, "stroke-width": 2,
    "stroke-dasharray": dashes.map((length) => 2 * length).join(" ") || "none",
  });
/** One of `count` lines on the same path, which take turns. */
const stripes = ({ colour }, points, turn, count) =>
  furnish(stroke({ colour, dashes: [] }, points),
    { "stroke-width": 3, "stroke-dasharray": `${STRIPE} ${STRIPE * (count - 1)}`, "stroke-dashoffset": STRIPE * (count - turn) }, []);
const swatch = (method) =>
  svg("svg", { width: 26, height: 10 }, stroke(method, [[0, 5], [26, 5]]), marker(method, 13, 5));
const line = (kind, x1, y1, x2, y2) => svg("line", { class: kind, x1, y1, x2, y2 });
const label = (x, y, anchor, text, more = {}) =>
  svg("text", { x, y, dy: "0.35em", "text-anchor": anchor, ...more }, text);

const scale = (low, high, from, to) => (value) =>
  high > low ? from + ((value - low) / (high - low)) * (to - from) : (from + to) / 2;

/** The least and greatest of the values, with a margin. */
function extent(values) {
  const known = values.filter((value) => value != null);
  const [low, high] = [Math.min(...known), Math.max(...known)];
  const margin = Math.max(0.05 * (high - low), 0.002);
  return [low - margin, high + margin];
}

function roundTicks(low, high, most) {
  const power = 10 ** Math.floor(Math.log10((high - low) / most));
  const step = power * [1, 2, 5, 10].find((factor) => (high - low) / (factor * power) <= most);
  const digits = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, place) => {
    const at = (first + place) * step + 0;
    return { at, text: at.toFixed(digits).replace("-", "−") };
  });
}

/** From the right, drop each tick whose text would run into its neighbour's. */
function spaced(ticks, x) {
  let edge = Infinity;
  return [...ticks].reverse().filter(({ at, text }) => {
    const half = (text.length * CHARACTER_WIDTH) / 2;
    if (x(at) + half > edge) return false;
    edge = x(at) - half - 2;
    return true;
  });
}

/** For each shape, the places of all the shapes that lie on it, its own among them. A shape is its points, or null. */
function coinciding(shapes) {
  const near = (a, b) => a && b && a.every(([x, y], place) => Math.hypot(x - b[place][0], y - b[place][1]) < APART);
  const firsts = shapes.map((shape) => shapes.findIndex((other) => near(shape, other)));
  return firsts.map((first) => [...firsts.keys()].filter((place) => firsts[place] === first));
}

/** Each path cut into stretches, with the paths that share each. A path has a point per stop, or null. */
function stretches(paths) {
  const found = paths.map(() => []);
  for (const stop of paths[0].keys()) {
    const steps = paths.map((path) => {
      const previous = path.slice(0, stop).findLast(Boolean);
      return previous && path[stop] && [previous, path[stop]];
    });
    coinciding(steps).forEach((sharers, place) => {
      if (!steps[place]) return;
      const last = found[place].at(-1);
      if (last?.sharers.join() === sharers.join()) last.points.push(steps[place][1]);
      else found[place].push({ sharers, points: steps[place] });
    });
  }
  return found;
}

/** The paths' points, with those that coincide set side by side. */
function dodged(paths) {
  const sharers = paths[0].map((_, stop) => coinciding(paths.map((path) => path[stop] && [path[stop]])));
  return paths.map((path, place) => path.flatMap((point, stop) => {
    if (!point) return [];
    const row = sharers[stop][place];
    const gap = Math.min(MARKER_WIDTH, WIDEST_ROW_OF_MARKERS / (row.length - 1));
    return [[point[0] + gap * (row.indexOf(place) - (row.length - 1) / 2), point[1]]];
  }));
}

const tooltip = $("#tooltip");
const hideTooltip = () => (tooltip.hidden = true);
let scrollAtTooltip = 0;

function showTooltip(event, title, rows) {
  const lines = rows.map(([name, ...cells]) => html("tr", {}, html("td", { class: "text" }, name), cells.map((content) => cell(content))));
  fill("#tooltip", html("h4", {}, title), html("table", {}, lines));
  tooltip.hidden = false;
  scrollAtTooltip = scrollY;
  tooltip.style.left = 0; // so that the window's edge does not squeeze it while it is measured
  const { width, height } = tooltip.getBoundingClientRect();
  const right = event.clientX + 14;
  const left = right + width < innerWidth - 20 ? right : event.clientX - 14 - width;
  tooltip.style.left = `${Math.max(4, left)}px`;
  tooltip.style.top = `${Math.max(4, Math.min(event.clientY + 14, innerHeight - height - 4))}px`;
}

// A finger leaves as soon as it lifts, so its tooltip stays.
const pointing = (show, hide) => ({
  onpointermove: show,
  onpointerdown: show,
  onpointerleave(event) {
    hide();
    if (event.pointerType !== "touch") hideTooltip();
  },
});

// A tooltip goes when its chart is redrawn, moves or is left. A scroll is reported late, maybe after a new tooltip has come.
drawings.push(hideTooltip);
addEventListener("scroll", () => scrollY !== scrollAtTooltip && hideTooltip());
addEventListener("keydown", ({ key }) => key === "Escape" && hideTooltip());
for (const type of ["pointerdown", "pointercancel", "popstate", "pagehide"]) {
  addEventListener(type, hideTooltip, { capture: true });
}

/** `stops` are the places on the x axis; each series has a method and an estimate per stop, or null.
 * They are scores from 0 to 1, or else `gains`, which are drawn around zero. */
function lineChart(selector, { stops, series, xTitle, yTitle, height, markers = true, gains = false }) {
  if (!series.length) return fill(selector, note("Switch on a method above."));
  const width = $(selector).clientWidth;
  const [left, right, top, bottom] = [58, width - 6, 8, height - 42];
  const values = series.flatMap((s) => s.points.flatMap((p) => [p?.value, p?.low, p?.high]));
  const [low, high] = gains ? extent([0, ...values]) : extent(values).map((end) => Math.min(Math.max(end, 0), 1));
  const form = gains ? signed : score;
  const overhang = Math.max(12, (stops.at(-1).text.length * CHARACTER_WIDTH) / 2 - 6);
  const x = scale(stops[0].at, stops.at(-1).at, left + 12, right - overhang);
  const y = scale(low, high, bottom, top);

  const along = (points, key) => points.map((p, place) => (p?.[key] == null ? null : [x(stops[place].at), y(p[key])]));
  const paths = series.map(({ points }) => along(points, "value"));
  const [lines, spots] = [stretches(paths), dodged(paths)];

  function curve({ method, points }, place) {
    const band = [...along(points, "low"), ...along(points, "high").reverse()].filter(Boolean);
    return svg("g", { "data-method": method.label },
      svg("polygon", {
        points: band.join(" "), fill: method.colour, opacity: Math.min(0.11, 0.5 / series.length),
        stroke: method.colour, "stroke-width": band.length === 2 ? 10 : 0,
      }),
      lines[place].map(({ sharers, points: path }) =>
        (sharers.length > 1 ? stripes(method, path, sharers.indexOf(place), sharers.length) : stroke(method, path))),
      markers && spots[place].map((spot) => marker(method, ...spot)));
  }

  const cursor = svg("line", { class: "axis", y1: top, y2: bottom, visibility: "hidden" });
  function point(event) {
    const from = event.clientX - event.currentTarget.getBoundingClientRect().left;
    const distances = stops.map(({ at }) => Math.abs(x(at) - from));
    const place = distances.indexOf(Math.min(...distances));
    furnish(cursor, { x1: x(stops[place].at), x2: x(stops[place].at), visibility: "visible" }, []);
    const ranked = series.filter(({ points }) => points[place]).sort((a, b) => b.points[place].value - a.points[place].value);
    showTooltip(event, `${yTitle} ${stops[place].title}`, ranked.map(({ method, points }) => [
      [swatch(method), " ", method.label],
      form(points[place].value),
      html("small", {}, interval(points[place], form)),
    ]));
  }

  const events = pointing(point, () => cursor.setAttribute("visibility", "hidden"));
  const middle = (top + bottom) / 2;
  const legend = series.map(({ method }) => html("span", {}, swatch(method), "\u00a0", method.label));
  fill(selector, html("div", { class: "legend" }, legend), svg("svg",
    { class: "chart", width, height, viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${yTitle} by ${xTitle}`, ...events },
    roundTicks(low, high, 8).map(({ at, text }) =>
      [line("grid", left, y(at), right, y(at)), label(left - 5, y(at), "end", text)]),
    line("axis", left, gains ? y(0) : bottom, right, gains ? y(0) : bottom),
    spaced(stops.filter((stop) => stop.text), x).map(({ at, text }) =>
      [line("axis", x(at), bottom, x(at), bottom + 4), label(x(at), bottom + 14, "middle", text)]),
    label((left + right) / 2, height - 9, "middle", xTitle),
    label(7, middle, "middle", yTitle, { transform: `rotate(-90 7 ${middle})` }),
    series.map(curve),
    cursor),
  lines.flat().some(({ sharers }) => sharers.length > 1) && note("Lines that coincide are drawn as one, striped in their colours."));
}

/** One row per method: its interval against a zero line, its value and its p-value. */
function intervalPanel(title, rows) {
  const [low, high] = extent([0, ...rows.flatMap(({ estimate: e }) => [e.value, e.low, e.high])]);
  const x = (value) => `${scale(low, high, 0, 100)(value)}%`;
  const row = ({ method, estimate }) => html("tr", { "data-method": method.label },
    heading(named(method.label)),
    html("td", { class: "bar" }, svg("svg", { role: "img", "aria-label": interval(estimate, signed) || "No interval" },
      line("axis", x(0), 0, x(0), "100%"),
      estimate.low != null && svg("line", { x1: x(estimate.low), x2: x(estimate.high), y1: 11, y2: 11, stroke: method.colour, "stroke-width": 2 }),
      svg("svg", { x: x(estimate.value) }, marker(method, 0, 11, estimate.sign !== 0)))),
    html("td", estimate.sign ? { class: "strong" } : {}, signed(estimate.value)),
    cell(estimate.p_value == null ? "–" : pValue(estimate.p_value)));
  return table([html("th", { class: "text", colspan: 2 }, title), ["Gain", "p"].map((text) => html("th", {}, text))], rows.map(row));
}
