"""The manual's pages and their code blocks, for the tests that run and check them.

Of a fenced block, the first word says what a test does with it:

    sh               It is run, unless not-run.txt lists its commands
    python           The same, in test/python/test_manual.py
    text             Its lines must be in the output of the `sh` block before it
    yaml file=NAME   It is saved as NAME, and so is any other kind with `file=`
"""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[3]
FENCE = re.compile(r"^```(\S*)(?: file=(\S+))?\n(.*?)^```\n", re.M | re.S)


@dataclass
class Block:
    place: str
    kind: str
    file: str | None
    body: str


def pages():
    return [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    text = page.read_text(encoding="utf-8")
    for found in FENCE.finditer(text):
        line = text.count("\n", 0, found.start()) + 1
        yield Block(f"{page.name}:{line}", *found.groups())


def prose(page):
    """The page, with the lines of its fenced blocks left empty."""
    text = page.read_text(encoding="utf-8")
    return FENCE.sub(lambda found: "\n" * found[0].count("\n"), text)


def not_run():
    """The patterns of not-run.txt."""
    lines = (HERE / "not-run.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def commands(block):
    """The lines of a shell block, or all of a Python one."""
    if block.kind == "python":
        return [block.body]
    return [line for line in block.body.replace("\\\n", "").splitlines() if line]


def is_excused(block):
    """Whether not-run.txt lists every command of the block."""
    return all(
        any(re.search(pattern, command) for pattern in not_run())
        for command in commands(block)
    )


def prepare(folder):
    """Gives a new folder what the commands use of the repository's root."""
    shutil.copytree(
        ROOT / "examples", folder / "examples", ignore=shutil.ignore_patterns("build")
    )
    (folder / "test").symlink_to(ROOT / "test")


def save(block, folder):
    if block.file:
        (folder / block.file).write_text(block.body, encoding="utf-8")
