"""The command line: python3 -m scripts.accuracy --help."""

import argparse
import sys
from collections.abc import Callable
from itertools import chain
from pathlib import Path

from . import (
    accelerators,
    collectives,
    edge,
    gpu_kernels,
    gpu_runs,
    page,
    record,
    serving,
    training,
)
from .study import Study, run_trials, summarise
from .tables import ROOT
from .validator import AccuracyError

STUDIES: dict[str, Callable[[Path], Study]] = {
    "accelerators": accelerators.study,
    "gpu-kernels": gpu_kernels.study,
    "gpu-runs": gpu_runs.study,
    "edge": edge.study,
    "collectives": collectives.study,
    "training": training.study,
    "serving": serving.study,
}
REFITS: dict[str, Callable[[Path, Path], None]] = {
    "gpu-kernels": gpu_kernels.refit,
    "gpu-runs": gpu_runs.refit,
    "training": training.refit,
    "serving": serving.refit,
}
COMMAND = "python3 -m scripts.accuracy"


def replace_file(path: Path, text: str) -> None:
    draft = path.with_name(path.name + ".new")
    draft.write_text(text)
    draft.replace(path)


def update(args: argparse.Namespace) -> None:
    results = record.load(args.record)
    for name in args.study or STUDIES:
        print(f"Measuring {name}", flush=True)
        study = STUDIES[name](args.reference)
        before, results[name] = results.get(name), record.measure(study, args.program)
        for fault in record.faults(before.gate, results[name].gate) if before else ():
            print(f"  {fault}")
        replace_file(args.record, record.text_of(results))
    write_page(args)


def gate(args: argparse.Namespace) -> None:
    results, failed = record.load(args.record), []
    for name in args.study or STUDIES:
        measured = record.measure_gate(STUDIES[name](args.reference), args.program)
        faults = list(record.faults(results[name].gate, measured))
        print(f"{name}: {len(faults)} of {len(measured)} figures have moved")
        for fault in faults:
            print(f"  {fault}")
        failed += [f"--study={name}"] * bool(faults)
    if failed:
        raise AccuracyError(
            f"{args.record} is out of date; mend the model, or if the change is meant, "
            f"run '{COMMAND} update {' '.join(failed)}'"
        )


def write_page(args: argparse.Namespace) -> None:
    replace_file(args.page, page.render(record.load(args.record)))


def check_page(args: argparse.Namespace) -> None:
    if args.page.read_text() != page.render(record.load(args.record)):
        raise AccuracyError(
            f"{args.page} is stale; make any edits in {page.TEMPLATE.name}, "
            f"and run '{COMMAND} page'"
        )


def refit(args: argparse.Namespace) -> None:
    REFITS[args.name](args.reference, args.program)


def own_cpu(args: argparse.Namespace) -> None:
    samples = run_trials(edge.own_study(args.table, args.profile), args.program)
    for name, figure in summarise(chain(*samples)).items():
        shown = page.Shown(figure)
        if name.endswith(" held"):
            print(f"The 90% intervals hold {shown:true}")
        elif figure.rows == 1:
            print(f"{name:40} {shown:peak}")
        else:
            print(f"{name:40} {shown} on {shown:rows} rows")


def parse_arguments() -> argparse.Namespace:
    files = argparse.ArgumentParser(add_help=False)
    for flag, default in [
        ("--reference", ROOT.parent / "shared/reference"),
        ("--program", ROOT / "build/bin/perf-validate"),
        ("--record", Path(__file__).with_name("record.jsonl")),
        ("--page", ROOT / "docs/accuracy.md"),
    ]:
        files.add_argument(flag, type=Path, default=default, help="%(default)s")
    parser = argparse.ArgumentParser(COMMAND)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(
        name: str, action: Callable[[argparse.Namespace], None], purpose: str
    ) -> argparse.ArgumentParser:
        command = commands.add_parser(name, parents=[files], help=purpose)
        command.set_defaults(action=action)
        return command

    for command in (
        add("update", update, "measure every fold, and write the record and the page"),
        add("gate", gate, "measure the gated folds, and compare them with the record"),
    ):
        command.add_argument("--study", action="append", choices=STUDIES)
    add("page", write_page, "write the page from the record")
    add("check-page", check_page, "compare the page with the record")
    command = add("refit", refit, "rewrite shipped profiles")
    command.add_argument("name", choices=REFITS)
    command = add("cpu", own_cpu, "leave out each model of your own edge table")
    command.add_argument("table", type=Path)
    command.add_argument("--profile", default="ncnn", help="a shipped one")
    return parser.parse_args()


if __name__ == "__main__":
    arguments = parse_arguments()
    try:
        arguments.action(arguments)
    except (AccuracyError, OSError) as error:
        sys.exit(f"error: {error}")
