"""Usage: include_order.py SRC

Reports each include that goes against the order of the folders, and fails if there is one.
"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A folder includes only from itself and from the lines below its own.
ORDER = [
    ["cli"],
    ["web"],
    ["agent"],
    ["sources", "sinks"],
    ["history"],
    ["query", "formats", "config"],
    ["model"],
    ["os"],
    ["base"],
]
LINE_OF = {folder: line for line, folders in enumerate(ORDER) for folder in folders}

DIRECTIVE = re.compile(r"\s*#\s*include\w*\s*(.*)")
HEADER = re.compile(r'["<]([^">]+)[">]')


def objection(folder: str, operand: str) -> str | None:
    """What is wrong with `#include OPERAND` in a file of this folder."""
    header = HEADER.match(operand)
    if not header:
        return "name the header itself, so that it can be checked"
    parts = header[1].replace("\\", "/").split("/")
    if {"", ".", ".."} & set(parts):
        return 'name the header from src/, as in "base/text.h"'
    target = parts[0]
    if target != folder and target in LINE_OF and LINE_OF[target] <= LINE_OF[folder]:
        return f"{folder}/ may not include from {target}/"
    return None


def mistakes(src: Path) -> Iterator[str]:
    for file in sorted(src.rglob("*.[ch]")):
        name = os.path.relpath(file)
        folder = file.relative_to(src).parts[0]
        if folder not in LINE_OF:
            yield f"{name}: {folder} has no place in the order of the folders"
            continue
        for number, line in enumerate(file.read_text(encoding="utf-8").split("\n"), 1):
            directive = DIRECTIVE.match(line)
            if directive and (reason := objection(folder, directive[1])):
                yield f"{name}:{number}: {reason}"


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1]).is_dir():
        sys.exit(__doc__)
    sys.exit("\n".join(mistakes(Path(sys.argv[1]))) or None)
