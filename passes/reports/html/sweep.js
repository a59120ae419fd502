// The page of a sweep: its points, their frontier, and the design that is chosen.

/** What is shown beside the goals, by label. A lone goal is plotted against the first. */
const usualFigures = {
  run: ["Area", "Latency", "Energy", "Power", "Peak memory"],
  train: ["Peak memory", "Step", "Tokens/s", "MFU", "Energy"],
  serve: ["TTFT p99", "TPOT mean", "Output tokens/s", "Peak memory"],
};

/** The path of each number in `object`, after `steps`. */
function numberPaths(object, steps) {
  return Object.entries(object ?? {}).flatMap(([key, value]) => {
    if (isNumber(value)) return [[...steps, key]];
    const isGroup = value?.constructor === Object && !["interval", "layout"].includes(key);
    return isGroup ? numberPaths(value, [...steps, key]) : [];
  });
}

/** What an axis can show, goals first: {label, unit, of(point)}. */
function figuresOf({ goals, points }) {
  const figure = (key, of, maximize) => ({ label: labelOf(key), unit: unitOf(key), of, maximize });
  const figures = goals.map((goal, index) =>
    figure(goal.figure, (point) => point.goals?.[index], goal.maximize),
  );
  const sample = points.find((point) => point.pareto) ?? points.find((point) => point.total) ?? {};
  const add = (key, steps) => {
    const of = (point) => steps.reduce((at, step) => at?.[step], point.bounds ?? point);
    if (!figures.some(({ label }) => label === labelOf(key)))
      figures.push(figure(key, of, /_per_s$|mfu$/.test(key)));
  };
  for (const block of ["total", "train", "serve", "infer"])
    for (const steps of numberPaths(sample[block], [block])) add(steps.join("."), steps);
  for (const key of Object.keys(sample)) if (isNumber(sample[key])) add(key, [key]);
  if (sample.workloads?.length > 1)
    sample.workloads.forEach((workload, index) => {
      for (const steps of numberPaths(workload, []))
        if (["latency_s", "energy_j"].includes(steps.at(-1)) && !steps.includes("sparse"))
          add(`workloads.${workload.name}.${steps.at(-1)}`, ["workloads", index, ...steps]);
    });
  return figures;
}

/** A varied key as an axis. Its values stand in the sweep's order, or in that of numbers. */
function keyAxis(key, points) {
  const names = distinct(points.map((point) => valueText(point.values[key])));
  if (names.every((name) => isNumber(Number(name)))) names.sort((a, b) => a - b);
  const places = new Map(names.map((name, index) => [name, index]));
  return { label: key, names, of: (point) => places.get(valueText(point.values[key])) };
}

/** The plot's `choose(point)` rings that point. */
function paretoPlot(sweep, figures, x, y, open) {
  const placed = sweep.points.filter(
    (point) => point.status !== "failed" && isNumber(x.of(point)) && isNumber(y.of(point)),
  );
  if (placed.length === 0) return null;
  const goals = figures.slice(0, sweep.goals.length);
  const axis = ({ label, unit, names, of }) => {
    const values = placed.map(of);
    const log = least(values) > 0 && most(values) > 8 * least(values) && unit !== "share";
    if (names) return { title: label, names };
    return { title: log ? `${label} (log scale)` : label, unit, values, log };
  };
  const at = (point) => ({ x: x.of(point), y: y.of(point) });
  const tip = (point) => [
    `Design ${point.id}: ${standings[standingOf(point)].label}`,
    ...valuePairs(sweep, point),
    ...distinct([...goals, x, y]).map(
      (each) => !each.names && [each.label, figureText(point, each)],
    ),
    ["Unmet", point.unmet?.join("; ")],
  ];
  const layers = ["skipped", "unmet", "dominated", "frontier"].map((name) => {
    const { colour, size, style } = standings[name];
    const crowded = name !== "frontier" && placed.length > 2000;
    const rows = placed
      .filter((point) => standingOf(point) === name)
      .map((point) => ({
        ...at(point),
        colour,
        size: crowded ? size / 2 : size,
        tip: () => tip(point),
        open: () => open(point),
      }));
    return { type: "symbol", name, rows, style };
  });
  const entries = layers
    .filter(({ rows }) => rows.length > 0)
    .map(({ name, rows }) => {
      const { colour, shape, label } = standings[name];
      return element("span", swatch(colour, shape), `${label} (${quantity(rows.length)})`);
    });
  entries.reverse();
  const absent = sweep.points.length - placed.length;
  if (absent > 0) entries.push(element("span", `only in the table (${quantity(absent)})`));
  // Only in the plane of two goals is the frontier a staircase.
  if (goals.length === 2 && x !== y && goals.includes(x) && goals.includes(y)) {
    const rows = layers.at(-1).rows.map((each) => ({ x: each.x, y: each.y, colour: each.colour }));
    const style = { interpolate: x.maximize ? "step-before" : "step-after", strokeWidth: 1.5 };
    layers.unshift({
      type: "line",
      name: "staircase",
      rows: rows.sort((a, b) => a.x - b.x),
      style,
    });
  }
  layers.push({ type: "symbol", name: "chosen", rows: [], style: { stroke: ink, fillOpacity: 0 } });
  const chart =
    plot({ label: `${y.label} against ${x.label}`, height: 400, x: axis(x), y: axis(y), layers });
  const choose = (point) =>
    chart.setRows(
      "chosen",
      placed.includes(point) ? [{ ...at(point), colour: ink, size: 330 }] : [],
    );
  return Object.assign(element("div", chart, element("div.legend", entries)), { choose });
}

