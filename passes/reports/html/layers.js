// Time and energy by layer, and each layer's loop nest.

/** The report's ops, each with its totals over all its runs. */
function layersOf({ ops = [], page }) {
  return ops.map((op, index) => {
    const count = op.count ?? 1;
    const totals = { time_s: op.latency_s * count, energy_j: op.energy_j * count };
    return { ...op, ...totals, ...page.layers?.[index] };
  });
}

/** The names of the components, the hungriest first. */
function componentsOf(layers) {
  const totals = new Map();
  for (const [name, energy] of layers.flatMap((layer) => Object.entries(layer.components ?? {})))
    totals.set(name, (totals.get(name) ?? 0) + energy);
  return [...totals.keys()].sort((a, b) => totals.get(b) - totals.get(a));
}

function layerDetails(layer) {
  const pairs = (object) =>
    Object.entries(object ?? {}).map(
      ([key, value]) => [key, isNumber(value) ? quantity(value) : value],
    );
  const gap = layer.search?.gap > 0 ? `, within ${quantity(layer.search.gap, "share")}` : "";
  return [
    element("h3", layer.name),
    facts([
      ["Location", layer.location],
      ["Sizes", !layer.nest && pairs(layer.dims).map((pair) => pair.join("=")).join(" ")],
      ["MACs", layer.macs > 0 && quantity(layer.macs)],
      ["One run", `${quantity(layer.latency_s, "s")}, bound by ${layer.bound_by}`],
      ["Search", layer.search && layer.search.status + gap],
      ...(layer.nest ? [] : pairs(layer.details)),
    ]),
    layer.nest && Object.assign(element("pre.nest", layer.nest), { tabIndex: 0 }),
  ];
}

/** `cards` show the layers, and `open(layer)` brings one's loop nest into view. */
function layerViews(layers, noun, boundColour, whole = sum(layers, (layer) => layer.time_s)) {
  if (layers.length === 0) return { cards: [] };
  const details = Object.assign(element("div.details"), { ariaLive: "polite" });
  const slowest = [...layers].sort((a, b) => b.time_s - a.time_s);
  const show = (layer) => {
    fill(details, layerDetails(layer));
    list.mark(layer);
  };
  const open = (layer) => {
    show(layer);
    details.scrollIntoView({ block: "nearest" });
  };
  const list = table(
    [
      textColumn(capital(noun), (layer) => layer.name),
      layers.some((layer) => layer.count > 1) && numberColumn("Runs", (layer) => layer.count),
      numberColumn("Time", (layer) => layer.time_s, "s"),
      numberColumn("Share", (layer) => layer.time_s / whole, "share"),
      numberColumn("Energy", (layer) => layer.energy_j, "J"),
      numberColumn("Busy", (layer) => layer.utilization, "share"),
      textColumn("Bound by", (layer) => layer.bound_by),
    ],
    slowest,
    { open },
  );
  show(slowest[0]);

  // Columns narrower than a pixel are legible only in the order of their size.
  const isRanked = layers.length > 400;
  const items = (key, partsOf) =>
    (isRanked ? [...layers].sort((a, b) => b[key] - a[key]) : layers).map((layer) => ({
      label: layer.name,
      parts: partsOf(layer),
      notes: [["Runs", layer.count > 1 && quantity(layer.count)]],
      open: () => open(layer),
    }));
  const times = items("time_s", (layer) => [[layer.bound_by, layer.time_s]]);
  const components = componentsOf(layers);
  const energies = items("energy_j", (layer) =>
    layer.components
      ? components.map((name) => [name, layer.components[name]])
      : [["Energy", layer.energy_j]],
  );
  const x =
    { title: `Listed ${noun}s, ${isRanked ? "largest first" : "in the order that they run"}` };
  const chart = (title, note, parts, options) =>
    card(title, note, barsOrColumns(title, parts, { x, ...options }));
  const hasNests = layers.some((layer) => layer.nest);
  const cards = [
    row(
      chart(`Time by ${noun}`, "The colour is what bounds it.", times, {
        unit: "s",
        colourOf: boundColour,
      }),
      chart(`Energy by ${noun}`, "Over all its runs.", energies, {
        unit: "J",
        colourOf: colours([...components, "Energy"]),
      }),
    ),
    row(
      card(`${capital(noun)}s`, "Choose one here or in a chart.", list),
      card(hasNests ? "Loop nest" : "Details", "", details),
    ),
  ];
  return { cards, open };
}

const boundColours = (layers) => colours(["compute", ...layers.map((layer) => layer.bound_by)]);

/** The ops of a scenario, which are those of one device. */
function kernelCards(data, heading) {
  const layers = layersOf(data);
  const { cards } = layerViews(layers, "kernel", boundColours(layers));
  return layers.length > 0 && [element("h2", heading), cards];
}
