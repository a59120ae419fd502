// The page of a served load.

function distributionCard({ key, label, count, histogram }, serve) {
  const bins = histogram.filter((bin) => bin.count > 0);
  if (count < 2 || !bins.some((bin) => bin.high_s > 0)) return null;
  const spread = Object.entries(serve[`${key}_s`] ?? {}).filter(([, value]) => isNumber(value));
  const summary = spread.map(([name, value]) => `${name} ${quantity(value, "s")}`).join(" · ");
  const frontEnd =
    key === "queueing" &&
    serve.front_end_s > 0 &&
    remarks(`The first ${quantity(serve.front_end_s, "s")} pass in the engine's front end.`);
  const [low, high] = [bins[0].low_s, bins.at(-1).high_s];
  if (high - low <= 1e-9 * high) {
    const sentence = `All ${counted(count, "request")} take ${quantity(high, "s")}.`;
    return card(capital(label), "", element("p", sentence), frontEnd);
  }
  const rows = bins.map((bin) => ({
    x: bin.low_s,
    x2: bin.high_s,
    y: 0,
    y2: bin.count,
    colour: palette[0],
    tip: () => [
      `${quantity(bin.low_s, "s", 4)} to ${quantity(bin.high_s, "s", 4)}`,
      ["Requests", quantity(bin.count)],
      ["Share", quantity(bin.count / count, "share")],
    ],
  }));
  const tallest = most(bins.map((bin) => bin.count));
  const marks = spread
    .filter(([name, x]) => (name === "p50" || name === "p99") && x >= low && x <= high)
    .map(([text, x], index) => {
      return { text, x, x2: x, y: tallest * (1.18 - 0.09 * index), y2: 0, colour: ink };
    });
  const chart = plot({
    label,
    height: 170,
    x: { values: [low, high], unit: "s", grid: false },
    y: { title: "Requests", values: [1.2 * tallest], zero: true, tight: true, whole: true },
    layers: [
      { type: "rect", name: "bins", rows, style: { stroke: "white", strokeWidth: 0.5 } },
      { type: "rule", name: "percentiles", rows: marks, style: { strokeDash: [3, 3] } },
      { type: "text", name: "names", rows: marks.map((mark) => ({ ...mark })), style: { dx: 4 } },
    ],
  });
  return card(capital(label), summary, chart, frontEnd);
}

function cacheCards({ kv_use: samples = [] }) {
  const tip = (sample) => () => [
    `At ${quantity(sample.time_s, "s")}`,
    ["Cache in use", quantity(sample.used_share, "share")],
    ["Running", quantity(sample.running)],
    ["Waiting", quantity(sample.waiting)],
  ];
  const series = (name) => ({
    name,
    points: samples.map((sample) => ({ x: sample.time_s, y: sample[name], tip: tip(sample) })),
  });
  const time = { title: "Time", unit: "s", zero: true, tight: true };
  const chart = (title, names, y) =>
    card(
      title,
      "",
      lines(title, names.map(series), time, { zero: true, ...y }, { interpolate: "step-after" }),
    );
  return row(
    chart("KV cache in use", ["used_share"], { unit: "share" }),
    chart("Requests over time", ["running", "waiting"], { whole: true }),
  );
}

function servePage(data) {
  const { page, serve = {} } = data;
  const latency = (label, key) => ({
    label,
    unit: "s",
    value: serve[key]?.mean,
    note: [intervalText(serve.interval?.[key]?.mean, "s"), `p99 ${quantity(serve[key]?.p99, "s")}`],
  });
  const figure = (label, key) => ({
    label,
    unit: unitOf(key),
    value: serve[key],
    note: intervalText(serve.interval?.[key], unitOf(key)),
  });
  const distributions =
    present((page.distributions ?? []).map((each) => distributionCard(each, serve)));
  return [
    scenarioBanner("Serving", data),
    warnings(data),
    tiles([
      latency("Mean TTFT", "ttft_s"),
      latency("Mean TPOT", "tpot_s"),
      latency("Mean end to end", "e2e_s"),
      figure("Output tokens/s", "output_tokens_per_s"),
      figure("Within the target", "target_attainment"),
      figure("Energy of a token", "joules_per_token"),
      figure("Price of 1M tokens", "price_per_million_tokens"),
      figure("Memory of a device", "peak_memory_bytes"),
    ]),
    diagnosis(data, "Time of the mean request"),
    row(distributions.slice(0, 2)),
    row(distributions.slice(2)),
    cacheCards(serve),
    card("Timeline", "", timeline("Timeline", page.timeline)),
    variantsCard(data),
    kernelCards(data, "The kernels of one device"),
    figuresCard(data),
    notesCards(data),
  ];
}
