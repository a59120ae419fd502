"""Gathers each fuzz target's first inputs from the tests, catalogs and manual."""

import gzip
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LIT = ROOT / "test" / "lit"
NPU = ROOT / "examples" / "my-npu.yaml"
LARGEST = 24_000

# For each target, the code whose strings make its dictionary.
TARGETS = {
    "accelerators": "arch-specs/[DEPRST]*.cpp arch-specs/Con*.cpp support/Q*.cpp",
    "processors": "arch-specs/[ACGH]*.cpp cost-models/*/Profile.cpp "
    "cost-models/*/RunOptions.cpp cost-models/*/Framework.cpp cost-models/*/Engine.cpp",
    "studies": "workloads/scenario/*.cpp explore/sweep/*.cpp",
    "tables": "support/Csv*.cpp formats/requests/*.cpp tools/perf-validate/*.cpp",
    "timeloop": "formats/timeloop/*.cpp",
    "layers": "formats/maestro/*.cpp formats/scalesim/*.cpp formats/models/*.cpp",
    "stablehlo": "formats/stablehlo/*.cpp",
    "onnx": "formats/onnx/*.cpp",
    "recordings": "formats/torch/*.cpp formats/chakra/*.cpp formats/data/*.cpp",
    "mlir": "dialects/*.cpp formats/legacy/*.cpp",
}

# A target, and the parts of a bundle.
Seed = tuple[str, dict[str, str | bytes]]


def flags(**values: list[str] | str) -> str:
    return "\n".join(
        f"{flag}={value}"
        for flag, given in values.items()
        for value in ([given] if isinstance(given, str) else given)
    )


def files(patterns: str, folder: Path = ROOT) -> list[Path]:
    found = {path for each in patterns.split() for path in folder.glob(each)}
    return sorted(path for path in found if path.is_file())


def text_of(path: Path) -> str:
    return path.read_text(errors="replace")


def texts(reference: Path | None) -> Iterator[tuple[str, str]]:
    """The suffix and the text of each file, and of each that is inside another."""
    paths = files(
        "test/lit/**/* test/unit/*/* examples/*.* docs/**/*.md arch-specs/**/*.yaml "
        "cost-models/**/*.yaml workloads/**/*.yaml"
    )
    for path in paths + (files("**/*", reference) if reference else []):
        if path.suffix in (".py", ".pyc", ".onnx", ".et", ".gz"):
            continue
        text = text_of(path)
        if path.suffix == ".md":
            for kind, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.S | re.M):
                yield "." + kind, block
        elif path.suffix in (".cpp", ".h"):
            for block in re.findall(r'R"\((.*?)\)"', text, re.S):
                yield ".mlir" if "func.func" in block else ".yaml", block
        else:
            pieces = [path.name, *re.split(r"^(?:#|//)--- (.*)\n", text, flags=re.M)]
            for name, piece in zip(pieces[::2], pieces[1::2], strict=True):
                yield Path(name).suffix, piece


def given(flag: str) -> list[str]:
    """The values that the tests and the manual give to a flag."""
    text = "".join(map(text_of, files("test/lit/*/*.* docs/**/*.md")))
    found = re.findall(rf"--{flag}[= ](?:'([^'\n]+)'|([^\s`'\"%]+))", text)
    return sorted({quoted or plain for quoted, plain in found})


def has(text: str, keys: str) -> bool:
    return bool(re.search(rf"^\W*({keys})\b", text, re.M))


def specs_named_in(text: str) -> dict[str, str]:
    paths = files("specs/Inputs/*.yaml", LIT)
    return {path.name: text_of(path) for path in paths if path.name in text}


def from_yaml(text: str) -> Iterator[Seed]:
    text = re.sub(r"^ *#.*\n|^description:.*\n", "", text, flags=re.M)
    if has(text, "ERT|ART"):
        spec = "format: 1\nextends: eyeriss\ntables: t.yaml"
        yield "accelerators", {"accelerator.yaml": spec, "t.yaml": text}
    if has(text, "vary|workloads|scenario"):
        request = '{"point": [0, 1], "front": [[1, 2]], "design": false}'
        yield "studies", {"sweep.yaml": text}
        yield "studies", {"sweep.yaml": text, "flags": flags(request=request)}
    elif has(text, "workload|train|serve|infer"):
        yield "studies", {"scenario.yaml": text}
    elif has(text, "architecture|problem|mapping|sparse_optimizations|mapper|ERT"):
        yield from from_timeloop(text)
    elif has(text, "frameworks|engines"):
        yield "processors", {"framework.yaml": text}
        yield "processors", {"engine.yaml": text}
    elif has(text, "clusters|fits"):
        spec = "format: 1\nextends: cluster/h100_sxm\nprofile: p.yaml"
        yield "processors", {"cluster.yaml": spec, "p.yaml": text}
    elif has(text, "levels|npus_count") or "cluster/" in text:
        yield "processors", {"cluster.yaml": text}
    elif has(text, "constants|software"):
        for base in ("t4", "rk3588"):
            spec = f"format: 1\nextends: {base}"
            profile = flags(profile="p.yaml")
            yield (
                "processors",
                {"processor.yaml": spec, "p.yaml": text, "flags": profile},
            )
    elif has(text, "sms|cores|core"):
        yield "processors", {"processor.yaml": text}
    elif has(text, "hierarchy|extends"):
        yield "accelerators", {"accelerator.yaml": text, **specs_named_in(text)}
    elif has(text, "constraints"):
        yield "accelerators", {"accelerator.yaml": text_of(NPU) + text}


