"""More of a resource, at the same unit costs, never makes the optimum worse.

docs/mapper.md names the exceptions. One is allowed only where the run with less
shows its cause, and only by as much as that cause can explain.
"""

import json
from math import inf, prod

import draw
from harness import MAPSPACES, OBJECTIVES, main, objective_of, overpricing

FIGURES = ["latency_s", "energy_j"]
RESOURCES = [
    "dram.bandwidth",
    "buffer.bandwidth",
    "buffer.size",
    "registers.size",
    "pes.rows",
    "pes.columns",
]


def growing(rng, figures, keys):
    """Raises each figure in turn, and keeps the earlier rises."""
    for key in draw.shuffled(rng, keys):
        more = max(figures[key] + 1, int(figures[key] * rng.choice([1.1, 1.5, 2])))
        figures = figures | {key: more}
        yield key, figures


def unpadded(trial, report):
    """The same run in its mapspace less the padded shapes."""
    words = [word for word in report["mapspace"].split(",") if word != "padded"]
    flags = [
        each
        for each in report["arguments"]
        if not each.startswith(("--mapspace", "-o="))
    ]
    return trial.report(*flags, f"--mapspace={','.join(words) or 'perfect'}")


def compare_layers(trial, objective, key, less, more, seconds_per_cycle=1e-9):
    power = 2 if objective == "edp" else 1
    # Padded shapes follow the array's sides. The others stay, whatever its size.
    is_reshaped = key.startswith("pes") and "padded" in less["mapspace"]
    kept = unpadded(trial, less) if is_reshaped else less
    for before, after, sure in zip(less["ops"], more["ops"], kept["ops"], strict=True):
        if "mapping" not in before:
            continue
        allowances = overpricing(before, objective)
        allowances["a search's gap"] = 1 + after["search"]["gap"]
        if objective != "latency":
            cycles = after["latency_s"] / seconds_per_cycle
            allowances["whole cycles"] = (cycles / max(cycles - 1, 1)) ** power
        least = objective_of(before, objective)
        allowances["a lost shape"] = max(1, objective_of(sure, objective) / least)
        loss = objective_of(after, objective) / least
        what = f"with more {key}, {before['name']}"
        trial.expect_no_worse(loss, allowances, what, less, more)


def layers(trial, rng, seed):
    objective, mapspace = OBJECTIVES[seed % 3], MAPSPACES[seed % 4]
    flags = [f"--objective={objective}", f"--mapspace={mapspace}", "--fusion=none"]
    model = draw.side_by_side([draw.layer(rng, f"layer{i}") for i in range(16)])
    chip, mapped = draw.chip(rng), trial.folder / f"{seed}.mapped.mlir"
    first = less = trial.estimate(model, draw.spec(chip), *flags, f"-o={mapped}")
    for key, grown in growing(rng, chip, RESOURCES):
        more = trial.estimate(model, draw.spec(grown), *flags)
        compare_layers(trial, objective, key, less, more)
        less = more

    # The model itself has no exceptions: the first mappings cost no more now.
    spec = trial.write(".yaml", json.dumps(draw.spec(grown)))
    given = trial.report(mapped, f"--arch={spec}")
    for before, after in zip(first["ops"], given["ops"], strict=True):
        holds = after["search"]["status"] == "given" and all(
            after[key] <= before[key] * (1 + 1e-12) for key in FIGURES
        )
        trial.expect(holds, f"the mapping of {after['name']} costs more", first, given)


def before_prefetch(report):
    parts = report["ops"] + [
        each
        for each in report["timeline"]["overheads"]
        if "prefetch" not in each["name"]
    ]
    return {key: sum(each[key] for each in parts) for key in FIGURES}


