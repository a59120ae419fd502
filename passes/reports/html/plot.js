// Draws layers of marks with Vega. A Vega spec here holds only numbers and fixed words: the
// report's text arrives afterwards, as data and as the values of signals.

const ink = "#1c2733";
const muted = "#5b6877";
const alarm = "#c2372e";
/** Past this many marks a canvas is faster than SVG. */
const mostSvgMarks = 3000;

/** The densest round ticks of which there are at most `room`. */
function logTicks(low, high, room, unit) {
  const base = unit === "B" ? 2 : 10;
  const [first, last] = [low, high].map((end) => Math.floor(Math.log(end) / Math.log(base)));
  const powers = Array.from({ length: last - first + 2 }, (_, index) => base ** (first + index));
  const choices = (unit === "B" ? [[1]] : [[1, 2, 5], [1, 3], [1]]).map((steps) =>
    powers
      .flatMap((power) => steps.map((step) => step * power))
      .filter((tick) => tick >= low && tick <= high),
  );
  const ticks = choices.find(({ length }) => length <= room) ?? choices.at(-1);
  return ticks.filter((_, index) => index % Math.ceil(ticks.length / room) === 0);
}

/** The scale's type and domain, and about `room` ticks with their labels. */
function layOut({ values, unit = "", log, zero, tight, whole, names, downward }, room) {
  if (names) {
    const every = Math.ceil(names.length / (downward ? names.length : 2 * room));
    const ticks = names.map((_, index) => index).filter((index) => index % every === 0);
    const domain = [-0.5, names.length - 0.5];
    return {
      domain: downward ? domain.reverse() : domain,
      ticks,
      labels: ticks.map((i) => names[i]),
    };
  }
  let low = Math.min(least(values), zero ? 0 : Infinity);
  let high = most(values);
  let ticks = [];
  if (log) {
    const margin = Math.max((high / low) ** 0.05, 1.05);
    [low, high] = tight ? [low, high] : [low / margin, high * margin];
    ticks = logTicks(low, high, room + 2, unit);
  } else if (low === high || !(zero || tight)) {
    const margin = 0.06 * (high - low || Math.abs(high) || 1);
    [low, high] = [low >= 0 ? Math.max(0, low - margin) : low - margin, high + margin];
  }
  if (ticks.length < 2) {
    // Ticks are round in the unit that they are written in.
    const days = unit === "s" && high >= 2 * 86400 ? 86400 : 1;
    const step = unit === "B" ? 1024 ** Math.max(0, Math.floor(Math.log2(high) / 10)) : days;
    const scale = vega.scale("linear")().domain([low / step, high / step]);
    if (zero && !tight) high = scale.nice(room).domain()[1] * step;
    ticks = scale.ticks(room).map((tick) => tick * step);
  }
  if (whole) ticks = ticks.filter(Number.isInteger);
  const labels = ticks.map((tick) => quantity(tick, unit, 5));
  return { type: log ? "log" : "linear", domain: [low, high], ticks, labels };
}

/** Each row gives `x`, `y` and `colour`, and what its type of mark reads below. */
function markOf({ type, name, rows, style = {} }) {
  const on = (scale, field = scale) => ({ scale, field });
  const [x, y, x2, y2] = [on("x"), on("y"), on("x", "x2"), on("y", "y2")];
  const colour = { field: "colour" };
  const channels = {
    // A rectangle keeps a sliver of width, however short its time.
    rect: {
      x,
      y,
      y2,
      x2: { signal: "max(scale('x', datum.x2), scale('x', datum.x) + 0.4)" },
      fill: colour,
    },
    rule: { x, y, x2, y2, stroke: colour },
    line: { x, y, stroke: colour, strokeWidth: { value: 2 } },
    symbol: { x, y, fill: colour, size: { field: "size" }, stroke: { value: "white" } },
    text: { x, y, fill: colour, text: { field: "text" }, baseline: { value: "middle" } },
  }[type];
  for (const [channel, value] of Object.entries(style)) channels[channel] = { value };
  return {
    type,
    name,
    from: { data: `${name}Rows` },
    interactive: rows.some((each) => each.tip),
    encode: { update: channels },
  };
}

