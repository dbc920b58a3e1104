"""The check that keeps each folder of src/ to the folders below it."""

import sys

import pytest

from support import ROOT
from support.process import Process


def check(tmp_path, file, line):
    source = tmp_path / "src" / file
    source.parent.mkdir(parents=True)
    source.write_text(f"/* A module. */\n{line}\n")
    with Process([sys.executable, ROOT / "scripts/lib/include_order.py", "src"],
                 cwd=tmp_path) as checker:
        return checker.wait(), checker.stderr.strip()


@pytest.mark.parametrize("file, line", [
    ("model/a.c", '#include "model/a.h"'),
    ("model/a.c", '#include "base/text.h"'),
    ("model/a.c", "#include <sys/types.h>"),
    ("sources/linux/a.h", '#include "config/options.h"'),
])
def test_allows_its_own_folder_and_those_below(tmp_path, file, line):
    assert check(tmp_path, file, line) == (0, "")


@pytest.mark.parametrize("file, line, reason", [
    ("base/a.c", '#include "model/frame.h"', "base/ may not include from model/"),
    ("base/a.h", "  #  include<cli/main.h>", "base/ may not include from cli/"),
    ("sources/linux/a.c", '#include "sinks/sink.h"', "sources/ may not include from sinks/"),
    ("base/a.c", '#include "../model/frame.h"', "name the header from src/"),
    ("base/a.c", '#include "base/../model/frame.h"', "name the header from src/"),
    ("base/a.c", "#include <./model/frame.h>", "name the header from src/"),
    ("base/a.c", '#include "/src/model/frame.h"', "name the header from src/"),
    ("base/a.c", r'#include "..\model\frame.h"', "name the header from src/"),
    ("base/a.c", "#include FRAME_HEADER", "name the header itself"),
])
def test_reports_an_include_from_above_or_beside(tmp_path, file, line, reason):
    status, message = check(tmp_path, file, line)
    assert status == 1
    assert message.startswith(f"src/{file}:2: {reason}")


def test_reports_a_folder_that_has_no_place(tmp_path):
    assert check(tmp_path, "misc/a.c", "") == (
        1, "src/misc/a.c: misc has no place in the order of the folders")
