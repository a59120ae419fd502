// The kinds of chart that several pages share. Each is nothing if it has nothing to show.

const palette = [
  "#2f6fb3", "#e8892b", "#2f9e8f", "#b8508c", "#7a63c4",
  "#d4b02a", "#6bb5e0", "#8c6544", "#74ad4c", "#e0786e",
];
const grey = "#a3adb9";

/** A function from each of `names` to its colour. Those past the palette share grey. */
function colours(names) {
  const order = new Map(distinct(names).map((name, index) => [name, index]));
  return (name) => palette[order.get(name)] ?? grey;
}

function swatch(colour, shape = "square") {
  const node = element(`span.swatch.${shape}`);
  node.style.color = colour;
  return node;
}

function legend(names, colourOf) {
  const coloured = distinct(names).filter((name) => colourOf(name) !== grey);
  const entries = coloured.map((name) => element("span", swatch(colourOf(name)), name));
  const hasOthers = names.some((name) => colourOf(name) === grey);
  return element("div.legend", entries, hasOthers && element("span", swatch(grey), "others"));
}

/** An item's `parts`, which are pairs of a name and a value, laid end to end. */
function stacked(parts) {
  let end = 0;
  return parts
    .filter(([, value]) => value > 0)
    .map(([name, value]) => ({ name, value, from: end, to: (end += value) }));
}

const partNames = (items) => items.flatMap(({ parts }) => stacked(parts).map(({ name }) => name));

function partsTip({ label, parts, notes = [] }, unit) {
  const shown = stacked(parts).map(({ name, value }) => [name, quantity(value, unit)]);
  const total = shown.length > 1 && ["Total", quantity(stacked(parts).at(-1).to, unit)];
  return [label, ...shown, total, ...notes];
}

/** A dashed line with its label, across a chart's `x` or `y`. */
function limitLayers(text, from, to, style) {
  const rule = { ...from, x2: to.x, y2: to.y, colour: alarm };
  return [
    { type: "rule", name: "limit", rows: [rule], style: { strokeDash: [5, 4] } },
    { type: "text", name: "limitLabel", rows: [{ ...to, text, colour: alarm }], style },
  ];
}

/** A named bar for each of `items`: {label, parts, notes?, text?, open?}. */
function bars(label, items, unit, colourOf = colours(partNames(items))) {
  const rows = items.flatMap((item, index) =>
    stacked(item.parts).map(({ name, from, to }) => ({
      x: from,
      x2: to,
      y: index - 0.34,
      y2: index + 0.34,
      colour: colourOf(name),
      tip: () => partsTip(item, unit),
      open: item.open,
    })),
  );
  if (rows.length === 0) return null;
  const ends = items.map((item, y) => {
    const x = stacked(item.parts).at(-1)?.to ?? 0;
    return { x, y, colour: ink, text: item.text ?? quantity(x, unit) };
  });
  const chart = plot({
    label,
    height: items.length * (items.length > 8 ? 22 : 30),
    x: { values: ends.map(({ x }) => x), unit, zero: true, tight: true },
    y: { names: items.map((item) => item.label), downward: true },
    layers: [
      { type: "rect", name: "bars", rows },
      { type: "text", name: "ends", rows: ends, style: { dx: 5 } },
    ],
  });
  return [chart, distinct(partNames(items)).length > 1 && legend(partNames(items), colourOf)];
}

/** Bars of the largest of `pairs`, with their shares of the whole. */
function shares(label, pairs, name, unit) {
  const mostBars = 12;
  const parts = pairs.filter(([, value]) => value > 0).sort((a, b) => b[1] - a[1]);
  const whole = sum(parts, ([, value]) => value);
  if (parts.length > mostBars) {
    const rest = parts.splice(mostBars - 1);
    parts.push([counted(rest.length, "other"), sum(rest, ([, value]) => value)]);
  }
  const items = parts.map(([part, value]) => ({
    label: part,
    parts: [[name, value]],
    text: `${quantity(value, unit)} · ${quantity(value / whole, "share")}`,
  }));
  return bars(label, items, unit);
}

/**
 * Stacked columns of `items`, as `bars` takes them. Each stands at its number from `first`,
 * or from its `start` to its `end` on the axis `x`. A `limit` is drawn if it is near.
 */
