"""Tables and traces, by their counts of rows, requests and events."""

import json
import runpy
from pathlib import Path

TESTS = Path(__file__).resolve().parents[2]


def kernels(rows: int) -> list[str]:
    lines = (
        f"h100-sxm,bf16,{1 + i % 4096},{64 + i // 4096},512\n" for i in range(rows)
    )
    Path("kernels.csv").write_text("device,dtype,m,n,k\n" + "".join(lines))
    return ["perf-validate", "gpu-kernels", "kernels.csv", "--predictions=out.csv"]


def serve(load: str) -> list[str]:
    return ["perf-opt", "--scenario=I2.1", "--set=serve.seeds=1", f"--set={load}"]


def mooncake(requests: int) -> list[str]:
    with Path("trace.jsonl").open("w") as file:
        for i in range(requests):
            lengths = {"input_length": 600 + i % 400, "output_length": 1 + i % 50}
            row = {"timestamp": 200 * i, **lengths, "hash_ids": [i % 8, 8 + i]}
            print(json.dumps(row), file=file)
    return serve("serve.load={trace: trace.jsonl}")


def profile(ops: int) -> list[str]:
    writer = runpy.run_path(str(TESTS / "lit/trace/Inputs/write_trace.py"))
    recorder = writer["Recorder"]()
    for i in range(ops):
        recorder.call("aten::mm", [[32 + i % 5, 512], [512, 512]], "gemm", 5)()
    events = ",\n".join(map(json.dumps, recorder.events))
    head = json.dumps({"deviceProperties": [writer["GPU"]]})[:-1]
    Path("trace.json").write_text(f'{head}, "traceEvents": [\n{events}]}}')
    return ["perf-validate", "trace", "trace.json"]


def chakra(nodes: int) -> list[str]:
    writer = runpy.run_path(str(TESTS / "lit/chakra/Inputs/traces.py"))
    steps = [writer["node"](0, writer["COMPUTE"], micros=5)]
    for i in range(1, nodes // 8):
        compute = writer["node"](i, writer["COMPUTE"], [i - 1], micros=5)
        steps.append(writer["collective"](i, [i - 1]) if i % 4 == 0 else compute)
    writer["write"]("chain", [steps] * 8)
    return ["perf-opt", "chain.0.et", "--arch=cluster/h100_sxm"]


JOBS = [
    ("Rows of a table of kernels", 20_000, kernels),
    ("Generated requests", 50_000, lambda n: serve(f"serve.load.requests={n}")),
    ("Requests of a Mooncake trace", 25_000, mooncake),
    ("Ops of a PyTorch profile", 5_000, profile),
    ("Nodes of Chakra traces", 100_000, chakra),
]
