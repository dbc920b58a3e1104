"""The figures of docs/limits.md, and the caps under which a test passes them."""

import re

from support import ROOT

CAPS = ["prlimit", f"--data={256 << 20}", "--cpu=10"]
ROWS = re.findall(r"^\| (.+?) \| (.+) \| .+ \|$",
                  (ROOT / "docs/limits.md").read_text(), re.MULTILINE)
FIGURE = r"(\d[\d,]*\d|\d)(?: ([KMG]B|s|min|h|days)\b)?"
UNITS = {"": 1, "KB": 1 << 10, "MB": 1 << 20, "GB": 1 << 30, "s": 1, "min": 60, "h": 3600,
         "days": 86400}


def limit_of(what, place=0):
    """The row's first figure, or a later one, and a pattern for it as a message gives it. Sizes are
    in bytes, and times in seconds."""
    (cell,) = [cell for name, cell in ROWS if name == what]
    number, unit = re.findall(FIGURE, cell)[place]
    digits = number.replace(",", "")
    return int(digits) * UNITS[unit], rf"(limit of|more than) {digits}" + (
        rf" ?{unit.replace('B', 'i?B')}" if unit else r"\b")
