// Line charts and interval panels, drawn at their container's width so that type keeps its size.

const MARKERS = {
  o: "M-3.5,0a3.5,3.5 0 1,0 7,0a3.5,3.5 0 1,0 -7,0",
  s: "M-3,-3h6v6h-6z",
  "^": "M0,-4L4,3.5h-8z",
  D: "M0,-4.5L4,0L0,4.5L-4,0z",
  v: "M0,4L4,-3.5h-8z",
};
const CHARACTER_WIDTH = 7.5;

const marker = ({ marker, colour }, x, y, filled = true) =>
  svg("path", {
    d: MARKERS[marker], transform: `translate(${x},${y})`,
    stroke: colour, fill: filled ? colour : "white",
  });
const stroke = ({ colour, dashes }, points) =>
  svg("polyline", {
    points: points.join(" "), fill: "none", stroke: colour, "stroke-width": 2,
    "stroke-dasharray": dashes.map((length) => 2 * length).join(" ") || "none",
  });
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
    const at = (first + place) * step;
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

/** `stops` are the places on the x axis; each series has a method and an estimate per stop. */
function lineChart(selector, { stops, series, xTitle, yTitle, height, markers = true }) {
  if (!series.length) return fill(selector, note("Switch on a method above."));
  const width = $(selector).clientWidth;
  const [left, right, top, bottom] = [58, width - 6, 8, height - 42];
  const [low, high] = extent(series.flatMap((s) => s.points.flatMap((p) => [p.value, p.low, p.high])));
  const overhang = Math.max(12, (stops.at(-1).text.length * CHARACTER_WIDTH) / 2 - 6);
  const x = scale(stops[0].at, stops.at(-1).at, left + 12, right - overhang);
  const y = scale(low, high, bottom, top);

  function draw({ method, points }) {
    const along = (key) =>
      points.flatMap((p, place) => (p[key] == null ? [] : [[x(stops[place].at), y(p[key])]]));
    const band = [...along("low"), ...along("high").reverse()];
    return svg("g", { "data-method": method.label },
      svg("polygon", {
        points: band.join(" "), fill: method.colour, opacity: Math.min(0.11, 0.5 / series.length),
        stroke: method.colour, "stroke-width": band.length === 2 ? 10 : 0,
      }),
      stroke(method, along("value")),
      markers && along("value").map((point) => marker(method, ...point)));
  }

  const cursor = svg("line", { class: "axis", y1: top, y2: bottom, visibility: "hidden" });
  function point(event) {
    const from = event.clientX - event.currentTarget.getBoundingClientRect().left;
    const distances = stops.map(({ at }) => Math.abs(x(at) - from));
    const place = distances.indexOf(Math.min(...distances));
    furnish(cursor, { x1: x(stops[place].at), x2: x(stops[place].at), visibility: "visible" }, []);
    const ranked = [...series].sort((a, b) => b.points[place].value - a.points[place].value);
    showTooltip(event, `${yTitle} ${stops[place].title}`, ranked.map(({ method, points }) => [
      [swatch(method), " ", method.label],
      score(points[place].value),
      html("small", {}, interval(points[place], score)),
    ]));
  }

  const events = pointing(point, () => cursor.setAttribute("visibility", "hidden"));
  const middle = (top + bottom) / 2;
  fill(selector, svg("svg",
    { class: "chart", width, height, role: "img", "aria-label": `${yTitle} by ${xTitle}`, ...events },
    roundTicks(low, high, 8).map(({ at, text }) =>
      [line("grid", left, y(at), right, y(at)), label(left - 5, y(at), "end", text)]),
    line("axis", left, bottom, right, bottom),
    spaced(stops.filter((stop) => stop.text), x).map(({ at, text }) =>
      [line("axis", x(at), bottom, x(at), bottom + 4), label(x(at), bottom + 14, "middle", text)]),
    label((left + right) / 2, height - 9, "middle", xTitle),
    label(7, middle, "middle", yTitle, { transform: `rotate(-90 7 ${middle})` }),
    series.map(draw),
    cursor));
}

/** One row per method: its name, its interval against a zero line, and its value. */
function intervalPanel(rows, title, width) {
  const [pitch, longest] = [20, 14];
  const names = rows.map(({ method: { label } }) =>
    label.length > longest ? `${label.slice(0, longest - 1)}…` : label);
  const left = Math.max(...names.map((name) => name.length)) * CHARACTER_WIDTH + 14;
  const bottom = rows.length * pitch;
  const [low, high] = extent([0, ...rows.flatMap(({ estimate: e }) => [e.value, e.low, e.high])]);
  const x = scale(low, high, left, width - 58);

  function draw({ method, estimate }, place) {
    const y = (place + 0.5) * pitch;
    const p = estimate.p_value;
    const facts = p == null ? [["Too little data to tell"]] : [
      ["95% interval", interval(estimate, signed)],
      ["p, Holm-corrected", p < 0.001 ? "< 0.001" : score(p)],
    ];
    const point = (event) =>
      showTooltip(event, `${method.label}, ${title}: ${signed(estimate.value)}`, facts);
    return svg("g", { "data-method": method.label, ...pointing(point) },
      svg("rect", { y: y - pitch / 2, width, height: pitch, fill: "transparent" }),
      line("grid", left, y, width - 58, y),
      label(0, y, "start", names[place]),
      p != null && stroke({ ...method, dashes: [] }, [[x(estimate.low), y], [x(estimate.high), y]]),
      marker(method, x(estimate.value), y, estimate.sign !== 0),
      label(width, y, "end", signed(estimate.value), estimate.sign ? { class: "strong" } : {}));
  }

  return svg("svg", { class: "chart", width, height: bottom + 20, role: "img", "aria-label": title },
    line("axis", x(0), 0, x(0), bottom),
    spaced(roundTicks(low, high, width - left < 190 ? 3 : 5), x).map(({ at, text }) =>
      [line("axis", x(at), bottom, x(at), bottom + 3), label(x(at), bottom + 12, "middle", text)]),
    rows.map(draw));
}
