// The page of a training step.

function stagesCard({ stages = [] }) {
  const uses = ["weights", "gradients", "optimizer", "activations", "workspace"];
  const items = stages.map((stage, index) => ({
    label: `stage ${index}`,
    parts: uses.map((use) => [use, stage[`${use}_bytes`]]),
    notes: [["Layers", quantity(stage.layers)]],
  }));
  const options = { x: { title: "Stage" }, unit: "B", first: 0, colourOf: colours(uses) };
  return card(
    "Memory by stage",
    "Of one device, at its peak.",
    barsOrColumns("Memory by stage", items, options),
  );
}

function communicationCard({ by_axis: axes = [], by_level: levels = [] }) {
  const item = (label, part) =>
    part.time_s > 0 && {
      label,
      parts: [["exposed", part.exposed_s], ["hidden", part.time_s - part.exposed_s]],
    };
  const items = present([
    axes.map((part) => item(`${part.name} parallel`, part)),
    levels.map((part) => item(`level ${part.name}`, part)),
  ]);
  return card(
    "Communication",
    "By axis, and then by the network's level. Only the exposed part lengthens the step.",
    bars("Communication", items, "s", colours(["hidden", "exposed"])),
  );
}

function trainPage(data) {
  const { page, train } = data;
  const headlines = [
    "step_s", "tokens_per_s", "mfu", "peak_memory_bytes", "energy_j", "time_to_train_s", "price",
  ];
  return [
    scenarioBanner("Training", data),
    warnings(data),
    figureTiles(page.figures, headlines, train.interval),
    diagnosis(data, "Time of a step"),
    card(
      "Pipeline timeline",
      "One step. A gap is time spent waiting.",
      timeline("Pipeline timeline", page.timeline),
    ),
    row(stagesCard(train), communicationCard(train)),
    variantsCard(data),
    kernelCards(data, "One micro-batch and the optimizer, on one rank, with every stage's layers"),
    figuresCard(data),
    notesCards(data),
  ];
}