def models(trial, rng, seed):
    objective, mapspace = OBJECTIVES[seed % 3], MAPSPACES[seed // 3 % 3]
    flags = [f"--objective={objective}", f"--mapspace={mapspace}"]
    model, chip = draw.in_series(draw.chain(rng)), draw.chip(rng)
    less = trial.estimate(model, draw.spec(chip), *flags)
    for key, grown in growing(rng, chip, [*RESOURCES, "vector.lanes"]):
        more = trial.estimate(model, draw.spec(grown), *flags)
        before, after = (
            objective_of(each["total"], objective) for each in (less, more)
        )
        mapped = [op for op in less["ops"] if "mapping" in op]
        allowances = {
            "prefetch": objective_of(before_prefetch(less), objective) / before,
            "padding": max(overpricing(op, objective)["padding"] for op in mapped),
        }
        # Each layer minimises its own product, and so may trade the whole run's
        # energy for its time, or the reverse. That cannot lose both.
        gains = [more["total"][key] < less["total"][key] for key in FIGURES]
        if (
            objective == "edp"
            and any(gains)
            and after > before * prod(allowances.values())
        ):
            allowances = {"each layer's own product": inf}
        trial.expect_no_worse(
            after / before, allowances, f"with more {key}, the model", less, more
        )
        less = more


def networks(trial, _, seed):
    """Real layers on Eyeriss. A wider array has longer wires, so they are free."""
    model = ["alexnet", "resnet50", "mobilenet-v2"][seed // 3 % 3]
    objective, spec = OBJECTIVES[seed % 3], trial.folder / "eyeriss.yaml"
    trial.run("--arch=eyeriss", "--set=pes.hop_energy=0pJ/B", "--describe", "-o", spec)
    flags = [model, f"--arch={spec}", f"--objective={objective}", "--fusion=none"]
    less = trial.report(*flags)
    for change in [
        "buffer.size=128KiB",
        "weight_spad.size=512B",
        "buffer.read_bandwidth=16B/cycle",
        "pes.shape=[16,14]",
    ]:
        flags.append(f"--set={change}")
        more = trial.report(*flags)
        compare_layers(trial, objective, change, less, more, seconds_per_cycle=5e-9)
        less = more


def compare_ops(trial, key, less, more):
    for before, after in zip(less["ops"], more["ops"], strict=True):
        loss = after["latency_s"] / before["latency_s"]
        what = f"with more {key}, {before['name']}"
        trial.expect_no_worse(loss, {}, what, less, more)


def in_units(figures, units):
    return {key: f"{figures[key]} {unit}".strip() for key, unit in units.items()}


def large_matmuls(rng):
    sizes = [1, 8, 100, 128, 768, 1000, 4096, 11008]
    return draw.side_by_side(
        [draw.matmul(f"fc{i}", *rng.choices(sizes, k=3)) for i in range(24)]
    ).replace("xi8", "xf16")


def processors(trial, rng, model, base, units, figures):
    less = trial.estimate(model, base | in_units(figures, units), "--fusion=none")
    for key, grown in growing(rng, figures, units):
        more = trial.estimate(model, base | in_units(grown, units), "--fusion=none")
        compare_ops(trial, key, less, more)
        less = more


def gpus(trial, rng, _):
    base = {"format": 1, "extends": rng.choice(["a100", "h100", "l4"]), "name": "own"}
    units = {
        "bandwidth": "GB/s",
        "l2": "MiB",
        "clock": "MHz",
        "power_limit": "W",
        "sms": "",
    }
    figures = {"bandwidth": 800, "l2": 16, "clock": 1200, "power_limit": 250, "sms": 60}
    processors(trial, rng, large_matmuls(rng), base, units, figures)


def cpus(trial, rng, _):
    core = rng.choice(["cortex-a55", "cortex-a76", "zen3"])
    base = {"format": 1, "core": core, "memory": "8 GiB"}
    units = {"bandwidth": "GB/s", "l3": "MiB", "clock": "MHz", "cores": ""}
    figures = {"bandwidth": 10, "l3": 2, "clock": 1500, "cores": rng.choice([1, 2, 4])}
    processors(trial, rng, large_matmuls(rng), base, units, figures)


def collectives(rng):
    kinds = ["all_reduce", "all_gather", "reduce_scatter", "all_to_all", "broadcast"]
    body = "".join(
        f'%y{i} = perf.collective "c{i}" "{rng.choice(kinds)}"(%x) '
        f"bytes {rng.choice([1, 3]) * 4 ** rng.randint(4, 15)} "
        f'ranks {rng.choice([2, 4, 8, 16, 32])} along "data" '
        ": (tensor<8xf16>) -> tensor<8xf16>\n"
        for i in range(40)
    )
    results = [(f"%y{i}", "tensor<8xf16>") for i in range(40)]
    return draw.function([("%x", "tensor<8xf16>")], body, results)


def links(trial, rng, seed):
    inner = rng.choice(
        [{"topology": each, "size": 8} for each in ["switch", "ring", "full"]]
        + [{"topology": each, "shape": [4, 2]} for each in ["mesh", "torus"]]
    )
    stack = [{}, {"library": "nccl", "profile": "nccl"}][seed % 2]

    def cluster(figures):
        levels = [
            level
            | {
                "name": name,
                "bandwidth": f"{figures[f'{name} bandwidth']} GB/s",
                "latency": f"{100 / figures[f'{name} speed']} us",
            }
            for name, level in [("inner", inner), ("outer", {"oversubscription": 2})]
        ]
        return {"format": 1, "device": "h100", "devices": 32, "levels": levels, **stack}

    figures = {
        "inner bandwidth": rng.choice([25, 100, 400]),
        "outer bandwidth": rng.choice([10, 50]),
        "inner speed": 100,
        "outer speed": 20,
    }
    model = collectives(rng)
    less = trial.estimate(model, cluster(figures))
    for key, grown in growing(rng, figures, figures):
        more = trial.estimate(model, cluster(grown))
        compare_ops(trial, key, less, more)
        less = more


if __name__ == "__main__":
    main(layers, models, networks, gpus, cpus, links)
