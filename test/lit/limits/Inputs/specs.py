"""Specs, scenarios and sweeps that are past a limit."""

from pathlib import Path

MATMUL = Path(__file__).resolve().parents[4] / "examples/matmul.mlir"
SPEC = "perf-opt --arch=x.yaml --describe"
SCENARIO = "perf-opt --scenario=x.yaml"
PROFILE = f"perf-opt {MATMUL} --arch=h100-sxm --profile=x.yaml"
SWEEP = "perf-explore x.yaml"
RUN = "format: 1\nworkload: gpt2-xl\nhardware: cluster/h100_sxm\n"
LOAD = "serve:\n load: {input_tokens: 8, output_tokens: 8}\n"
CHIPS = f"arch: simba\nworkloads: {MATMUL}\nvary:\n"


def lines(form, count):
    return "".join(form.format(i, i + 1) + "\n" for i in range(count))


NETWORK = "".join(
    f"{key}: [{', '.join([value] * 9)}]\n"
    for key, value in [
        ("topology", "Ring"),
        ("npus_count", "1"),
        ("bandwidth", "1"),
        ("latency", "1"),
    ]
)
CASES = [
    (SPEC, "[" * 1_000_000, "limit of 100000 values"),
    (SPEC, "- " * 500_000, "limit of 32 levels"),
    (SPEC, "a0: &0 x\n" + lines("a{1}: &{1} [*{0}, *{0}]", 30), "limit of 100000"),
    (SPEC, lines("&{} [", 30) + "1, " * 5000 + "]" * 30, "anchors name more than"),
    (SPEC, lines("k{}: 1", 5000), "limit of 4096 keys"),
    (SPEC, "format: 1\nextends: simba\ntables:\n" + lines("- t{}", 65), "64 items"),
    (SPEC, NETWORK, "limit of 8 dimensions"),
    (PROFILE, "format: 1\ndevices:\n" + lines("  d{}: {{}}", 1025), "1024 entries"),
    (SCENARIO, RUN + "train: {pp: 10000000}", "pp 10000000 x vp 1 is more chunks"),
    (SCENARIO, RUN + "train: {dp: 10000, tp: 10000}", "10,000,000 devices"),
    (SCENARIO, RUN + "train: {micro_batch: 1e9}", "from 1 to 16777216"),
    (SCENARIO, RUN + LOAD + " colocated:\n" + lines(" - m{}", 65), "64 further"),
    (SWEEP, CHIPS + " clock: {from: 1 Hz, to: 9 GHz, step: 1 Hz}", "4096 values"),
    (SWEEP, CHIPS + lines(" k{}: [1]", 65), "more than 64 keys"),
]


def cases():
    for command, text, message in CASES:
        yield command, text, rf"^x\.yaml:\d+:\d+: error: .*{message}"
    for command in (SPEC, SCENARIO, SWEEP):
        endless = command.replace("x.yaml", "/dev/zero")
        yield endless, "", "^/dev/zero: error: this file is over the limit"
