"""Runs the fuzz targets, and prints what each tried. Fails if one finds a fault."""

import argparse
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

import seeds

# LLVM's allocators are built without ASan, and would not undo its marks.
ENVIRONMENT = {
    "ASAN_OPTIONS": "allow_user_poisoning=0:malloc_context_size=4",
    "UBSAN_OPTIONS": "print_stacktrace=1",
}
# A target that keeps meeting faults stops until they are mended.
MOST_FINDINGS = 4


@dataclass
class Tally:
    seconds: float = 0
    inputs: int = 0
    edges: int = 0


def last_number(pattern: str, log: str) -> int:
    return int([0, *re.findall(pattern, log)][-1])


def run_once(command: list[str], log: Path, tally: Tally) -> bool:
    """Whether it ended without a finding."""
    memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
    with log.open("wb") as output, tempfile.TemporaryDirectory(dir=memory) as scratch:
        environment = {**ENVIRONMENT, **os.environ, "TMPDIR": scratch}
        process = subprocess.Popen(command, stderr=output, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
    text = log.read_text(errors="replace")
    tally.seconds += usage.ru_utime + usage.ru_stime
    tally.inputs += last_number(r"number_of_executed_units: (\d+)", text)
    tally.edges = max(tally.edges, last_number(r" cov: (\d+)", text))
    return status == 0


def fuzz(target: str, bundles: list[bytes], options: argparse.Namespace) -> bool:
    folder = options.work.resolve() / target
    if options.runs is not None:
        shutil.rmtree(folder, ignore_errors=True)
    corpus, record = folder / "corpus", folder / "tally.json"
    corpus.mkdir(parents=True, exist_ok=True)
    for bundle in bundles:
        (corpus / hashlib.sha1(bundle).hexdigest()).write_bytes(bundle)
    (folder / "words").write_text(seeds.dictionary(target))
    command = [
        str(options.program.resolve()),
        str(corpus),
        f"-dict={folder}/words",
        f"-artifact_prefix={folder}/",
        f"-max_len={seeds.LARGEST}",
        "-timeout=600",  # Fuzzer.cpp has a tighter limit, on CPU time.
        "-report_slow_units=600",
        "-rss_limit_mb=2560",
        "-mutate_depth=2",
        "-close_fd_mask=3",
        "-print_final_stats=1",
        "-print_funcs=0",
        "-reload=0",
    ]
    tally = Tally(**json.loads(record.read_text())) if record.exists() else Tally()
    logs: list[Path] = []
    while len(logs) < MOST_FINDINGS:
        log = folder / f"{tally.inputs}.log"
        left = int(options.minutes * 60 - tally.seconds) + 1
        if options.runs is not None:
            limited = [*command, "-seed=1", f"-runs={options.runs}"]
        elif left > 1:
            limited = ["prlimit", f"--cpu={left}:", *command]
            limited.append("-entropic_scale_per_exec_time=1")
        else:
            break
        if not run_once(limited, log, tally):
            logs.append(log)
        record.write_text(json.dumps(asdict(tally)))
        if options.runs is not None:
            break
    print(
        f"{target:<13}{tally.seconds / 60:5.1f} CPU minutes {tally.inputs:>9,} inputs "
        f"{tally.edges:>7,} edges  {len(logs)} findings",
        *(f"\n  see {log}" for log in logs),
        flush=True,
    )
    if options.runs is not None:
        for log in logs:
            print(log.read_text(errors="replace")[-6000:])
    return not logs


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="perf-fuzz")
    parser.add_argument("work", type=Path, help="keeps corpora, counts and findings")
    parser.add_argument("targets", nargs="*", help=", ".join(seeds.TARGETS))
    parser.add_argument(
        "--minutes", type=float, default=10, help="of CPU time, with earlier runs'"
    )
    parser.add_argument("--runs", type=int, help="start afresh, with a fixed seed")
    parser.add_argument("--reference", type=Path, help="a folder with further seeds")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_intermixed_args()
    if unknown := set(options.targets) - set(seeds.TARGETS):
        parser.error(f"no target is called {min(unknown)}")
    bundles = seeds.gather(options.reference)
    with ThreadPoolExecutor(options.jobs) as pool:
        clean = pool.map(
            lambda target: fuzz(target, bundles[target], options),
            options.targets or seeds.TARGETS,
        )
        return 0 if all(list(clean)) else 1


if __name__ == "__main__":
    sys.exit(main())
