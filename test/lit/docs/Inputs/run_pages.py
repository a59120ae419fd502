"""Runs the manual's shell blocks, each page in a scratch folder of its own.

Usage: run_pages.py BUILD [PAGE...]
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import manual


def missing_line(shown, output):
    """The first shown line that does not follow the one before. "..." is any text."""
    rest = " ".join(output.split())
    for line in shown.splitlines():
        parts = [re.escape(" ".join(part.split())) for part in line.split("...")]
        found = re.search(r"(?<![\w.])" + ".*?".join(parts) + r"(?!\w)", rest)
        if not found:
            return line
        rest = rest[found.end() :]
    return None


def fault(block, shown, folder):
    """A block must fail if the page shows an error, and must pass otherwise."""
    run = subprocess.run(
        ["sh", "-ec", block.body],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    if run.returncode != int("error:" in shown):
        problem = f"the exit status is {run.returncode}"
    elif "warning:" in run.stdout and "warning:" not in shown:
        problem = "the page does not show the warning"
    elif line := missing_line(shown, run.stdout):
        problem = f"the page shows '{line}'"
    else:
        return None
    return f"{block.place}: {problem}, and the output is:\n{run.stdout}"


def run_page(page, build, folder):
    """Yields the fault of each block that it runs, or None."""
    manual.prepare(folder)
    (folder / "build").symlink_to(build)
    blocks = list(manual.blocks(page))
    for block, after in zip(blocks, [*blocks[1:], None], strict=False):
        manual.save(block, folder)
        if block.kind == "sh" and not manual.is_excused(block):
            shown = after.body if after and after.kind == "text" else ""
            yield fault(block, shown, folder)


def main():
    build = Path(sys.argv[1]).resolve()
    pages = [Path(name) for name in sys.argv[2:]] or manual.pages()
    results = []
    for page in pages:
        with tempfile.TemporaryDirectory() as folder:
            results += run_page(page, build, Path(folder))
    if faults := [result for result in results if result]:
        sys.exit("\n".join(faults))
    print(f"{len(results)} blocks ran")


if __name__ == "__main__":
    main()
