"""The figures of docs/limits.md, and the caps under which a test passes them."""

import re

from support import ROOT

CAPS = ["prlimit", f"--data={256 << 20}", "--cpu=10"]
ROWS = re.findall(r"^\| (.+?) \| ([\d,]*\d)(?: ([KMG]B))?\b.* \| .+ \|$",
                  (ROOT / "docs/limits.md").read_text(), re.MULTILINE)


def limit_of(what):
    """The page's figure, and a pattern for it as a message gives it."""
    (digits, unit), = [(number.replace(",", ""), unit) for name, number, unit in ROWS
                       if name == what]
    size = 1024 ** " KMG".index(unit[:1] or " ")
    return int(digits) * size, rf"(limit of|more than) {digits}" + (
        rf" ?{unit[0]}i?B" if unit else r"\b")
