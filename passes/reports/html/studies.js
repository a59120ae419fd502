// The studies that flags add to a run: frontiers, traffic curves and dataflows.

/** The chart that `draw` makes of one of `studies`, with a choice of the layer. */
function byLayer(studies = [], draw) {
  return switcher("Layer", studies.map(({ layer }) => layer), (index) => draw(studies[index]));
}

function curve({ layer, points }, xKey, yKey, log) {
  const axis = (key) => ({ title: labelOf(key), unit: unitOf(key), log });
  const rows = points.map((point) => ({
    x: point[xKey],
    y: point[yKey],
    tip: () => [
      layer,
      ...[xKey, yKey].map((key) => [labelOf(key), quantity(point[key], unitOf(key))]),
    ],
  }));
  const options = { interpolate: "step-after", dots: true };
  return lines(layer, [{ name: layer, points: rows }], axis(xKey), axis(yKey), options);
}

function studyCards({ frontiers, traffic_curves: curves, dataflows = [] }) {
  const flows = [
    textColumn("Dataflow", (flow) => flow.name),
    numberColumn("Latency", (flow) => flow.latency_s, "s"),
    numberColumn("Energy", (flow) => flow.energy_j, "J"),
    numberColumn("Over the optimum", (flow) => flow.ratio, "x"),
    dataflows.some((flow) => flow.reason) && textColumn("Why it cannot run", (flow) => flow.reason),
  ];
  return [
    row(
      card(
        "Energy against latency",
        "The mappings that no other beats in both.",
        byLayer(frontiers, (study) => curve(study, "latency_s", "energy_j", false)),
      ),
      card(
        "Traffic against buffer size",
        "The least traffic that a buffer of each size allows.",
        byLayer(curves, (study) => curve(study, "buffer_bytes", "traffic_bytes", true)),
      ),
    ),
    card("Dataflows", "", table(flows, dataflows)),
  ];
}
