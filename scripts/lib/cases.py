"""Usage: cases.py ctest|pytest|node REPORT.xml

Prints `passed NAME`, `failed NAME` or `skipped NAME` for each test case in a JUnit report. ctest
knows only programs, so their cases are read from what cmocka printed; the output of a program
that failed goes to standard error.
"""

import re
import sys
from collections.abc import Iterator
from xml.etree import ElementTree

Case = tuple[str, str]

CMOCKA_LINE = re.compile(r"\[ *(RUN|OK|SKIPPED) *\] (\w+)\r?$", re.MULTILINE)
# A case has failed unless it is heard of again.
CMOCKA_OUTCOMES = {"RUN": "failed", "OK": "passed", "SKIPPED": "skipped"}


def cmocka_cases(element: ElementTree.Element) -> Iterator[Case]:
    program = element.attrib["name"]
    output = element.findtext("system-out", "")
    cases: list[Case] = []
    for word, name in CMOCKA_LINE.findall(output):
        case = (CMOCKA_OUTCOMES[word], f"{program}: {name}")
        if word == "RUN":
            cases.append(case)
        elif cases and cases[-1] == ("failed", case[1]):
            cases[-1] = case

    # A leak, say, fails the program after every case has passed.
    sound = element.get("status") == "run" and cases
    if not sound and all(outcome != "failed" for outcome, _ in cases):
        cases.append(("failed", program))
    if not sound:
        print(f"--- {program}\n{output}", file=sys.stderr)
    yield from cases


def junit_cases(element: ElementTree.Element) -> Iterator[Case]:
    name = f"{element.get('classname')}: {element.get('name')}"
    skipped = element.find("skipped")
    if element.find("failure") is not None or element.find("error") is not None:
        yield "failed", name
    elif skipped is not None:
        yield "skipped", f"{name} ({skipped.get('message')})"
    else:
        yield "passed", name


def main(kind: str, report: str) -> None:
    read = {"ctest": cmocka_cases, "pytest": junit_cases, "node": junit_cases}[kind]
    for element in ElementTree.parse(report).iter("testcase"):
        for outcome, name in read(element):
            print(outcome, *name.split())


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
