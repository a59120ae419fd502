"""Checks that what the manual names exists, and that no command escapes its test.

Usage: check_pages.py [PAGE...]
"""

import json
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import manual
from manual import ROOT

TOOLS = ["perf-opt", "perf-explore", "perf-validate"]
PROGRAMS = "|".join(
    [*TOOLS, r"mlir-opt\S*|make|cmake|ctest|python3?|pip|docker|dask|sqlite3|git"]
)
COMMAND = rf"(?:\$ )?(?:(?:{PROGRAMS}) |(?:build|scripts|test)/)"
KINDS = {"", "sh", "text", "python", "yaml", "json", "csv", "mlir", "cpp", "cmake"}
FOLDERS = "|".join(
    path.name
    for path in ROOT.iterdir()
    if path.is_dir() and not path.name.startswith(("build", "."))
)


@cache
def output_of(*command):
    return subprocess.check_output(command, text=True)


@cache
def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", manual.prose(page), re.M)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def links(page):
    text = re.sub(r"`[^`]*`", "", manual.prose(page))
    for link in re.findall(r"\]\((?!https:)([^)]+)\)", text):
        name, _, anchor = link.partition("#")
        yield link, (page.parent / name).resolve() if name else page, anchor


def broken_links(page):
    for link, target, anchor in links(page):
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"{page.name}: the link {link} leads nowhere"


def unrun_commands(page):
    for number, line in enumerate(manual.prose(page).splitlines(), 1):
        if re.match(rf" {{4,}}{COMMAND}|\s*```", line):
            yield f"{page.name}:{number}: put commands in an unindented ```sh block"
    is_run = False
    for block in manual.blocks(page):
        if block.kind not in KINDS:
            yield f"{block.place}: no test knows a block of '{block.kind}'"
        if block.kind == "" and re.search(f"^{COMMAND}", block.body, re.M):
            yield f"{block.place}: put commands in an unindented ```sh block"
        if block.kind == "text" and not is_run:
            yield f"{block.place}: this output follows no command that is run"
        if block.kind == "python":
            compile(block.body, block.place, "exec")
        is_run = block.kind == "sh" and not manual.is_excused(block)


def unknown_names(page):
    """Paths, targets and flags, also in running text and in blocks that are not run."""
    spans = re.findall(r"`([^`]+)`", manual.prose(page))
    for block in manual.blocks(page):
        spans += manual.commands(block) if block.kind == "sh" else []
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.M)
    flags = "".join(output_of(tool, "--help-hidden") for tool in TOOLS)
    for span in spans:
        for path in re.findall(rf"(?<![\w/.-])(?:{FOLDERS})/[\w./*-]*", span):
            if not any(ROOT.glob(path)):
                yield f"{page.name}: there is no {path}"
        for target in re.findall(r"^make ([\w-]+)", span):
            if target not in targets:
                yield f"{page.name}: the Makefile has no {target}"
        if span.startswith(tuple(TOOLS)):
            for flag in re.findall(r" (--[\w-]+)", span):
                if not re.search(rf"{flag}(?![\w-])", flags):
                    yield f"{page.name}: no tool has {flag}"


def unlisted_pages():
    listed = {target for _, target, _ in links(ROOT / "README.md")}
    for page in manual.pages()[1:]:
        if page not in listed:
            yield f"README.md: it does not list {page.name}"


def unused_excuses():
    commands = [
        command
        for page in manual.pages()
        for block in manual.blocks(page)
        if block.kind in ("sh", "python") and manual.is_excused(block)
        for command in manual.commands(block)
    ]
    for pattern in manual.not_run():
        if not any(re.search(pattern, command) for command in commands):
            yield f"not-run.txt: no page has {pattern}"


def keys_of(schema):
    if isinstance(schema, dict):
        yield from schema.get("properties", {})
        schema = list(schema.values())
    for part in schema if isinstance(schema, list) else []:
        yield from keys_of(part)


def undescribed_keys():
    """A unit test does the same for the keys of specs."""
    spans = re.findall(r"`([^`]+)`", manual.prose(ROOT / "docs" / "scenarios.md"))
    words = set(re.findall(r"\w+", " ".join(spans)))
    schema = json.loads(output_of("perf-opt", "--scenario-schema"))
    for key in sorted(set(keys_of(schema)) - words):
        yield f"scenarios.md: it does not describe the key {key}"


def main():
    given = [Path(name).resolve() for name in sys.argv[1:]]
    faults = [
        fault
        for page in given or manual.pages()
        for check in (broken_links, unrun_commands, unknown_names)
        for fault in check(page)
    ]
    if not given:
        faults += [*unlisted_pages(), *unused_excuses(), *undescribed_keys()]
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
