"""The counting of test cases: no way of failing may pass for success."""

import sys

import pytest

from support import ROOT
from support.process import Process

PASSES = "[ RUN      ] adds\n[       OK ] adds\n"
FAILS = "[ RUN      ] wraps\n[  FAILED  ] wraps\n"
SKIPS = "[ RUN      ] reads\n[  SKIPPED ] reads\n"
LISTS_SKIPS = "[  SKIPPED ] 1 test(s), listed below:\n[  SKIPPED ] reads\n"


def cases(tmp_path, kind, element):
    report = tmp_path / "report.xml"
    report.write_text(f"<testsuite>{element}</testsuite>")
    with Process([sys.executable, ROOT / "scripts/lib/cases.py", kind, report]) as counter:
        assert counter.wait() == 0
        return counter.lines()


@pytest.mark.parametrize("status, output, expected", [
    pytest.param("run", PASSES + SKIPS + LISTS_SKIPS, ["passed p: adds", "skipped p: reads"],
                 id="skip"),
    pytest.param("fail", FAILS + PASSES, ["failed p: wraps", "passed p: adds"], id="failure"),
    pytest.param("fail", "[ RUN      ] wraps\n", ["failed p: wraps"], id="crash"),
    pytest.param("fail", PASSES, ["passed p: adds", "failed p"], id="leak"),
    pytest.param("run", "", ["failed p"], id="no cases"),
    pytest.param("notrun", "", ["failed p"], id="no program"),
])
def test_reads_cmocka_cases_from_ctest(tmp_path, status, output, expected):
    element = f'<testcase name="p" status="{status}"><system-out>{output}</system-out></testcase>'
    assert cases(tmp_path, "ctest", element) == expected


@pytest.mark.parametrize("child, expected", [
    ("", "passed m: t"),
    ("<failure/>", "failed m: t"),
    ("<error/>", "failed m: t"),
    ('<skipped message="no data"/>', "skipped m: t (no data)"),
])
def test_reads_pytest_cases(tmp_path, child, expected):
    element = f'<testcase classname="m" name="t">{child}</testcase>'
    assert cases(tmp_path, "pytest", element) == [expected]
