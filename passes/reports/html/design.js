// One point of a sweep: how it stands, its figures, its spec and its own page.

/** In the order that they are listed. They are drawn in reverse, so the frontier is on top. */
const standings = {
  frontier: { label: "frontier", colour: "#e8702b", shape: "circle", size: 110, style: {} },
  dominated: {
    label: "dominated",
    colour: palette[0],
    shape: "circle",
    size: 45,
    style: { fillOpacity: 0.6, strokeWidth: 0.5 },
  },
  unmet: {
    label: "breaks a requirement",
    colour: "#b8508c",
    shape: "diamond",
    size: 55,
    style: { shape: "diamond", fillOpacity: 0.55, strokeWidth: 0.5 },
  },
  skipped: {
    label: "skipped, at its bound",
    colour: grey,
    shape: "ring",
    size: 30,
    style: { fillOpacity: 0, stroke: grey, strokeWidth: 1 },
  },
  failed: { label: "failed", colour: alarm, shape: "square" },
};

function standingOf({ status, pareto, feasible }) {
  if (status !== "evaluated") return status;
  if (pareto) return "frontier";
  return feasible ? "dominated" : "unmet";
}

const standingLabel = (name) => [swatch(standings[name].colour, standings[name].shape), name];

/** A figure of a skipped point is only a bound. */
function figureText(point, { of, unit, names, maximize }) {
  const value = of(point);
  if (names) return names[value] ?? "";
  if (point.status !== "skipped" || !isNumber(value)) return quantity(value, unit);
  return `${maximize ? "≤" : "≥"} ${quantity(value, unit)}`;
}

const valuePairs = (sweep, point) => sweep.keys.map((key) => [key, valueText(point.values[key])]);

function specBlock(id, spec) {
  const text = Object.assign(element("pre.spec", spec), { tabIndex: 0 });
  const copy = button("Copy", async () => {
    getSelection().selectAllChildren(text);
    try {
      await navigator.clipboard.writeText(spec);
      fill(copy, "Copied");
    } catch {
      fill(copy, "Press Ctrl-C");
    }
  });
  const download = Object.assign(element("a.button", "Download"), {
    href: `data:application/yaml;charset=utf-8,${encodeURIComponent(spec)}`,
    download: `design-${id}.yaml`,
  });
  return [text, element("div.controls", copy, download)];
}

function designDetails(sweep, point, figures, showReport) {
  const { spec, pages } = sweep.page.designs?.[point.id] ?? {};
  return [
    element("h2", `Design ${point.id}`, element("span.standing", standingLabel(standingOf(point)))),
    facts(valuePairs(sweep, point)),
    facts(figures.map((figure) => [figure.label, figureText(point, figure)])),
    point.status === "skipped" &&
      element("p.note", "Its bounds put it off the frontier, so it was not evaluated."),
    point.reason && warning("Failed", point.reason),
    point.unmet?.length > 0 && warning("Unmet", point.unmet.join("; ")),
    pages?.length > 0 && element("div.controls", button("Go to its full report", showReport)),
    spec ? specBlock(point.id, spec) : element("p.note", "This page does not hold its spec."),
  ];
}

/** The design's own pages, of which there is one for each workload. */
function designReport(sweep, point) {
  const pages = sweep.page.designs?.[point.id]?.pages ?? [];
  if (pages.length === 0) return null;
  const names = pages.map((data, index) => point.workloads?.[index]?.name ?? data.page.title);
  return [
    element("h2", `The report of design ${point.id}`),
    switcher("Workload", names, (index) => pageOf(pages[index])),
  ];
}
