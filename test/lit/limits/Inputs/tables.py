"""Tables, traces and tensors that are past a limit."""

import contextlib
import gzip
import runpy
import tempfile
from pathlib import Path

TESTS = Path(__file__).resolve().parents[2]
ROOT = TESTS.parents[1]
LAYERS = "array_rows,array_cols,dataflow,m,n,k\n"
REQUESTS = "arrived_at,num_prefill_tokens,num_decode_tokens\n"
TABLE = "perf-validate systolic x.csv"
LINES = "perf-validate loop-nest x.jsonl"
SERVE = "perf-opt --scenario=I2.1 --set 'serve.load={trace: x.csv}'"
PROFILE = "perf-opt x.json --arch=h100-sxm"
CHAKRA = "perf-opt x.et --arch=cluster/h100_sxm"
DATA = f"perf-opt {ROOT}/examples/matmul.mlir --arch=simba --density=weight=x."


def npy(shape):
    header = f"{{'descr': '|i1', 'fortran_order': False, 'shape': {shape}, }}\n"
    return b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header.encode() + b"1"


def cases():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        chakra = runpy.run_path(str(TESTS / "chakra/Inputs/traces.py"))
    sized, field = chakra["sized"], chakra["field"]
    start = sized(field(1, "0.0.4"))
    bomb = gzip.compress(b" " * 2**24) * 100

    for command in (TABLE, LINES, SERVE):
        yield command, 2**30 + 1, r"x\.\w+: .*over the limit of 1 GiB"
    yield "perf-validate systolic /dev/zero", "", "over the limit of 1 MiB"
    yield TABLE, LAYERS + "," * 20_000, r"^x.csv:2:\d+: .*limit of 16384 columns"
    yield TABLE, "title\n" * 100 + LAYERS, "expected a header row"
    rows = "1,1,ws,1,1,1\n" * 1_000_001
    yield TABLE, LAYERS + rows, "^x.csv:1000002:1: .*limit of 1,000,000 rows"
    yield LINES, "{}\n" * 1_000_001, "^x.jsonl:1000001:1: .*limit of 1,000,000 rows"
    yield LINES, '{"a":' * 50_000, "^x.jsonl:1:161: .*nest more than 32 deep"
    yield LINES, '{"a": [' + "0," * 2**23 + "0]}", "over the limit of 16 MiB"

    rows = "0,1,1\n" * 10_000_001
    yield SERVE, REQUESTS + rows, "x.csv:10000002:1: .*limit of 10,000,000 requests"
    yield SERVE, REQUESTS + "0,100000001,1", "x.csv:2:3: .*to 100000000"
    requests = "perf-opt --scenario=I2.1 --set serve.load.requests=10000001"
    yield requests, "", "to 10000000"

    events = '{"traceEvents": [{"ph": "X", "args": %s}]}'
    yield PROFILE, events % ("[" * 50_000 + "]" * 50_000), "nests more than 32 deep"
    yield PROFILE.replace("json", "json.gz"), bomb, "limit of 200 times its size"
    yield "perf-validate trace x.json.gz", bomb, "limit of 200 times its size"
    yield CHAKRA.replace("x.et", "x.et.gz"), bomb, "limit of 200 times its size"
    yield CHAKRA, 2**30 + 1, "over the limit of 1 GiB"
    yield CHAKRA, start + sized(field(1, 1)) * 4_000_001, "limit of 4000000 nodes"
    yield CHAKRA, start + sized(field(2, "n" * 2**24)), "over the limit of 16 MiB"

    yield DATA + "npy", npy((1,) * 65), "limit of 64 dimensions"
    banner = "%%MatrixMarket matrix coordinate real general\n"
    yield DATA + "mtx", banner + "1 " * 600, "^x.mtx:2:1: .*limit of 1024 characters"
