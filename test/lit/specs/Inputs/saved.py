"""Edits a clean file in one way at a time, and runs the tool on it."""

import subprocess
from pathlib import Path

CHIP = """format: 1
name: café
clock: 1.5 GHz
hierarchy:
  - {memory: dram, kind: lpddr4, bandwidth: 25.6 GB/s}
  - {array: pes, shape: [16, 1000], reduction: false}
  - {compute: mac, type: i8}
"""
CLUSTER = """format: 1
device: h100-sxm
devices: 1024
levels:
  - {name: node, topology: torus, shape: [2, 4], bandwidth: 9 GB/s, latency: 2 us}
  - {name: rack, bandwidth: 50 GB/s}
"""
# In a flow map, a reader that passes over unknown keys would take 0,75 as 0.
TABLES = """ERT:
  tables:
    - {name: mac, actions: [{name: compute, energy: 0.75}]}
"""
PROFILE = """format: 1
devices:
  h100-sxm: {rows: 7, constants: {launch_us: 90}}
"""
SPEC = ["--arch=x.yaml", "--describe"]
MATMUL = str(Path(__file__).resolve().parents[4] / "examples/matmul.mlir")
FLAGS = {
    CHIP: SPEC,
    CLUSTER: SPEC,
    TABLES: ["--arch=simba", "--set=tables=x.yaml", "--describe"],
    PROFILE: [MATMUL, "--arch=h100-sxm", "--profile=x.yaml"],
}
SAME = [
    (CHIP, "café", "\u201ccafé\u201d"),
    (CHIP, "lpddr4", "\u2018lpddr4\u2019"),
    (CHIP, "clock", "\ufeff\u200bclock"),
    (CHIP, "\n  -", "\n\u3000\u2003-"),
    (CHIP, "1.5 GHz", "1.5\u2009GHz"),
    (CHIP, "GB/s", "GBps"),
    (CHIP, "[16, 1000]", "[16,1000]"),
    (CHIP, "[16, 1000]", "[16.0, 1e3]"),
    (CHIP, "false", "Off"),
    (CLUSTER, "1024", "1_024"),
    (CLUSTER, "[2, 4]", "2 \u00d7 4"),
    (CLUSTER, "2 us", "2 usec"),
    (PROFILE, "h100-sxm", "H100-SXM"),
]
REFUSED = [
    (TABLES, "0.75", "0,75", "x.yaml:3:53: error: the comma after '0'"),
    (CHIP, "[16, 1000]", "[1,024]", "x.yaml:6:26: error: the comma after '1'"),
    (CHIP, "[16, 1000]", "[1,6, 8]", "x.yaml:6:26: error: the comma after '1'"),
    (CHIP, "1000", "1.000", "found '1.000'"),
    (CHIP, "1.5 GHz", "1 500 MHz", "has groups of digits"),
    (CHIP, "GB/s", "Gbps", "write 'B' for bytes or 'bit' for bits"),
    (CLUSTER, "1024", "1,024", "no groups of digits and no decimal comma"),
    (CHIP, "clock: ", "clock = ", "x.yaml:3:1: error: invalid YAML"),
    (CHIP, "format", "My chip\nformat", "start a comment with '#'"),
    (CHIP, "  - ", "  \u2013 ", "with a plain '-'"),
    (CHIP, "café", "A: B", "put quotes around text"),
    (CHIP, "café", '"C:\\Users"', "write '/' in a path"),
    (CHIP, "type: i8", "<<: {type: i8}", "keys are not merged with '<<'"),
    (PROFILE, "format: 1", "format: 2\nnew: 1", "unknown format version 2"),
]


def run(clean, text, encoding="utf-8"):
    Path("x.yaml").write_text(text, encoding=encoding)
    command = ["perf-opt", *FLAGS[clean]]
    return subprocess.run(command, capture_output=True, text=True, check=False)


wanted = {clean: run(clean, clean).stdout for clean in (CHIP, CLUSTER, PROFILE)}
assert "shape: [16, 1000]" in wanted[CHIP]
assert "devices: 1024" in wanted[CLUSTER]
assert "7 rows of h100-sxm" in " ".join(wanted[PROFILE].split())
for clean, old, new in SAME:
    assert old in clean
    assert run(clean, clean.replace(old, new)).stdout == wanted[clean], new
quoted = CHIP.replace("café", "\u201ccafé\u201d")
assert run(CHIP, quoted, "cp1252").stdout == wanted[CHIP]
for clean, old, new, message in REFUSED:
    result = run(clean, clean.replace(old, new))
    assert result.returncode == 1, new
    assert message in result.stderr, result.stderr