function columns(label, items, {
  x,
  unit,
  colourOf = colours(partNames(items)),
  first = 1,
  limit,
}) {
  const half = items.length > 150 ? 0.5 : 0.4;
  const rows = items.flatMap((item, index) =>
    stacked(item.parts).map(({ name, from, to }) => ({
      x: item.start ?? first + index - half,
      x2: item.end ?? first + index + half,
      y: from,
      y2: to,
      colour: colourOf(name),
      tip: () => partsTip(item, unit),
      open: item.open,
    })),
  );
  if (rows.length === 0) return null;
  const across = rows.flatMap((each) => [each.x, each.x2]);
  const up = rows.map((each) => each.y2);
  const layers = [{ type: "rect", name: "columns", rows }];
  if (isNumber(limit) && limit < 2 * most(up)) {
    const ends = [least(across), most(across)].map((at) => ({ x: at, y: limit }));
    layers.push(
      ...limitLayers(`capacity ${quantity(limit, unit)}`, ...ends, { align: "right", dy: -8 }),
    );
    up.push(limit);
  }
  const chart = plot({
    label,
    height: 200,
    x: { values: across, tight: true, whole: !x.unit, grid: false, ...x },
    y: { values: up, unit, zero: true },
    layers,
  });
  return [chart, distinct(partNames(items)).length > 1 && legend(partNames(items), colourOf)];
}

/** Named bars while the names can be read, and columns past that. */
function barsOrColumns(label, items, options) {
  return items.length <= 16
    ? bars(label, items, options.unit, options.colourOf)
    : columns(label, items, options);
}

/** A line for each of `series`, {name, points}, where a point is {x, y, tip}. */
function lines(label, series, x, y, { interpolate = "linear", dots = false, height = 200 } = {}) {
  const colourOf = colours(series.map(({ name }) => name));
  const drawn = series.map(({ name, points }) =>
    points
      .filter((point) => isNumber(point.x) && isNumber(point.y))
      .map((point) => ({ ...point, colour: colourOf(name), size: 60 })),
  );
  const all = drawn.flat();
  if (all.length === 0) return null;
  const opacity = dots || all.length === series.length ? 1 : 0;
  const chart = plot({
    label,
    height,
    x: { values: all.map((point) => point.x), ...x },
    y: { values: all.map((point) => point.y), ...y },
    layers: [
      ...drawn.map(
        (rows, index) => ({ type: "line", name: `line${index}`, rows, style: { interpolate } }),
      ),
      {
        type: "symbol",
        name: "dots",
        rows: all.map((point) => ({ ...point })),
        style: { opacity },
      },
    ],
  });
  return [chart, series.length > 1 && legend(series.map(({ name }) => name), colourOf)];
}

/** Spans on tracks, with a choice of how much of the time to show. */
function timeline(label, { tracks = [], spans = [] } = {}) {
  const known = spans.filter((span) => isNumber(span.start_s) && span.duration_s > 0);
  if (known.length === 0) return null;
  const categories = known.map((span) => span.category);
  const colourOf = colours(categories);
  const begin = least(known.map((span) => span.start_s));
  const length = most(known.map((span) => span.start_s + span.duration_s)) - begin;
  // Where spans share a pixel, the rarer kind is on top.
  const counts = new Map();
  for (const category of categories) counts.set(category, (counts.get(category) ?? 0) + 1);
  known.sort((a, b) => counts.get(b.category) - counts.get(a.category));
  const holder = element("div");
  const zooms = [1, 4, 16, 64, 256];
  const slider = Object.assign(element("input"), { type: "range", max: 1, step: "any", value: 0 });
  let zoom = 1;

  function draw() {
    slider.disabled = zoom === 1;
    const from = begin + slider.value * (length - length / zoom);
    const to = from + length / zoom;
    const rows = known
      .filter((span) => span.start_s < to && span.start_s + span.duration_s > from)
      .map((span) => {
        const track = isNumber(span.track) ? span.track : tracks.indexOf(span.track);
        const tip = () => [
          span.name,
          ["Track", tracks[track]],
          ["Kind", span.category],
          ["Starts", quantity(span.start_s, "s", 5)],
          ["Takes", quantity(span.duration_s, "s")],
        ];
        const [x, x2] =
          [Math.max(from, span.start_s), Math.min(to, span.start_s + span.duration_s)];
        return { x, x2, y: track - 0.4, y2: track + 0.4, colour: colourOf(span.category), tip };
      });
    const style = rows.length < 120 * tracks.length ? { stroke: "white", strokeWidth: 0.3 } : {};
    const chart = plot({
      label,
      height: tracks.length * (tracks.length > 12 ? 18 : 28),
      x: { values: [from, to], unit: "s", tight: true },
      y: { names: tracks, downward: true },
      layers: [{ type: "rect", name: "spans", rows, style }],
    });
    fill(holder, chart);
  }

  slider.onchange = draw;
  draw();
  const zoomer = chooser("Zoom", zooms.map((each) => `${each}×`), 0, (index) => {
    zoom = zooms[index];
    draw();
  });
  return [
    element("div.controls", zoomer, element("label", "Position", slider)),
    holder,
    legend(categories, colourOf),
  ];
}
