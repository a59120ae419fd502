"""Each sample, given a later version and a key of that version, is refused for its
version and not for the key."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

RUN = "perf-opt model.mlir --arch="
READERS = {
    "accelerator.yaml": RUN + "accelerator.yaml",
    "variant.yaml": RUN + "variant.yaml",
    "technology.yaml": RUN + "variant.yaml",
    "gpu.yaml": RUN + "gpu.yaml",
    "cpu.yaml": RUN + "cpu.yaml",
    "cluster.yaml": RUN + "cluster.yaml",
    "network-profile.yaml": RUN + "cluster.yaml",
    "gpu-profile.yaml": RUN + "gpu.yaml --profile=gpu-profile.yaml",
    "cpu-profile.yaml": RUN + "cpu.yaml --profile=cpu-profile.yaml",
    "train.yaml": "perf-opt --scenario=train.yaml",
    "framework.yaml": "perf-opt --scenario=train.yaml",
    "serve.yaml": "perf-opt --scenario=serve.yaml",
    "engine.yaml": "perf-opt --scenario=serve.yaml",
    "sweep.yaml": "perf-explore sweep.yaml",
    "mapped.mlir": "perf-opt mapped.mlir --arch=accelerator.yaml",
    "annotated.mlir": "perf-opt annotated.mlir --perf-budget=latency=1s",
}
EDITS = {
    "\nformat: 1\n": "\nnovelty: true\nformat: 99\n",
    "#perf.format<1>": "#perf.format<99>",
    "perf.nest": "perf.novelty",
    "format = 1 :": "format = 99 :",
}


def main():
    folder = Path(shutil.copytree(".", sys.argv[1], dirs_exist_ok=True))
    assert {each.name for each in folder.glob("*.yaml")} < READERS.keys()
    faults = []
    for name, command in READERS.items():
        text = "\n" + Path(name).read_text("utf-8")
        for old, new in EDITS.items():
            text = text.replace(old, new)
        (folder / name).write_text(text, "utf-8")
        done = subprocess.run(
            command.split(), cwd=folder, capture_output=True, text=True
        )
        refusal = rf"{name}:\d+:\d+: error: .*format.*\b99\b"
        if done.returncode != 1 or not re.match(refusal, done.stderr):
            faults.append(f"{name}: {done.stderr}")
        shutil.copy(name, folder)
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
