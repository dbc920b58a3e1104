"""The limits of docs/limits.md on Windows' performance data. Wine enforces no cap on memory."""

import re

from support.limits import limit_of

AVAILABLE = r"\Memory\Available MBytes"


def test_further_objects_are_not_read(stage):
    limit, named = limit_of("Objects on Windows")
    stage.set_names({100_000 + 2 * number: f"Shop {number}" for number in range(limit)})
    stage.replay("Memory")
    watch = stage.keep_watching("--provider", "registry", AVAILABLE, r"\Shop *\*")
    watch.wait_for_line(f"objects: .*{named}", "stderr")
    assert len(re.findall(named, watch.stderr)) == 1


def test_too_large_an_answer_fails_until_it_is_smaller(stage):
    _, named = limit_of("An answer of Windows")
    stage.put("insatiable")
    stage.replay("Memory")
    watch = stage.keep_watching("--provider", "registry", AVAILABLE, r"\Tacho\Rounds")
    watch.wait_for_line(named, "stderr")
    stage.remove("insatiable")
    watch.wait_for_line("Available MBytes")
    assert len(re.findall(named, watch.stderr)) == 1
