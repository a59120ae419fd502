// The page of one run on one device.

function rooflineChart({ memory, bytes_per_s: bandwidth, peaks, points }, colourOf, open) {
  const shown = points.filter((point) => point.intensity > 0 && point.ops_per_s > 0);
  const roofs = peaks.filter((peak) => peak.ops_per_s > 0);
  if (shown.length === 0) return null;
  const ridge = (peak) => peak.ops_per_s / bandwidth;
  const across = [...shown.map((point) => point.intensity), ...(bandwidth ? roofs.map(ridge) : [])];
  const [left, right] = [least(across) / 2, most(across) * 2];
  const rules = roofs.map((peak) => {
    const y = peak.ops_per_s;
    return { x: bandwidth ? ridge(peak) : left, x2: right, y, y2: y, colour: ink };
  });
  const labels = roofs.map(({ name, ops_per_s: y }) => {
    return { x: right, y, text: `${name}: ${quantity(y, "OP/s")}`, colour: ink };
  });
  const ceiling = most([...roofs, ...shown].map((each) => each.ops_per_s));
  if (bandwidth && left * bandwidth < ceiling) {
    const x2 = Math.min(right, ceiling / bandwidth);
    rules.push({ x: left, y: left * bandwidth, x2, y2: x2 * bandwidth, colour: ink });
  }
  const longest = most(shown.map((point) => point.time_s));
  const rows = [...shown]
    .sort((a, b) => b.time_s - a.time_s)
    .map((point) => ({
      x: point.intensity,
      y: point.ops_per_s,
      size: 36 + (shown.length > 200 ? 60 : 220) * (point.time_s / longest || 0),
      colour: colourOf(point.bound_by),
      tip: () => [
        point.name,
        ["Intensity", `${quantity(point.intensity)} OP/B`],
        ["Rate", quantity(point.ops_per_s, "OP/s")],
        ["Time", quantity(point.time_s, "s")],
        ["Bound by", point.bound_by],
      ],
      open: () => open(point.name),
    }));
  const speed = bandwidth ? `, at ${quantity(bandwidth / 1e9)} GB/s` : "";
  const chart = plot({
    label: "Roofline",
    x: {
      title: `Ops for each byte of ${memory}${speed}`,
      values: [left, right],
      log: true,
      tight: true,
    },
    y: {
      values: [...[...rows, ...rules].map(({ y }) => y), ceiling / 10, 1.3 * ceiling],
      unit: "OP/s",
      log: true,
    },
    layers: [
      { type: "rule", name: "roofs", rows: rules, style: { strokeWidth: 1.5 } },
      { type: "symbol", name: "layers", rows, style: { fillOpacity: 0.75, strokeWidth: 0.7 } },
      { type: "text", name: "peaks", rows: labels, style: { align: "right", dy: -12 } },
    ],
  });
  return [chart, legend(shown.map((point) => point.bound_by), colourOf)];
}

function memoryCard({ capacity_bytes: capacity, kinds, points }, total) {
  // Weights often dwarf the rest, so each kind can be shown alone.
  const chartOf = (choice) => {
    const items = points.map(({ name, start_s: start, end_s: end, bytes }) => {
      const parts = kinds.map((kind, index) => [kind, bytes[index]]);
      return { label: name, start, end, parts: choice > 0 ? [parts[choice - 1]] : parts };
    });
    const limit = choice > 0 ? null : capacity;
    const x = { title: "Time", unit: "s" };
    return columns("Memory over time", items, { x, unit: "B", limit, colourOf: colours(kinds) });
  };
  const room = isNumber(capacity) ? `, of ${quantity(capacity, "B")}` : "";
  return card(
    "Memory over time",
    `The outermost memory holds at most ${quantity(total.peak_memory_bytes, "B")}${room}.`,
    switcher("Show", kinds.length > 1 ? ["all", ...kinds] : ["all"], chartOf),
  );
}

function runPage(data) {
  const { page, total, infer } = data;
  const layers = layersOf(data);
  const boundColour = boundColours(layers);
  const views = layerViews(layers, "layer", boundColour, total.latency_s);
  const openNamed = (name) => {
    const layer = layers.find((each) => each.name === name);
    if (layer) views.open(layer);
  };
  const figure = (label, key, note) => {
    const unit = unitOf(key);
    return {
      label,
      unit,
      value: total[key],
      note: note ?? intervalText(total.interval?.[key], unit),
    };
  };
  const components = (total.components ?? []).map(({ name, energy_j: energy }) => [name, energy]);
  return [
    banner("Estimate", page.title, [
      data.description,
      data.objective && `objective ${data.objective}`,
      data.mapspace && `mapspace ${data.mapspace}`,
      data.profile && `profile ${data.profile}`,
      data.fusion?.kind && `fusion ${data.fusion.kind}`,
      data.set,
    ]),
    warnings(data),
    tiles([
      figure("Latency", "latency_s"),
      infer && { label: "Samples/s", value: infer.samples_per_s },
      figure("Energy", "energy_j"),
      figure(
        "Power",
        "power_w",
        total.peak_power_w > 0 && `peak ${quantity(total.peak_power_w, "W")}`,
      ),
      figure("Area", "area_mm2"),
      figure("Peak memory", "peak_memory_bytes"),
      figure(
        "MACs",
        "macs",
        total.macs > 0 && quantity((2 * total.macs) / total.latency_s, "OP/s"),
      ),
    ]),
    diagnosis(data, "Time, by what bounds it"),
    row(
      page.roofline &&
        card(
          "Roofline",
          "A larger dot takes longer. A MAC is 2 ops.",
          rooflineChart(page.roofline, boundColour, openNamed),
        ),
      card("Energy by component", "", shares("Energy by component", components, "Energy", "J")),
    ),
    views.cards,
    page.memory && memoryCard(page.memory, total),
    studyCards(data),
    variantsCard(data),
    notesCards(data),
  ];
}
