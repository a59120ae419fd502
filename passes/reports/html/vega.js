// Links Vega's separate modules, which Embed.cmake lists in `vegaModules`.

const vega = (() => {
  const linked = new Map();

  function link(name) {
    if (!linked.has(name)) {
      const exports = {};
      linked.set(name, exports);
      const define = (needs, factory) =>
        factory(...needs.map((need) => (need === "exports" ? exports : link(need))));
      define.amd = true;
      vegaModules[name === "vega-selections" ? "vega-selection" : name](define);
    }
    return linked.get(name);
  }

  Object.assign(
    link("vega-dataflow").transforms,
    link("vega-transforms"),
    link("vega-view-transforms"),
    link("vega-encode"),
  );
  return {
    parse: link("vega-parser").parse,
    View: link("vega-view").View,
    scale: link("vega-scale").scale,
    expressionFunction: link("vega-functions").expressionFunction,
    // It needs no `eval`, which the page's policy forbids.
    interpreter: link("vega-interpreter").expressionInterpreter,
  };
})();
