"""Names, and the order of loops and ranks, change no optimum."""

import draw
from harness import MAPSPACES, OBJECTIVES, main, objective_of, overpricing

# They sort the other way round from the usual names.
OTHER_NAMES = ("z", "y_y", "x0", "l1", "alu")


def changes(rng):
    return {
        "names": lambda layer: layer.renamed(rng),
        "the order of loops": lambda layer: layer.with_loops_reordered(rng),
        "the order of ranks": lambda layer: layer.with_ranks_reordered(rng),
    }


def expect_same(trial, objective, what, pair, *reports, allowances=None):
    least, most = sorted(objective_of(each, objective) for each in pair)
    trial.expect_no_worse(
        most / least, allowances or {}, f"by {what}, one run", *reports
    )


def layers(trial, rng, seed):
    objective, mapspace = OBJECTIVES[seed % 3], MAPSPACES[seed % 4]
    flags = [f"--objective={objective}", f"--mapspace={mapspace}", "--fusion=none"]
    model, chip = [draw.layer(rng, f"layer{i}") for i in range(16)], draw.chip(rng)
    first = trial.estimate(draw.side_by_side(model), draw.spec(chip), *flags)
    for what, change in changes(rng).items():
        changed = draw.side_by_side([change(each) for each in model])
        second = trial.estimate(changed, draw.spec(chip, OTHER_NAMES), *flags)
        for layer, *pair in zip(model, first["ops"], second["ops"], strict=True):
            trial.expect(pair[1]["macs"] == layer.macs(), "wrong MACs", second)
            # The order settles ties in the search's price, and tied mappings may
            # have been overpriced by different amounts.
            best = min(pair, key=lambda op: objective_of(op, objective))
            ties = None if what == "names" else overpricing(best, objective)
            where = f"{what} of {layer.name}"
            expect_same(trial, objective, where, pair, first, second, allowances=ties)


def models(trial, rng, seed):
    objective = OBJECTIVES[seed % 3]
    flags = [f"--objective={objective}", f"--mapspace={MAPSPACES[seed % 4]}"]
    model, chip = draw.chain(rng), draw.chip(rng)
    first = trial.estimate(draw.in_series(model), draw.spec(chip), *flags)
    for what, change in list(changes(rng).items())[:2]:
        changed = draw.in_series([(change(each), relu) for each, relu in model])
        second = trial.estimate(changed, draw.spec(chip, OTHER_NAMES), *flags)
        expect_same(
            trial, objective, what, (first["total"], second["total"]), first, second
        )


def processors(trial, rng, seed):
    """On a GPU or a CPU the order of ranks is the layout in memory, which counts."""
    arch = f"--arch={['a100', 'raspberry-pi-5'][seed % 2]}"
    model = [draw.layer(rng, f"layer{i}") for i in range(16)]
    first = trial.report(trial.write(".mlir", draw.side_by_side(model)), arch)
    for what, change in list(changes(rng).items())[:2]:
        changed = draw.side_by_side([change(each) for each in model])
        second = trial.report(trial.write(".mlir", changed), arch)
        for layer, *pair in zip(model, first["ops"], second["ops"], strict=True):
            expect_same(trial, "edp", f"{what} of {layer.name}", pair, first, second)


if __name__ == "__main__":
    main(layers, models, processors)