function specOf({ x, y, layers, height }, width, scales) {
  const scale = (name) => ({
    name,
    type: scales[name].type ?? "linear",
    domain: scales[name].domain,
    range: name === "x" ? "width" : "height",
    zero: false,
  });
  const axis = (name, orient, { title, names, grid = !names }, labelLimit) => ({
    scale: name,
    orient,
    grid,
    labelLimit,
    labelOverlap: name === "x" && "greedy",
    values: scales[name].ticks,
    title: title ? { signal: `${name}Title` } : undefined,
    encode: {
      labels: { update: { text: { signal: `${name}Labels[indexof(${name}Ticks, datum.value)]` } } },
    },
  });
  const font = getComputedStyle(document.body).fontFamily;
  return {
    width,
    height,
    padding: 4,
    autosize: { type: "fit-x", contains: "padding" },
    signals: ["x", "y"].flatMap((name) => [
      { name: `${name}Title`, value: "" },
      { name: `${name}Labels`, value: [] },
      { name: `${name}Ticks`, value: scales[name].ticks },
    ]),
    data: layers.map(({ name }) => ({ name: `${name}Rows` })),
    scales: [scale("x"), scale("y")],
    axes: [axis("x", "bottom", x, 110), axis("y", "left", y, Math.min(280, 0.45 * width))],
    marks: layers.map(markOf),
    config: {
      aria: false,
      text: { font, fontSize: 11 },
      axis: {
        domainColor: "#c5ccd6",
        gridColor: "#e9edf2",
        ticks: false,
        labelColor: muted,
        labelFont: font,
        labelFontSize: 11,
        labelPadding: 6,
        labelSeparation: 8,
        titleColor: muted,
        titleFont: font,
        titleFontSize: 12,
        titleFontWeight: "normal",
        titleLimit: 280,
        titlePadding: 8,
      },
    },
  };
}

/** It draws once it has a width, and again whenever that changes. */
class Plot extends HTMLElement {
  #view;
  #width = 0;
  #observer = new ResizeObserver(() => requestAnimationFrame(() => this.#draw()));

  connectedCallback() {
    this.#observer.observe(this);
  }

  disconnectedCallback() {
    this.#observer.disconnect();
    this.#view?.finalize();
    this.#width = 0;
  }

  /** Gives the layer `name` other rows, within the same axes. */
  setRows(name, rows) {
    this.drawing.layers.find((layer) => layer.name === name).rows = rows;
    this.#view?.data(`${name}Rows`, rows).runAsync();
  }

  async #draw() {
    if (this.clientWidth === this.#width || this.clientWidth === 0) return;
    const width = (this.#width = this.clientWidth);
    const { x, y, layers, height } = this.drawing;
    const scales = {
      x: layOut(x, Math.max(3, Math.round(width / 130))),
      y: layOut(y, Math.max(3, Math.round(height / 55))),
    };
    this.#view?.finalize();
    const runtime = vega.parse(specOf(this.drawing, width, scales), null, { ast: true });
    const view = (this.#view = new vega.View(runtime, {
      expr: vega.interpreter,
      renderer: sum(layers, ({ rows }) => rows.length) > mostSvgMarks ? "canvas" : "svg",
      container: this,
    }));
    for (const [name, axis] of Object.entries({ x, y }))
      view.signal(`${name}Title`, axis.title ?? "").signal(`${name}Labels`, scales[name].labels);
    for (const { name, rows } of layers) view.data(`${name}Rows`, rows);
    view.addEventListener("mousemove", (event, item) => {
      showTooltip(event, item?.datum?.tip?.());
      this.classList.toggle("opens", Boolean(item?.datum?.open));
    });
    view.addEventListener("click", (_, item) => item?.datum?.open?.());
    await view.runAsync();
    Object.assign(this, { role: "img", ariaLabel: this.drawing.label, ariaBusy: null });
  }
}
customElements.define("perf-plot", Plot);

/**
 * `drawing` is {label, x, y, layers, height}, and a layer is {type, name, rows, style}. An axis
 * has a `title`, and either `names` or the `values` to span with their `unit`. A row's `tip()`
 * gives its tooltip, and a click calls its `open()`.
 */
function plot(drawing) {
  const node =
    Object.assign(new Plot(), { drawing: { height: 240, ...drawing }, ariaBusy: "true" });
  node.style.minHeight = `${node.drawing.height + 24}px`;
  node.onmouseleave = (event) => showTooltip(event, null);
  return node;
}
