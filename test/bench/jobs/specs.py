"""Clusters, sweeps and specs, by their counts of devices, points and entries."""

from pathlib import Path

MATMUL = Path(__file__).resolve().parents[3] / "examples/matmul.mlir"


def training(devices: int, stages: int, micro_batches: int) -> list[str]:
    Path("model.json").write_text(
        '{"model_type": "llama", "hidden_size": 1024, "intermediate_size": 4096, '
        '"num_attention_heads": 8, "num_hidden_layers": 160, "vocab_size": 32000}'
    )
    Path("step.yaml").write_text(
        "format: 1\nworkload: {model: model.json, precision: bf16}\n"
        f"hardware: {{arch: cluster/h100_sxm, devices: {devices}}}\n"
        f"train: {{tp: 8, pp: {stages}, micro_batches: {micro_batches}}}\n"
    )
    return ["perf-opt", "--scenario=step.yaml", "--threads=1", "--report=out.json"]


def sweep(points: int) -> list[str]:
    Path("sweep.yaml").write_text(
        f"arch: h100-sxm\nworkloads: {MATMUL}\nsearch: exhaustive\nvary:\n"
        f"  sms: {{from: 1, to: {points // 10}}}\n"
        "  bandwidth: {from: 1 TB/s, to: 10 TB/s, count: 10}\n"
    )
    return ["perf-explore", "sweep.yaml", "--threads=1", "--report=out.json"]


def accelergy(components: int) -> list[str]:
    actions = ", ".join(f"{{name: read, energy: {i}}}" for i in range(8))
    Path("ert.yaml").write_text(
        "ERT:\n  tables:\n  - {name: mac, actions: [{name: compute, energy: 1}]}\n"
        + "".join(
            f"  - {{name: part{i}, actions: [{actions}]}}\n" for i in range(components)
        )
    )
    return ["perf-opt", "--arch=simba", "--set=tables=ert.yaml", "--describe"]


JOBS = [
    ("Devices of a training cluster", 16_384, lambda n: training(n, 16, 64)),
    ("Stages of a pipeline", 16, lambda n: training(1280, n, 256)),
    ("Micro-batches of a training step", 256, lambda n: training(1024, 16, n)),
    ("Points of a sweep of GPUs", 200, sweep),
    ("Components of an Accelergy table", 100, accelergy),
]
