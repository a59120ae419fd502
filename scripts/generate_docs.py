#!/usr/bin/env python3
"""Writes the manual's references: dialect.md, passes.md and flags.md.

The first two come from the TableGen files, and the last from the tools' --help.
"""

import argparse
import re
import subprocess
import sys
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
NOTICE = "<!-- Written by scripts/generate_docs.py; do not edit. -->\n\n"
FLAGS = """# Flags

This is each tool's `--help`. [The command line](command-line.md), \
[sweeps](sweeps.md) and [perf-validate](validate.md)
say more.
"""


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def wrapped(text: str) -> str:
    return textwrap.fill(
        " ".join(text.split()), 120, break_long_words=False, break_on_hyphens=False
    )


def parameters(table: re.Match[str]) -> str:
    rows = re.findall(r"^\| (\w+) \| `.*` \| (.*) \|$", table[0], re.M)
    return (
        "Its parameters are "
        + "; ".join(f"`{name}`: {it}" for name, it in rows)
        + ".\n"
    )


def compact(block: str) -> str:
    """A block of syntax on few lines, or of options with the borrowed ones joined."""
    if block.startswith("\n`perf."):
        return f"\n{wrapped(block)}\n"
    if block.startswith("\n#perf."):
        return re.sub(
            r"<.*>", f"<{', '.join(re.findall('# (.+)', block))}>", block, flags=re.S
        )
    borrowed = r"^(-\S+) +: (As for [\w-]+)\n"
    shared: dict[str, list[str]] = {}
    for option, source in re.findall(borrowed, block, re.M):
        shared.setdefault(source, []).append(option)
    return re.sub(borrowed, "", block, flags=re.M) + "".join(
        f"{' '.join(options)} : {source}\n" for source, options in shared.items()
    )


def tablegen(llvm: Path, source: Path, flag: str) -> str:
    """MLIR's reference, less what only repeats the syntax or names C++ types."""
    tool = str(llvm / "bin" / "mlir-tblgen")
    text = output_of(tool, flag, f"-I{llvm / 'include'}", f"-I{ROOT}", str(source))
    for unwanted in (
        r"<!--.*?-->|\[TOC\]| \(::perf[\w:]+\)",
        r"#### Attributes:\s+<table>.*?</table>",
        r"#### (Operands|Results):\s+(\|[^\n]*\n)+",
        r"\n(Interfaces|Traits|Effects|Syntax|#### Options)(:[^\n]*)?(?=\n)",
        r"\n## Enums\n.*",
        r"operation ::= |::(\w+::)+",
    ):
        text = re.sub(unwanted, "", text, flags=re.S)
    text = re.sub(r"#### Parameters:\s+(\|.*\n)+", parameters, text)
    # A summary starts the paragraph that follows it.
    text = re.sub(r"^_(.*)_\n+(?=[A-Za-z[]|`[^`])", r"\1. ", text, flags=re.M)
    # Every other part is a fenced block.
    parts = text.split("```")
    parts[::2] = [
        re.sub(r"(?<=\n\n)[A-Za-z`[].*(\n.+)*", lambda lines: wrapped(lines[0]), part)
        for part in parts[::2]
    ]
    parts[1::2] = map(compact, parts[1::2])
    return "```".join(parts)


def flags(tool: Path) -> str:
    text = output_of(str(tool), "--help").partition("\nOPTIONS:\n")[2]
    text = re.sub(r"\n {20,}", " ", text)
    page = f"\n## {tool.name}\n"
    for title, body in re.findall(r"^(\w.*):\n\n((?:  .*\n)+)", text, re.M):
        if title == "Generic Options":
            continue
        page += (
            f"\n| {'Flag' if tool.name in title else title} | Meaning |\n|---|---|\n"
        )
        for flag, meaning in re.findall(r"^  (-.*?) +- (.*)", body, re.M):
            flag = re.sub("[<>]", "", flag).replace("|", "\\|")
            page += f"| `{flag}` | {meaning} |\n"
    return page


def pages(tools: Path) -> dict[str, str]:
    llvm = Path(output_of("llvm-config-22", "--prefix").strip())
    passes = "".join(
        tablegen(llvm, source, "-gen-pass-doc")
        for source in sorted((ROOT / "passes").glob("*.td"), reverse=True)
    )
    names = ("perf-opt", "perf-explore", "perf-validate")
    return {
        "dialect.md": tablegen(llvm, ROOT / "dialects" / "Ops.td", "-gen-dialect-doc"),
        "passes.md": "# Passes\n\n" + passes,
        "flags.md": FLAGS + "".join(flags(tools / name) for name in names),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tools", type=Path, nargs="?", default=ROOT / "build" / "bin")
    parser.add_argument("--check", action="store_true", help="fail if one is stale")
    arguments = parser.parse_args()
    for name, text in pages(arguments.tools).items():
        lines = "\n".join(line.rstrip() for line in text.strip().splitlines())
        page = NOTICE + re.sub(r"\n{3,}", "\n\n", lines) + "\n"
        path = ROOT / "docs" / name
        if not arguments.check:
            path.write_text(page, encoding="utf-8")
        elif not path.exists() or path.read_text(encoding="utf-8") != page:
            sys.exit(f"docs/{name} is out of date; run scripts/generate_docs.py")


if __name__ == "__main__":
    main()
