"""The page of Windows' native counters is what their schemas give."""

from support import ROOT


def test_the_counter_reference_is_current(wine, windows_build):
    printed = wine.run(program=windows_build / "tests/programs/counter_reference.exe").stdout
    page = (ROOT / "docs/counter-reference-windows.md").read_text()
    assert printed.splitlines() == page.splitlines(), "run scripts/reference"
