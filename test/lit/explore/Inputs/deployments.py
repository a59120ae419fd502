"""Holds sweeps of deployments against perf-opt, run on each point."""

import itertools
import json
import shutil
import subprocess
import sys
from pathlib import Path

BULKY = {"interval", "by_axis", "by_level", "stages", "kv_use", "models"}
LLAMA = {
    "workload": {"model": "llama-2-7b", "dim": {"seq": 1024}, "precision": "bf16"},
    "hardware": {"arch": "cluster/h100_sxm", "devices": 8},
    "train": {"global_batch": 16},
}


def write(path, **keys):
    Path(path).write_text(json.dumps({"format": 1, **keys}))


def run(*command, **options):
    return subprocess.run(
        command, capture_output=True, text=True, check=False, **options
    )


def explore(*flags, sweep="sweep.yaml"):
    done = run("perf-explore", sweep, "--report=points.json", *flags)
    assert done.returncode == 0, done.stderr
    report = json.loads(Path("points.json").read_text())
    return report["points"] + report["excluded"]


def estimate(scenario, values):
    """The report of perf-opt, or its error."""
    flags = [f"--set={key}={json.dumps(value)}" for key, value in values.items()]
    done = run("perf-opt", f"--scenario={scenario}", "--report=one.json", *flags)
    return (
        json.loads(Path("one.json").read_text())
        if done.returncode == 0
        else done.stderr
    )


def compare(point, report, block):
    if isinstance(report, str):
        assert point["reason"] in report, (point, report)
        return
    own = {key: value for key, value in report[block].items() if key not in BULKY}
    assert point["status"] == "evaluated", point
    assert point[block] == own, (point, own)
    assert point["total"] == report["total"]
    assert point["devices"] == report["devices"]


def front(points):
    return [point["values"] for point in points if point["pareto"]]


def layouts():
    """Llama-2-7B has 32 heads and 32 layers."""
    counts = [1, 2, 4, 8]
    expected = {
        (tp, pp, cp, dp, vp, micro, sharding, recompute, sp)
        for tp, pp, cp, dp in itertools.product(counts, counts, [1, 2], counts)
        if tp * pp * cp * dp == 8
        for vp in range(1, 33)
        if vp == 1 or (pp > 1 and 32 % (pp * vp) == 0)
        for micro in range(1, 17)
        if 16 % (dp * micro) == 0
        for sharding in ["none", "zero1", "zero2", "zero3"][: 4 if pp == 1 else 2]
        if sharding == "none" or dp * cp > 1
        for recompute in ["none", "full"]
        for sp in [False, True][: 2 if tp > 1 else 1]
    }
    write("llama.yaml", **LLAMA)
    write("sweep.yaml", scenario="llama.yaml", minimize=["step_s", "peak_memory_bytes"])
    every, exact = explore("--search=exhaustive"), explore()
    names = [
        "tp",
        "pp",
        "cp",
        "dp",
        "vp",
        "micro_batch",
        "sharding",
        "recompute",
        "sequence_parallel",
    ]
    found = [tuple(p["values"][f"train.{name}"] for name in names) for p in every]
    assert len(found) == len(expected) and set(found) == expected
    assert front(exact) == front(every) and len(front(every)) > 1
    assert any(not point["total"]["fits"] for point in every)
    assert sum(point["status"] == "skipped" for point in exact) > len(exact) / 2
    for point, true in zip(exact, every, strict=True):
        if point["status"] == "skipped":
            bound, total = point.get("bounds", point)["total"], true["total"]
            assert bound["latency_s"] <= total["latency_s"], point
            assert bound["peak_memory_bytes"] == total["peak_memory_bytes"], point
    for point in every[:: len(every) // 5]:
        compare(point, estimate("llama.yaml", point["values"]), "train")


def experts():
    """Under one ep, pp decides whether tp divides the experts too."""
    workload = {**LLAMA["workload"], "model": "mixtral-8x7b"}
    write("moe.yaml", **{**LLAMA, "workload": workload})
    vary = {"train.ep": [2], "train.tp": [2, 3], "train.pp": [1, 4]}
    write("sweep.yaml", scenario="moe.yaml", vary=vary)
    for point in explore("--search=exhaustive", "--threads=1"):
        compare(point, estimate("moe.yaml", point["values"]), "train")


def serving():
    load = {"requests": 100, "rate": 30, "input_tokens": 512, "output_tokens": 64}
    serve = {"load": load, "target": {"tpot": "12 ms"}, "price_per_device_hour": 2}
    keys = {"workload": "llama-3-8b", "serve": serve}
    write("free.yaml", hardware="cluster/a100_sxm", **keys)
    write(
        "sweep.yaml",
        scenario={"hardware": {"arch": "cluster/a100_sxm", "devices": 4}, **keys},
        vary={"serve.tp": "all", "serve.replicas": "all"},
    )
    points, prices = explore(), {}
    tried = [
        tuple(p["values"][k] for k in ("serve.tp", "serve.replicas")) for p in points
    ]
    assert tried == [(1, 1), (1, 2), (1, 3), (1, 4), (2, 1), (2, 2), (4, 1)]
    for place, point in enumerate(points):
        report = estimate("free.yaml", point["values"])
        compare(point, report, "serve")
        assert point["price_per_hour"] == 2 * report["devices"]
        if report["serve"]["target_attainment"] >= 0.9:
            prices[place] = report["serve"]["price_per_million_tokens"]
    assert 0 < len(prices) < len(points)
    assert front(points) == [points[min(prices, key=prices.get)]["values"]]


def files():
    """A design runs from any folder, and a store follows the files' contents."""
    Path("a").mkdir()
    Path("a/base.yaml").write_text("format: 1\nextends: h100-sxm\n")
    Path("a/gpu.yaml").write_text("format: 1\nextends: base.yaml\n")
    hardware = {**LLAMA["hardware"], "device": "gpu.yaml"}
    write("a/job.yaml", **{**LLAMA, "hardware": hardware})
    write("a/sweep.yaml", scenario="job.yaml", vary={"train.tp": [4]})
    shutil.copytree("a", "b")

    def reuses(folder):
        done = run("perf-explore", f"{folder}/sweep.yaml", "--store=store.db")
        assert done.returncode == 0, done.stderr
        return "came from store.db" in done.stderr

    assert not reuses("a") and reuses("b")
    Path("b/base.yaml").write_text("format: 1\nextends: a100-sxm\n")
    assert not reuses("b")
    run(
        "perf-explore",
        "sweep.yaml",
        "--point=train.tp=4",
        "-o",
        "../best.yaml",
        cwd="a",
    )
    compare(explore(sweep="a/sweep.yaml")[0], estimate("best.yaml", {}), "train")


globals()[sys.argv[1]]()
