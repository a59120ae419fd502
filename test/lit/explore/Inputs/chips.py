"""Holds sweeps of chips against perf-opt's own reports: chips.py CHECK ROOT."""

import itertools
import json
import math
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(sys.argv[2])
NPU = str(ROOT / "examples" / "my-npu.yaml")
MATMUL = str(ROOT / "examples" / "matmul.mlir")
LAYERS = str(Path(__file__).resolve().parent / "three-layers.mlir")
UNFUSED = {"arch": NPU, "fusion": "none", "mapspace": "perfect"}
UNFUSED_FLAGS = [f"--{key}={value}" for key, value in UNFUSED.items()]


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, (command, done.stderr)
    return done.stdout + done.stderr


def estimate(*arguments):
    run("perf-opt", *arguments, "--report=run.json")
    return json.loads(Path("run.json").read_text())


def write(path, **keys):
    keys = {"format": 1, "vary": {"clock": ["1 GHz"]}, "search": "exhaustive", **keys}
    Path(path).write_text(json.dumps(keys))


def sweep(**keys):
    write("sweep.yaml", **keys)
    run("perf-explore", "sweep.yaml", "--report=sweep.json")
    return json.loads(Path("sweep.json").read_text())["points"]


def assert_same(figures, report):
    for key, value in report["total"].items():
        if not isinstance(value, dict | list):
            assert figures[key] == value, (key, figures[key], value)


def assert_near(actual, expected):
    assert math.isclose(actual, expected, rel_tol=1e-9), (actual, expected)


def check_equal():
    """Each point, and the spec that it writes, has perf-opt's figures."""
    vary = {
        "buffer.size": ["16 KiB", "64 KiB"],
        "dim.batch": [8],
        "dataflow": ["weight-stationary"],
        "objective": ["latency"],
    }
    points = sweep(arch=NPU, mapspace="perfect", workloads=[LAYERS], vary=vary)
    assert len(points) == 2
    flags = ["--dim=batch=8", "--mapspace=perfect", "--objective=latency"]
    flags.append("--dataflow=weight-stationary")
    for point, size in zip(points, vary["buffer.size"], strict=True):
        report = estimate(LAYERS, f"--arch={NPU}", f"--set=buffer.size={size}", *flags)
        assert_same(point["total"], report)
    run("perf-explore", "sweep.yaml", f"--point={points[1]['id']}", "-o", "FILE")
    (line,) = (x for x in Path("FILE").read_text().splitlines() if " perf-opt " in x)
    assert_same(points[1]["total"], estimate(*shlex.split(line[1:])[1:]))

    # Attention is taken apart for an accelerator alone.
    step = {"file": "gpt2", "phase": "decode", "dim": {"past": 15}, "precision": "f16"}
    archs = [NPU, "a100", str(ROOT / "examples" / "my-cpu.yaml")]
    points = sweep(**UNFUSED, workloads=[step], vary={"arch": archs})
    flags = ["--phase=decode", "--dim=past=15", "--precision=f16", "--fusion=none"]
    for point, arch in zip(points, archs, strict=True):
        own = ["--mapspace=perfect"] if arch == NPU else []
        assert_same(point["total"], estimate("gpt2", f"--arch={arch}", *flags, *own))

    sparse = {"file": MATMUL, "density": "weight=0.25"}
    (point,) = sweep(arch="scnn", mapspace="perfect", workloads=[sparse])
    flags = ["--mapspace=perfect", "--density=weight=0.25", "--set=clock=1GHz"]
    assert_same(point["total"], estimate(MATMUL, "--arch=scnn", *flags))


def check_reuse():
    """Points that share mappings, and points that must not, are as perf-opt's."""
    layers = {"file": LAYERS, "dim": {"batch": 2}}
    fixed = {"buffer.read_energy": ["1 pJ/B"], "buffer.write_energy": ["1 pJ/B"]}
    vary = fixed | {
        "buffer.size": ["1 KiB", "8 MiB", "16 MiB"],
        "clock": ["1 GHz", "2 GHz"],
        "leakage": ["0 W", "1 W"],
    }
    for fusion in [{}, {"fusion": "none"}]:
        settings = {"arch": NPU, "mapspace": "perfect", **fusion}
        points = sweep(**settings, workloads=[layers], vary=vary)
        flags = [f"--{key}={value}" for key, value in settings.items()]
        for point, row in zip(points, itertools.product(*vary.values()), strict=True):
            sets = [f"--set={k}={v}" for k, v in zip(vary, row, strict=True)]
            report = estimate(LAYERS, "--dim=batch=2", *flags, *sets)
            assert_same(point["total"], report)


