// The sections that the pages of a run, of training and of serving have in common.

const remarks = (...texts) => present(texts).map((text) => element("div.note", text));

function intervalText(interval, unit) {
  return (
    isNumber(interval?.low) &&
    interval.low < interval.high &&
    `${quantity(interval.low, unit)} to ${quantity(interval.high, unit)}`
  );
}

/** What limits the figures, so that it is read before them. */
function warnings({ total, fitted, serve, unmodelled = [], ops = [] }) {
  const bounded = ops.filter((op) => op.search?.status === "bounded");
  const remedy =
    fitted?.set && ` The smallest change that fits: --set ${fitted.set.join(" --set ")}`;
  return [
    total?.fits === false &&
      warning(
        "Does not fit",
        [`The memory lacks ${quantity(total.shortfall_bytes, "B")}.`, remedy],
      ),
    serve?.overloaded && warning("Overloaded", "Latencies grow for as long as the load lasts."),
    serve?.rejected > 0 &&
      warning("Rejected", `No worker has room for ${counted(serve.rejected, "request")}.`),
    unmodelled.length > 0 &&
      warning("Not modelled", "The totals leave out the ops that are listed at the end."),
    bounded.length > 0 &&
      warning("Not proved", `The search stopped early for ${counted(bounded.length, "layer")}.`),
  ];
}

/** A scenario's title ends with its layout, which reads better as a detail. */
function scenarioBanner(kind, { page, scenario, description }) {
  const [, title, layout] = page.title.match(/^(.*): (.*)$/s) ?? [, page.title];
  return banner(kind, title, [layout, description && [scenario, description]]);
}

/** Tiles of those of a scenario's figures that `keys` name. */
function figureTiles(figures = [], keys, intervals = {}) {
  const tile = ({ key, label, unit, value }) => ({
    label: capital(label),
    unit,
    value,
    note: intervalText(intervals?.[key], unit),
  });
  return tiles(keys.flatMap((key) => figures.filter((figure) => figure.key === key)).map(tile));
}

function figuresCard({ page: { figures = [] } }) {
  const list =
    facts(figures.map(({ label, value, unit }) => [capital(label), quantity(value, unit)]));
  if (list) list.classList.add("columns");
  return card("All figures", "", list);
}

function doublingTable({ columns: figures, rows }) {
  const best = most(rows.map(({ gain }) => gain ?? 1));
  const gainCell = ({ gain }) => {
    const bar = element("span.gain");
    bar.style.width = `${gain > 1 ? (48 * (gain - 1)) / Math.max(best - 1, 0.1) : 0}px`;
    return [bar, quantity(gain, "x")];
  };
  const resourceCell = ({ resource, set = [], error, note, fits }) => [
    Object.assign(element("span", resource), {
      title: set.map((each) => `--set ${each}`).join(" "),
    }),
    remarks(error, note, fits === false && "does not fit"),
  ];
  const figureColumn = ({ key, label, unit, before, more_is_better: moreIsBetter }) => ({
    ...numberColumn([capital(label), remarks(quantity(before, unit))], (to) => to.after?.[key]),
    cell({ after }) {
      const value = after?.[key];
      if (!isNumber(value) || !before) return quantity(value, unit);
      const moved = change(before, value);
      const verdict = !moved ? "note" : (value > before) === moreIsBetter ? "better" : "worse";
      return Object.assign(element(`span.${verdict}`, moved || "same"), {
        title: quantity(value, unit),
      });
    },
  });
  return table(
    [
      { ...textColumn("Twice the", ({ resource }) => resource), cell: resourceCell },
      { ...numberColumn("Gain", ({ gain }) => gain, "x"), cell: gainCell },
      figures.map(figureColumn),
    ],
    rows,
    { pageSize: 24 },
  );
}

/** The bottleneck in words, where the time goes, and what more hardware would gain. */
function diagnosis({ page: { bottlenecks, time = [], doubling } }, whose) {
  const split = shares(whose, time.map((part) => [part.name, part.time_s]), "Time", "s");
  const cards = [
    card("The bottleneck", "", bullets(bottlenecks), split && [element("h3", whose), split]),
    doubling?.rows.length > 0 &&
      card(
        "What doubling would gain",
        "Each row is a new estimate, against this one. The gain is of the first figure.",
        doublingTable(doubling),
      ),
  ];
  return doubling?.columns.length > 3 ? cards : row(cards);
}

function variantsCard(data) {
  const { variants = [], page } = data;
  const block = ["train", "serve", "infer"].find((key) => data[key]);
  if (variants.length === 0 || !block) return null;
  const keys = {
    train: ["tokens_per_s", "step_s", "mfu", "peak_memory_bytes"],
    serve: ["output_tokens_per_s", "ttft_s.p99", "tpot_s.mean", "e2e_s.mean", "peak_memory_bytes"],
    infer: ["samples_per_s", "latency_s", "energy_per_sample_j"],
  }[block];
  const figure = (run, key) => key.split(".").reduce((at, step) => at?.[step], run[block]);
  const runs = [{ ...data, name: "main", set: [], comparison: null }, ...variants];
  const nameCell = ({ name, set, error, total }) => [
    name,
    remarks(set.join(", "), error, total?.fits === false && "does not fit"),
  ];
  const throughputs = runs
    .filter((run) => !run.error)
    .map((run) => ({ label: run.name, parts: [[labelOf(keys[0]), figure(run, keys[0])]] }));
  return card(
    "Variants",
    `The bars are ${labelOf(keys[0]).toLowerCase()}.`,
    bars(`Variants of ${page.title}`, throughputs, ""),
    table(
      [
        { ...textColumn("Run", (run) => run.name), cell: nameCell },
        numberColumn("Devices", (run) => run.devices),
        keys.map((key) => numberColumn(labelOf(key), (run) => figure(run, key), unitOf(key))),
        numberColumn("Gain of main", (run) => run.comparison?.gain, "x"),
      ],
      runs,
    ),
  );
}

function notesCards({ assumptions, unmodelled = [], page }) {
  const reasons = [
    textColumn("Op", (op) => op.name),
    numberColumn("Runs", (op) => op.count),
    textColumn("Location", (op) => op.location),
    textColumn("Reason", (op) => op.reason),
  ];
  return [
    card("Not modelled", "The totals leave these ops out.", table(reasons, unmodelled)),
    card("Assumptions", "", bullets(assumptions)),
    card("Left out of this page", "", bullets(page.cuts)),
  ];
}