function pointsTable(points, keys, figures, open) {
  const keyColumn = (key) => ({
    label: key.label.replace(/^(train|serve)\./, ""),
    value: key.of,
    text: (point) => figureText(point, key),
  });
  const figureColumn = (figure) => ({ ...keyColumn(figure), numeric: true });
  return table(
    [
      textColumn("Design", (point) => point.id),
      { ...textColumn("Standing", standingOf), cell: (point) => standingLabel(standingOf(point)) },
      figures.map(figureColumn),
      keys.map(keyColumn),
    ],
    points,
    { open },
  );
}

/** The plot, the table and the chosen design, which follow one another. */
function explorer(sweep) {
  if (sweep.points.length === 0) return null;
  const figures = figuresOf(sweep);
  const keys = sweep.keys.map((key) => keyAxis(key, sweep.points));
  const varies = ({ of }) => distinct(sweep.points.map(of).filter(isNumber)).length > 1;
  const goals = figures.slice(0, sweep.goals.length);
  const axes = [...figures.filter((each) => goals.includes(each) || varies(each)), ...keys];
  const block = ["train", "serve"].find((key) => sweep.points.some((point) => point[key]));
  const usual = usualFigures[block ?? "run"];
  const main =
    distinct([...goals, ...usual.flatMap((name) => figures.filter(({ label }) => label === name))]);
  const partner = main.slice(1).find(varies) ?? keys.find(varies) ?? goals[0];
  const view = goals.length > 1 ? { x: goals[0], y: goals[1] } : { x: partner, y: goals[0] };

  const order = Object.keys(standings);
  const rank = (point) => order.indexOf(standingOf(point));
  const points = sortedBy(sweep.points, { value: goals[0].of }, goals[0].maximize ? -1 : 1);
  points.sort((a, b) => rank(a) - rank(b));

  const holder = element("div");
  const details = Object.assign(element("section.card.design"), { tabIndex: -1 });
  const report = Object.assign(element("section.report"), { tabIndex: -1 });
  let chosen = points[0];
  let chart = null;

  function draw() {
    chart = paretoPlot(sweep, figures, view.x, view.y, choose);
    fill(holder, chart ?? element("p.note", "No point has both of these figures."));
    chart?.choose(chosen);
  }

  function choose(point) {
    chosen = point;
    const showReport = () => {
      report.focus({ preventScroll: true });
      report.scrollIntoView();
    };
    fill(details, designDetails(sweep, point, main, showReport));
    fill(report, designReport(sweep, point));
    chart?.choose(point);
    list.mark(point);
  }

  const list = pointsTable(points, keys, main.slice(0, Math.max(goals.length, 4)), (point) => {
    choose(point);
    details.focus();
  });
  const axisChooser = (label, name) =>
    chooser(label, axes.map((each) => each.label), axes.indexOf(view[name]), (index) => {
      view[name] = axes[index];
      draw();
    });
  draw();
  choose(chosen);
  const controls = element("div.controls", axisChooser("Across", "x"), axisChooser("Up", "y"));
  return [
    element(
      "div.row.explorer",
      card("The design space", "Click a point to open its design.", controls, holder),
      details,
    ),
    card("Designs", "The frontier comes first.", list),
    report,
  ];
}

function sweepPage(sweep) {
  const { page, counts, goals, excluded = [] } = sweep;
  const aims =
    goals.map(({ figure, maximize }) => `${maximize ? "maximize" : "minimize"} ${figure}`);
  const anyWorkload = (holds) => sweep.points.some((point) => point.workloads?.some(holds));
  const isBrief = sweep.require.length <= 3;
  const count = (label, key, note) => ({ label, value: counts[key], note });
  const ifAny = (label, key, note) => counts[key] > 0 && count(label, key, note);
  const values = (point) =>
    Object.entries(point.values).map(([key, value]) => `${key}=${valueText(value)}`);
  const reasons = [
    textColumn("Values", (point) => values(point).join(", ")),
    textColumn("Reason", (point) => point.reason),
  ];
  return [
    banner("Sweep", sweep.description || sweep.sweep, [
      sweep.description && sweep.sweep,
      `${sweep.search} search`,
      aims,
      isBrief && sweep.require.map((text) => `require ${text}`),
    ]),
    !sweep.complete &&
      warning("Incomplete", "The sweep stopped early, so the frontier may change."),
    anyWorkload((each) => each.unmodelled > 0) &&
      warning("Not modelled", "The figures leave out some ops, which a design's report lists."),
    anyWorkload((each) => each.proved === false) &&
      warning("Mappings not proved", "For some designs, a layer's search stopped early."),
    sweep.search === "evolutionary" &&
      warning(
        "Not proved",
        "An evolutionary search tries only some points, so better ones may exist.",
      ),
    tiles([
      count("Combinations", "combinations"),
      count("On the frontier", "pareto"),
      count("Evaluated", "evaluated"),
      ifAny("Skipped", "skipped", "ruled out by their bounds"),
      ifAny("Excluded", "excluded"),
      ifAny("Failed", "failed"),
    ]),
    card("Findings", "", bullets(page.findings)),
    explorer(sweep),
    !isBrief && card("Requirements of the sweep", "", bullets(sweep.require)),
    card("Excluded from the sweep", "", table(reasons, excluded)),
    card("Assumptions of the sweep", "", bullets(sweep.assumptions)),
  ];
}