def check_formats():
    """These workloads are read with the hardware in view, or come mapped."""
    lit = ROOT / "test" / "lit"
    run("perf-opt", MATMUL, f"--arch={NPU}", "--objective=latency", "-o", "given.mlir")
    for workload, arch in [
        (lit / "maestro/Inputs/rows.m", NPU),
        (lit / "systolic/Inputs/conv.csv", lit / "systolic/Inputs/tiny.cfg"),
        (lit / "timeloop/Inputs/problem.yaml", NPU),
        ("given.mlir", NPU),
    ]:
        (point,) = sweep(arch=str(arch), mapspace="perfect", workloads=[str(workload)])
        flags = [f"--arch={arch}", "--mapspace=perfect", "--set=clock=1GHz"]
        assert_same(point["total"], estimate(str(workload), *flags))


def layers(batch, **keys):
    return {"name": f"b{batch}", "file": LAYERS, "dim": {"batch": batch}, **keys}


def check_totals():
    a, b = (estimate(LAYERS, f"--dim=batch={n}", *UNFUSED_FLAGS) for n in (8, 64))
    (point,) = sweep(**UNFUSED, workloads=[layers(8, weight=3), layers(64)])
    assert_same(point["workloads"][0], a)
    assert_same(point["workloads"][1], b)
    assert all(x["proved"] and x["unmodelled"] == 0 for x in point["workloads"])
    total, a, b = point["total"], a["total"], b["total"]
    assert total["macs"] == (3 * 8 + 64) * (256 * 128 + 128 * 192 + 192 * 32)
    for key in "latency_s", "energy_j":
        assert_near(total[key], 3 * a[key] + b[key])
    assert_near(total["power_w"], total["energy_j"] / total["latency_s"])
    assert_near(total["edp"], total["energy_j"] * total["latency_s"])
    assert total["peak_memory_bytes"] == b["peak_memory_bytes"] > a["peak_memory_bytes"]


def combinations(batch, *flags):
    """The latency and the energy of every choice from the layers' frontiers."""
    report = estimate(LAYERS, f"--dim={batch=}", *UNFUSED_FLAGS, "--frontier", *flags)
    assert len(report["frontiers"]) == len(report["ops"]) == 3
    return [
        (sum(x["latency_s"] for x in choice), sum(x["energy_j"] for x in choice))
        for choice in itertools.product(*(x["points"] for x in report["frontiers"]))
    ]


def check_limit():
    ways = combinations(64)
    fastest, slowest = min(ways)[0], max(ways)[0]
    energies = set()
    for share in 0.01, 0.4, 0.8, 1.5:
        limit = fastest + share * (slowest - fastest)
        own = layers(64, require=[f"latency_s <= {limit}"])
        (point,) = sweep(**UNFUSED, workloads=[own])
        assert point["pareto"] and point["total"]["latency_s"] <= limit
        assert_near(point["total"]["energy_j"], min(e for t, e in ways if t <= limit))
        energies.add(point["total"]["energy_j"])
    assert len(energies) >= 3

    require = [f"latency_s <= {fastest * 0.99}"]
    (point,) = sweep(**UNFUSED, workloads=[layers(64)], require=require)
    assert not point["pareto"]
    assert_near(point["total"]["latency_s"], fastest)

    flags = ["--dim=batch=64", f"--arch={NPU}", "--mapspace=perfect"]
    fused = estimate(LAYERS, *flags)["total"]
    require = [f"latency_s <= {fused['latency_s']}"]
    keys = {**UNFUSED, "fusion": "auto"}
    (point,) = sweep(**keys, workloads=[layers(64)], require=require)
    assert point["pareto"] and point["total"]["energy_j"] <= fused["energy_j"]