def from_timeloop(text: str) -> Iterator[Seed]:
    """With the worked example's files for whatever the text lacks."""
    whole: dict[str, str | bytes] = {"workload.yaml": text}
    for block, name in [("architecture", "tree"), ("problem", "problem")]:
        if not has(text, block):
            whole[f"{name}.yaml"] = text_of(
                LIT / "timeloop" / "Inputs" / f"{name}.yaml"
            )
    whole["shape.yaml"] = text_of(LIT / "timeloop" / "Inputs" / "shape.yaml")
    names = [name for name in whole if name != "shape.yaml"]
    yield "timeloop", {**whole, "flags": flags(arch=",".join(names), input=names[1:])}
    yield "timeloop", {"workload.yaml": text}


# A kind of measurement, by a column that only its tables have.
KINDS = {
    "array_rows": "systolic",
    "latency_us": "gpu-kernels",
    "measured_ms": "gpu-models",
    "collective": "collectives",
    "step_s": "training",
    "ttft_ms": "serving",
    "mean_ms|min_ms": "edge",
}


def from_table(text: str) -> Iterator[Seed]:
    lines = [line for line in text.splitlines() if not line.startswith("#")]
    if len(lines) < 2:
        return
    header = lines[0]
    column = re.split("[,;\t]", header)[:2]
    yield "tables", {"table.csv": "\n".join(lines[:4]), "flags": flags(column=column)}
    if re.search("(?i)ifmap height|layer.*m, ?n, ?k", header):
        yield "layers", {"workload.csv": "\n".join(lines[:5])}
    for row in lines[1 :: max(len(lines) // 4, 1)]:
        table = f"{header}\n{row}"
        if re.search("TIMESTAMP|arrived_at|queued_s", header):
            yield "tables", {"requests.csv": f"{table}\n{lines[1]}"}
        elif header.startswith("workload,count"):
            model = flags(model=row.split("-")[0])
            yield "tables", {"lists.csv": table, "flags": model}
        elif re.match("model,(family,)?layers", header) and "step_s" not in header:
            yield "tables", {"models.csv": table}
        for column_name, kind in KINDS.items():
            if re.search(column_name, header):
                beside = (
                    "validate/Inputs/serving/models.csv collectives/Inputs/ring.yaml"
                )
                near = {
                    path.name: text_of(path)
                    for path in files(beside, LIT)
                    if kind in str(path)
                }
                yield "tables", {f"measured.{kind}.csv": table, **near}


def from_json(text: str) -> Iterator[Seed]:
    if "-implementation" in text:
        yield "recordings", {"astra.json": text}
    elif '"architecture"' in text:
        kind = "sparse" if '"sparse"' in text else "loop-nest"
        yield "timeloop", {f"measured.{kind}.jsonl": text.replace("\n", "")}
    elif "input_length" in text:
        yield "tables", {"requests.jsonl": text}
    elif "model_type" in text:
        config = json.loads(text)
        text = json.dumps(config.get("config", config), indent=0)
        yield "layers", {"workload.json": text, "flags": flags(dim="batch=2")}


def single_ops(text: str) -> Iterator[str]:
    """A function for the first op of each name that stands on one line."""
    ops = re.findall(
        r'%\w+ = ("?(?:\w*hlo|tosa)\.\w+)(.*) : \((.*)\) -> (\S+)$', text, re.M
    )
    for name, rest, types, result in {op[0]: op for op in reversed(ops)}.values():
        operands = zip(re.findall(r"%[\w#]+", rest), types.split(", "), strict=False)
        arguments = ", ".join(f"{n}: {t}" for n, t in dict(operands).items())
        yield (
            f"func.func @main({arguments}) -> {result} {{\n"
            f"%r = {name}{rest} : ({types}) -> {result}\nreturn %r : {result}\n}}"
        )


def from_mlir(text: str) -> Iterator[Seed]:
    for piece in [*text.split("// -----"), *single_ops(text)]:
        sizes = re.search(r"--dim[= ](\S+)", piece)
        piece = re.sub(r"^ *//.*\n", "", piece, flags=re.M)
        parts: dict[str, str | bytes] = {"workload.mlir": piece}
        if "hlo." in piece:
            if sizes:
                parts["flags"] = flags(dim=sizes[1].split(","))
            yield "stablehlo", parts
        elif re.search(
            r"perf\.|tosa\.|tm_tensor\.|linalg\.(elemwise|\w+_transpose)", piece
        ):
            yield "mlir", parts


def from_texts(reference: Path | None) -> Iterator[Seed]:
    chip = text_of(LIT / "maestro" / "Inputs" / "chip.m")
    for suffix, text in texts(reference):
        if suffix in (".yaml", ".yml", ".jinja2"):
            yield from from_yaml(text)
        elif suffix == ".csv":
            yield from from_table(text)
        elif suffix == ".json":
            yield from from_json(text)
        elif suffix == ".jsonl":
            lines = text.splitlines()
            for line in lines[:: max(len(lines) // 30, 1)]:
                yield from from_json(line)
        elif suffix == ".mlir":
            yield from from_mlir(text)
        elif suffix == ".cfg":
            yield "layers", {"accelerator.cfg": text}
        elif suffix == ".m" and "Network" in text:
            on_chip = {"chip.m": chip, "flags": flags(arch="chip.m")}
            yield "layers", {"workload.m": text[:3000], **on_chip}
        elif suffix == ".m":
            yield "layers", {"accelerator.m": text}
    for path in files("**/*.onnx", reference) if reference else []:
        yield "onnx", {"workload.onnx": path.read_bytes()}


def from_flags() -> Iterator[Seed]:
    for assignment in given("set"):
        setting = flags(set=assignment)
        block = assignment.split(".")[0]
        if block in ("train", "serve", "infer", "workload", "hardware"):
            name = "serve" if block == "serve" else "train"
            scenario = next(
                text
                for text in map(text_of, files("workloads/scenarios/*.yaml"))
                if has(text, name)
            )
            yield "studies", {"scenario.yaml": scenario, "flags": setting}
            continue
        npu = {"accelerator.yaml": text_of(NPU), **specs_named_in(assignment)}
        yield "accelerators", {**npu, "flags": setting}
        for name, base in [("processor", "t4"), ("cluster", "cluster/l40s")]:
            spec = f"format: 1\nextends: {base}"
            yield "processors", {f"{name}.yaml": spec, "flags": setting}
    for options in given("run"):
        base = "rk3588" if re.search("cores|thread|compute", options) else "t4"
        spec, run = f"format: 1\nextends: {base}", flags(run=options.split(","))
        yield "processors", {"processor.yaml": spec, "flags": run}
    for rule in given("density"):
        yield "recordings", {"density.txt": "", "flags": flags(density=rule)}


def written_by(script: str, *arguments: str) -> dict[str, bytes]:
    """The files that one of the tests' scripts writes, and its output as "-"."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-B", str(LIT / script), *arguments]
        output = subprocess.check_output(command, cwd=folder)
        written = {path.name: path.read_bytes() for path in files("*", Path(folder))}
    return {**written, "-": output} if output else written


def single_onnx_ops() -> Iterator[bytes]:
    sys.dont_write_bytecode = True
    sys.path.append(str(LIT / "onnx" / "Inputs"))
    cases = __import__("check_ops")
    every = list(cases.CASES)
    for case in every:
        cases.CASES[:] = [case]
        yield cases.build()
    cases.CASES[:] = every


def from_scripts() -> Iterator[Seed]:
    for model in single_onnx_ops():
        yield "onnx", {"workload.onnx": model}
    for model in written_by("onnx/Inputs/models.py", ".").values():
        yield "onnx", {"workload.onnx": model}
        for size in ("batch=2", "loop=3", "flag=1"):
            if size.split("=")[0].encode() in model:
                yield "onnx", {"workload.onnx": model, "flags": flags(dim=size)}
    weighted = written_by("density/Inputs/write_onnx.py")
    model, measured = weighted.pop("model.onnx"), flags(density="weight=measured")
    yield "onnx", {"workload.onnx": model, **weighted, "flags": measured}

    for name, data in written_by("density/Inputs/write_data.py").items():
        name = "density" + Path(name).suffix
        for layer in ("fc1", "fc2"):
            rule = flags(density=f"{layer}:weight={name}")
            yield "recordings", {name: data, "flags": rule}
    traces = written_by("chakra/Inputs/traces.py")
    for prefix in sorted({name.split(".")[0] for name in traces}):
        ranks = [name for name in traces if name.split(".")[0] == prefix]
        yield "recordings", {"chakra" + n[len(prefix) :]: traces[n] for n in ranks}
    for step in ("layers", "copies", "waits", "replayed"):
        trace = written_by("trace/Inputs/write_trace.py", step)["-"]
        # The first of its two steps is not read.
        head, *events = trace.split(b"ProfilerStep#0")[0].splitlines()[:-1]
        for start in range(1, len(events), 40):
            some = b"\n".join(events[start : start + 40]).rstrip(b",")
            trace = b'%s\n"traceEvents": [\n%s]}' % (head, some)
            yield "recordings", {"workload.json": trace}
        yield "recordings", {"measured.trace.json": trace}
        yield "recordings", {"workload.json.gz": gzip.compress(trace, mtime=0)}


def by_hand() -> Iterator[Seed]:
    """What the tests hold only in pieces."""
    for times in [
        "2023-11-16 18:15:46.6805900;374;44\n2023-11-16T18:15:50+01:00;396;109",
        "16.11.2023 18:15:46,5;374;44\n11/16/2023 6:15:47 PM;396;109",
    ]:
        table = "TIMESTAMP;ContextTokens;GeneratedTokens\n" + times
        yield "tables", {"requests.csv": table}
        yield "tables", {"requests.csv": table, "flags": flags(settled="1")}
    yield (
        "tables",
        {"requests.csv": "arrived_at,num_prefill_tokens,num_decode_tokens\n0.5,9,3"},
    )
    line = (
        '{"timestamp": 15, "input_length": 600, "output_length": 1, "hash_ids": [7, 8]}'
    )
    yield "tables", {"requests.jsonl": line}
    saved = 'Title\r\nsep=;\r\na;b\r\n"1.234,5";"x ""y"""\r\n1 000;1,2E+03\r\n'
    for encoding in ("utf-8-sig", "utf-16", "latin-1"):
        yield (
            "tables",
            {"table.csv": saved.encode(encoding), "flags": flags(column="a")},
        )
    yield "recordings", {"astra.json": '{"all-reduce-implementation": ["ring"]}'}
    lists = (
        "workload,count,op,dtype,batch,m,n,k,rows,cols,in_c,out_c,in_hw,kernel,stride,pad\n"
        "m-f16-b2,3,layernorm,f16,,,,,8,4,,,,,,\nm-f16-b2,1,conv2d,f16,2,,,,,,3,4,9,3,2,1"
    )
    yield "tables", {"lists.csv": lists, "flags": flags(model="m")}
    sweep = (
        "arch: simba\nworkloads: m.mlir\n"
        "vary: {a: [1, 2, 6], b: [1 KiB, 4 KiB], c: [x, y]}\n"
        "require: ['a * b <= 4 KiB or not (c == x)', 'a % 2 != 1 and a / 2 - 1 < 3']"
    )
    yield "studies", {"sweep.yaml": sweep}
    yield (
        "studies",
        {"sweep.yaml": sweep, "flags": flags(point=["a=1", "b=1KiB", "c=x"])},
    )
    cpu = "sys/devices/system/cpu/"
    host = {
        "host.txt": "znver3",
        "proc/meminfo": "MemTotal: 16384 kB",
        "proc/cpuinfo": "model name\t: Toy\ncpu MHz\t: 3000.0",
        cpu + "online": "0-1",
        cpu + "cpu0/cpufreq/cpuinfo_max_freq": "3000000",
        cpu + "cpu0/topology/thread_siblings_list": "0,1",
    }
    cache = {"level": "1", "type": "Data", "size": "32K", "shared_cpu_list": "0"}
    for name, value in cache.items():
        host[f"{cpu}cpu0/cache/index0/{name}"] = value
    yield "processors", dict(host)


def kept() -> Iterator[tuple[str, bytes]]:
    for path in files("test/fuzz/findings/*/*"):
        yield path.parent.name, path.read_bytes()


def gather(reference: Path | None) -> dict[str, list[bytes]]:
    """The distinct bundles of each target."""
    bundles: dict[str, set[bytes]] = {target: set() for target in TARGETS}
    for source in (from_texts(reference), from_flags(), from_scripts(), by_hand()):
        for target, parts in source:
            bundle = b"".join(
                b"#--- %s\n%s\n"
                % (name.encode(), data if isinstance(data, bytes) else data.encode())
                for name, data in parts.items()
            )
            if len(bundle) <= LARGEST:
                bundles[target].add(bundle)
    for target, bundle in kept():
        bundles[target].add(bundle)
    return {target: sorted(found) for target, found in bundles.items()}


def dictionary(target: str) -> str:
    """In libFuzzer's format."""
    code = "".join(map(text_of, files(TARGETS[target])))
    words = set(re.findall(r'"([\w.<>=!/*%:-]{2,32})"', code))
    words |= {"&a ", "*a", "<<: ", "!tag ", "\\xEF\\xBB\\xBF", "\\x0D\\x0A", "null"}
    return "".join(f'"{word}"\n' for word in sorted(words))
