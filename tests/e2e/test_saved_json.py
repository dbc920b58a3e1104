"""JSON as other programs rewrite it."""

import json

import pytest

from support.events import ACCESS_LOG, write_lines
from support.logs import read

ENTRY = {"time": "2026-01-05T10:00:00Z", "host": "h", "object": "o", "instance": "a",
         "counter": "c", "value": 1}


@pytest.mark.parametrize("change, cause", [
    ({"value": "1"}, "`value`, a number"), ({"time": "5 January"}, "`time`, as in RFC 3339")])
def test_counters_that_are_all_wrong_in_one_way_are_told_so(tacho, change, cause):
    log = write_lines(tacho.folder / "log.jsonl", [ENTRY | change] * 6)
    assert f"log.jsonl:1: expected {cause}" in read(tacho, log, status=None).stderr


def test_instances_keep_their_first_order_and_those_that_left_are_gone(tacho):
    moments = ["abc", "ca", "db"]
    log = write_lines(tacho.folder / "log.jsonl", [
        ENTRY | {"time": f"2026-01-05T10:00:0{second}Z", "instance": name}
        for second, names in enumerate(moments) for name in names])
    assert "".join(entry[3] for entry in read(tacho, log).entries) == "abc" "ac" "bd"


def test_indented_json_is_refused_with_the_way_out(tacho):
    run = tacho.run("query", "events", "--from", "-", input=json.dumps(ACCESS_LOG, indent=2),
                    status=1)
    assert "spread over lines (`jq -c` joins them)" in run.stderr
