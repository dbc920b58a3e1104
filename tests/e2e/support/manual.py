"""Takes the blocks and the commands out of the manual's pages."""

import re
import textwrap

from support import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
FENCED = r"^ *```{}\n(.*?)^ *```$"


def blocks(text, language):
    """`language` is a regular expression."""
    return [textwrap.dedent(block)
            for block in re.findall(FENCED.format(f"(?:{language})"), text, re.M | re.S)]


def prose(text):
    return re.sub(FENCED.format(r"\w*"), "", text, flags=re.M | re.S)


def commands(text, language="sh"):
    """Each line of those blocks, with its continuation and without its comment."""
    return [re.sub(r"\s+# .*", "", line) for block in blocks(text, language)
            for line in block.replace("\\\n", " ").splitlines() if line]
