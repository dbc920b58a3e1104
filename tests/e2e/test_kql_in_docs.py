"""Every query that we show is KQL: Microsoft's parser, from npm, accepts it."""

import json
import re
import shlex
import subprocess
import textwrap

import pytest
import yaml

from support import ROOT
from support.manual import blocks

# They run no tacho.
pytestmark = pytest.mark.unsanitized


def complaints(queries):
    """The parser's errors for each query that has some."""
    done = subprocess.run(
        ["node", ROOT / "tests/e2e/support/kusto_parser.js"],
        input=json.dumps(queries), stdout=subprocess.PIPE, text=True, check=True, timeout=300)
    answers = zip(queries, json.loads(done.stdout), strict=True)
    return {query: errors for query, errors in answers if errors}


def queries_in_yaml(node):
    if isinstance(node, dict):
        yield from [node["query"]] if "query" in node else queries_in_yaml(list(node.values()))
    elif isinstance(node, list):
        for item in node:
            yield from queries_in_yaml(item)


def queries_in(page):
    yield from blocks(page, "kql")
    for block in blocks(page, "ya?ml"):
        if "query:" in block:
            yield from queries_in_yaml(yaml.safe_load(block))
    command = r"""tacho(?:\.exe)? query (?:[^'"`\n]|\\\n)*('[^']*'|"(?:\\.|[^"])*")"""
    for quoted in re.findall(command, page):
        if quoted != "'KQL'":
            yield shlex.split(quoted)[0]


def test_queries_are_found_wherever_a_page_has_them():
    page = textwrap.dedent("""\
        ```kql
        tcp
        ```
        ```yaml
        synthetic:
          - query: >-
              tcp
              | count
        ```
        `tacho query 'KQL'` and `tacho query` don't count.
            tacho query --from a.blg 'counters
              | take 1'
        """)
    assert list(queries_in(page)) == ["tcp\n", "tcp | count", "counters\n      | take 1"]


def test_the_queries_in_the_docs_are_accepted_and_wrong_ones_are_not():
    pages = [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/**/*.md")]
    queries = [query for page in pages for query in queries_in(page.read_text(encoding="utf-8"))]
    wrong = ["tcp | where sise > 1", "events | where (a"]

    assert len(queries) >= 4
    found = complaints(queries + wrong)
    assert all(found.pop(query) for query in wrong)
    assert found == {}


def test_the_shared_queries_are_accepted(shared_data):
    queries = [path.read_text(encoding="utf-8") for path in shared_data.glob("queries/*.kql")]

    assert len(queries) == 4
    assert complaints(queries) == {}
