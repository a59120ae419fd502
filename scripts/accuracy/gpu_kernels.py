"""Single GPU kernels, with shapes or a device left out of the fit."""

import random
import re
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .study import Sample, Study, Trial, error_of, validator
from .tables import ROOT, Row, folds, grouped, read_csv
from .validator import Validator

KIND = "gpu-kernels"
PROFILES = ROOT / "cost-models/tile/profiles"
# For each kind of kernel: rows that agree in these columns fall in one half.
SHAPES = {
    "gemm": ["n", "k"],
    "attention": ["heads", "kv_heads", "head_dim"],
    "vector": ["cols"],
    "conv": ["in_c", "out_c"],
}
CASES = {
    "gemm": "GEMM, {batch} of {m} x {n} x {k}",
    "attention": "{phase} attention, batch {batch}, {heads} heads on {kv_heads}, "
    "length {kv_len}",
    "vector": "{op}, {rows} x {cols}",
    "conv": "convolution, batch {batch}, {in_c} x {in_h} x {in_w} to {out_c} channels",
}
TIMES = {"latency_us": "", "bwd_data_us": ", backward", "bwd_filter_us": ", backward"}
BASELINES = ["roofline", "roofline3", "wave6"]
GATED_DEVICES = ["h100-sxm", "mi210", "t4"]


def read_kernels(reference: Path) -> list[Row]:
    return [
        row | {"kind": kind}
        for kind in SHAPES
        for row in read_csv(reference / f"gpu/kernels-{kind}.csv")
    ]


def split_profile(path: Path) -> tuple[str, dict[str, str]]:
    """What a profile states, and the text of each device's fit."""
    stated, _, devices = path.read_text().partition("devices:\n")
    blocks = re.findall(r'(  "([^"]+)":\n(?:    .*\n)+)', devices)
    return stated, {name: block for block, name in blocks}


def stated_profile(stack: str) -> str:
    return split_profile(PROFILES / f"{stack}.yaml")[0]


def profile_without(stack: str, device: str) -> str:
    """As when a profile is loaded, other versions supply the devices that it lacks."""
    versions = PROFILES.glob(re.sub(r"-[0-9].*", "-*", stack) + ".yaml")
    fits: dict[str, str] = {}
    for path in [*sorted(versions), PROFILES / f"{stack}.yaml"]:
        fits |= split_profile(path)[1]
    others = "".join(fit for name, fit in fits.items() if name != device)
    return stated_profile(stack) + ("devices:\n" + others if others else "")


def half_of(row: Row) -> str:
    shape = ",".join(row[column] for column in SHAPES[row["kind"]])
    return str(zlib.crc32(shape.encode()) >> 8 & 1)


def baseline_group(row: Row) -> str:
    return "{device} {stack} {dtype}".format_map(row)


def score(
    figure: str, rows: list[Row], profile: str | None, tool: Validator
) -> Iterator[Sample]:
    for row, predicted in tool.predict(KIND, rows, profile).pairs:
        kind, device = row["kind"], row["device"]
        groups = [kind, f"{kind} on {device}" if figure == "shapes" else device]
        case = CASES[kind] + ", {dtype} on `{device}` under `{stack}`"
        for time in filter(row.get, TIMES):
            error = error_of(row, predicted, time)
            yield Sample(figure, groups, error, case.format_map(row) + TIMES[time])
            # The baselines leave out LLMCompass's few rows.
            if (figure, kind) == ("shapes", "gemm") and row["stack"] != "llmcompass":
                yield Sample("gemms", [baseline_group(row)], error)


def leave_shapes_out(
    stack: str, fitted: list[Row], unseen: list[Row], tool: Validator
) -> Iterator[Sample]:
    profile = tool.fit(KIND, fitted, stated_profile(stack), stack)
    return score("shapes", unseen, profile, tool)


def leave_device_out(rows: list[Row], tool: Validator) -> Iterator[Sample]:
    """With no row of the device, and then with ten of one kind."""
    stack = rows[0]["stack"]
    profile = profile_without(stack, rows[0]["device"])
    for of_kind in grouped(rows, "kind").values():
        drawn = random.Random(0).sample(of_kind, min(len(of_kind), 1010))
        yield from score("device", drawn[10:], profile, tool)
        informed = tool.fit(KIND, drawn[:10], profile, stack)
        yield from score("ten rows", drawn[10:], informed, tool)


def baselines(reference: Path, _: Validator) -> Iterator[Sample]:
    """Only each group's mean is published, so it stands for each of its rows."""
    for row in read_csv(reference / "gpu/baselines-gemm.csv"):
        for name in BASELINES:
            groups = [baseline_group(row)] if name == "wave6" else []
            sample = Sample(name, groups, float(row[f"{name}_mape_pct"]) / 100)
            yield from [sample] * int(row["test_rows"])


def study(reference: Path) -> Study:
    trials = [Trial(partial(baselines, reference), gated=False)]
    for stack, own in grouped(read_kernels(reference), "stack").items():
        trials.append(Trial(partial(score, "shipped", own, None)))
        for half, fitted, unseen in folds(own, half_of):
            run = partial(leave_shapes_out, stack, fitted, unseen)
            trials.append(Trial(run, half == "0"))
        for device, unseen in grouped(own, "device").items():
            run = partial(leave_device_out, unseen)
            trials.append(Trial(run, device in GATED_DEVICES))
    return Study(trials)


def ship(name: str, profile: str, study: str) -> None:
    command = f'command: "python3 -m scripts.accuracy refit {study}"'
    (PROFILES / f"{name}.yaml").write_text(re.sub(r"command: .*", command, profile))


def refit(reference: Path, program: Path) -> None:
    with validator(program) as tool:
        for stack, own in grouped(read_kernels(reference), "stack").items():
            profile = tool.fit(KIND, own, stated_profile(stack), stack)
            ship(stack, profile, "gpu-kernels")