def check_rates():
    idle = 0.01
    ways = [combinations(batch, f"--set=leakage={idle}W") for batch in (64, 32)]
    # The first runs twice as often. Only some of the pairs keep up.
    times = [2 * a[0] + b[0] for a, b in itertools.product(*ways)]
    powers = []
    for rate in 0.5 / max(times), 2 / (min(times) + max(times)), 1.01 / min(times):
        workloads = [layers(64, rate=f"{2 * rate}/s"), layers(32, rate=f"{rate}/s")]
        (point,) = sweep(**UNFUSED, workloads=workloads, vary={"leakage": ["0.01 W"]})
        fitting = [
            (rate * (2 * a[1] + b[1]) + idle * (1 - busy), busy)
            for a, b in itertools.product(*ways)
            if (busy := rate * (2 * a[0] + b[0])) <= 1
        ]
        assert point["pareto"] == bool(fitting)
        if fitting:
            assert_near(point["total"]["power_w"], min(fitting)[0])
            assert_near(point["total"]["busy"], min(fitting)[1])
            powers.append(point["total"]["power_w"])
        else:
            assert_near(point["total"]["busy"], 1.01)
    assert len(powers) == 2


def check_bounds():
    """Skipping points under weights, rates and limits keeps the frontier."""
    vary = {"buffer.size": [f"{8 << n} KiB" for n in range(8)]}
    vary["pes.shape"] = [[2, 2], [4, 4], [16, 16]]
    workloads = [layers(64, rate="5000/s", weight=2), layers(8)]
    keys = {**UNFUSED, "workloads": workloads, "vary": vary}
    every = sweep(**keys, minimize=["power_w", "area_mm2"])
    exact = sweep(**keys, minimize=["power_w", "area_mm2"], search="exact")
    assert any(x["status"] == "skipped" for x in exact)
    assert any(x["pareto"] for x in exact)
    for full, point in zip(every, exact, strict=True):
        least = point["total"] or point["bounds"]["total"]
        assert full["pareto"] == point["pareto"]
        for key in "latency_s", "energy_j", "busy", "power_w":
            assert least[key] <= full["total"][key]


def check_identity():
    """A result is used again in any folder, until a file's contents change."""
    Path("a").mkdir()
    shutil.copy(NPU, "a/base.yaml")
    shutil.copy(MATMUL, "a/model.mlir")
    Path("a/chip.yaml").write_text("format: 1\nextends: base.yaml\n")
    keys = {**UNFUSED, "arch": "chip.yaml", "workloads": ["model.mlir"]}
    write("a/sweep.yaml", **keys)

    def is_reused(folder):
        return "came from" in run(
            "perf-explore", f"{folder}/sweep.yaml", "--store=s.db"
        )

    def edit(path, old, new):
        Path(path).write_text(Path(path).read_text().replace(old, new))

    assert not is_reused("a")
    shutil.copytree("a", "b")
    assert is_reused("b")
    write("b/sweep.yaml", **keys, require=["energy_j <= 1"])
    assert is_reused("b")
    write("b/sweep.yaml", **keys, require=["latency_s <= 1"])
    assert not is_reused("b")
    edit("a/base.yaml", "512 KiB", "256 KiB")
    assert not is_reused("a")
    edit("a/model.mlir", "64x", "32x")
    assert not is_reused("a")


def check_failures():
    vary = {"buffer.size": ["2 B", "64 KiB", "64 MiB"]}
    vary["buffer.holds"] = [["input", "weight", "output"]]
    points = sweep(**UNFUSED, workloads=[MATMUL], vary=vary, require=["area_mm2 <= 20"])
    assert [x["status"] for x in points] == ["failed", "evaluated"]
    (excluded,) = json.loads(Path("sweep.json").read_text())["excluded"]
    assert "breaks 'area_mm2 <= 20'" in excluded["reason"]
    assert "matmul1" in points[0]["reason"] and "'buffer'" in points[0]["reason"]

    # Only one of these specs has the key.
    vary = {"arch": [NPU, "eyeriss"], "registers.size": ["64 B"]}
    points = sweep(**UNFUSED, workloads=[MATMUL], vary=vary)
    assert [x["status"] for x in points] == ["evaluated", "failed"]


globals()["check_" + sys.argv[1]]()
