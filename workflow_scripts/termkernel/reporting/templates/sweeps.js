// Each sweep's score against one of its keys, with a panel for each size.

const BASELINE_LOOK = { colour: "#8c959f", dashes: [3, 2], marker: null };

state.sweptKeys = data.sweeps.map(({ keys }) => Math.max(0, keys.findIndex((key) => key.at)));

/** The point with these values, by the places of their keys, and otherwise the best point's. */
function pointWith(sweep, changes) {
  const wanted = Object.assign([...sweep.points[sweep.best].places], changes).join();
  return sweep.points.find(({ places }) => places.join() === wanted);
}

/** Along numbers, with a line for each value of the key `across`, if there is one. */
function sweepLines(selector, sweep, along, across, size) {
  const key = sweep.keys[along];
  const order = [...key.values.keys()].sort((a, b) => key.at[a] - key.at[b]);
  const stops = order.map((place) => ({ at: key.at[place], text: key.values[place], title: `with ${key.name} = ${key.values[place]}` }));
  const curve = (label, look, changes) => ({
    method: { ...look, label },
    points: order.map((place) => pointWith(sweep, { ...changes, [along]: place }).scores[size]),
  });
  const other = sweep.keys[across];
  const curves = other
    ? other.values.map((value, place) => curve(`${other.name} = ${value}`, sweep.looks[place], { [across]: place }))
    : [curve(sweep.name, sweep.looks[0], {})];
  const { label, scores } = sweep.baseline;
  const level = { method: { ...BASELINE_LOOK, label }, points: stops.map(() => ({ value: scores[size].value })) };
  lineChart(selector, { stops, series: [...curves, level], xTitle: key.name, yTitle: sweep.measure.name, height: 220 });
}

/** Names have no order, so each gets a row. */
function sweepRows(selector, sweep, along, size) {
  const { name, values } = sweep.keys[along];
  const rows = values.map((label, place) =>
    ({ method: { ...sweep.looks[0], label }, estimate: pointWith(sweep, { [along]: place }).gains[size] }));
  fill(selector, intervalPanel(name, rows));
}

function drawSweep(sweep, number) {
  const along = state.sweptKeys[number];
  const hasLines = Boolean(sweep.keys[along].at);
  const others = [...sweep.keys.keys()].filter((place) => place !== along);
  const across = hasLines ? others.shift() : undefined;
  sweep.sizes.forEach((_, size) => {
    const selector = `#sweep-${number}-${size}`;
    if (hasLines) sweepLines(selector, sweep, along, across, size);
    else sweepRows(selector, sweep, along, size);
  });

  const { places } = sweep.points[sweep.best];
  const held = others.map((place) => `${sweep.keys[place].name} = ${sweep.keys[place].values[places[place]]}`);
  fill(`#sweep-${number}-key`,
    hasLines ? `The dashed grey line is the baseline, ${sweep.baseline.label}.` : `Gains in ${sweep.measure.spoken} over the baseline, ${sweep.baseline.label}, which is the line at zero.`,
    " Each size has its own scale.",
    held.length > 0 && ` Held as in the best point: ${held.join(", ")}.`);
  const rows = sweep.points.map(({ label, scores }) => [label, scores.map((each) => withInterval(each, score))]);
  fill(`#sweep-${number}-table`, wideTable(sweep.measure.name, sweep.sizes, rows, 5));
  for (const select of $$(`#sweep-${number} select`)) {
    select.value = along;
    select.onchange = () => choose({ sweptKeys: state.sweptKeys.with(number, Number(select.value)) });
  }
}

drawings.push(() => data.sweeps.forEach(drawSweep));
