"""Printing the IR between passes, and reading it back, changes nothing."""

import json
from pathlib import Path

from harness import main

TESTS = Path(__file__).resolve().parents[2]
DECODER = TESTS / "models/Inputs/tiny.json"
MLP = TESTS / "parallelize/mlp.mlir"
SKIPPING = TESTS / "density/Inputs/skipping.yaml"

FORMS = [[], ["--mlir-print-op-generic"], ["--emit-bytecode"]]
# A workload, the passes that come before the hardware, and the options of perf-map.
CASES = [
    (MLP, ["--perf-lower"], "arch=eyeriss fusion=none objective=energy"),
    (MLP, ["--perf-lower=density=weight=0.3"], f"arch='{SKIPPING}'"),
    (TESTS / "fusion/attention.mlir", ["--perf-lower"], "arch=tpu-v4i"),
    (
        TESTS / "fusion/convolutions.mlir",
        ["--perf-lower"],
        "arch=edge-npu fusion=resident",
    ),
    (DECODER, ["--perf-lower"], "arch=h100-sxm run=replay=true"),
    ("alexnet", ["--perf-lower"], "arch=raspberry-pi-5 run=threads=2"),
    (MLP, ["--perf-lower", "--perf-backward"], "arch=tpu-v4i"),
    (
        DECODER,
        [
            "--perf-lower",
            "--perf-parallelize=tp=2 sequence-parallel",
            "--perf-backward",
            "--perf-parallelize=dp=2 sharding=zero3",
        ],
        "arch=h100-sxm",
    ),
]


def figures(path):
    """A report, less what names the file that was read."""
    return json.loads(
        path.read_text(encoding="utf-8"),
        object_hook=lambda keys: {
            key: value for key, value in keys.items() if key != "workload"
        },
    )


def passes(trial, _, seed):
    """With three seeds in a row, each form is read at each step of each case."""
    for number, (workload, front, options) in enumerate(CASES):
        source = [workload, "--dim=seq=16"] if workload == DECODER else [workload]
        stem = trial.folder / f"{seed}.{number}"
        steps = [*front, f"--perf-map={options}", "--perf-annotate"]
        whole, parts = Path(f"{stem}.whole.json"), Path(f"{stem}.parts.json")
        commands = [
            trial.run(
                *source,
                *steps,
                f"--perf-compose=report='{whole}'",
                "-o",
                f"{stem}.whole",
            )
        ]
        for index, step in enumerate(steps):
            form = FORMS[(seed + number + index) % 3]
            output = f"{stem}.{index}.mlir"
            commands.append(
                trial.run(*source, step, *form, "--mlir-print-debuginfo", "-o", output)
            )
            source = [output]
        commands.append(
            trial.run(
                *source, f"--perf-compose=report='{parts}'", "-o", f"{stem}.parts"
            )
        )
        runs = [{"command": each} for each in commands]
        trial.expect(figures(whole) == figures(parts), "the reports differ", *runs)
        first, second = (
            Path(f"{stem}.{each}").read_bytes() for each in ["whole", "parts"]
        )
        trial.expect(first == second, "the IR differs", *runs)


if __name__ == "__main__":
    main(passes)
