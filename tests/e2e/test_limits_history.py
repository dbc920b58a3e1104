"""The limits of docs/limits.md on histories, recordings and reports, under a memory cap."""

import re

import pytest

from support import blocks
from support.capped_agent import CappedAgent, capped, capped_view, interfaces
from support.clocks import Clocks
from support.limits import CAPS, limit_of
from support.logs import perfmon_csv
from support.namespace import Disk
from support.report import series_in
from support.waiting import wait_for

pytestmark = pytest.mark.unsanitized

TEMPORARY = "The temporary history of `view`"
STEP_S = 3500


def first_time(api):
    return (api.ask("info")["history"] or {}).get("first")


def test_rounds_past_those_that_wait_for_the_disk_are_dropped(tacho, namespace):
    disk = Disk(namespace, "disk")
    agent = CappedAgent(tacho, *interfaces(tacho.folder, 1), "--history", f"{disk.point}/h.tacho",
                        under=namespace.enter)
    wait_for(lambda: first_time(agent), "a commit")
    named = limit_of("Rounds that wait for the disk")[1]
    with disk.daemon.paused():
        agent.process.wait_until(lambda: interfaces(tacho.folder, 5000, 1000)
                                 and re.search(named, agent.process.stderr))
        agent.says_once(named)
    agent.says_once("h.tacho: recovered")
    assert any(output["dropped"] for output in agent.ask("status")["outputs"])


def test_view_keeps_a_day(tacho):
    limit, _ = limit_of(TEMPORARY)
    clocks = Clocks(tacho)
    api = capped_view(tacho, r"\Tacho\Rounds", "-i", "100ms", env=clocks.env)
    first = wait_for(lambda: first_time(api), "a commit")
    # In steps, since a leap of over an hour does not count as age at once.
    for age_s in range(STEP_S, limit + 3 * STEP_S, STEP_S):
        clocks.let_pass(api.process, STEP_S)
        wait_for(lambda: api.ask("info")["history"]["last"] > first + age_s * 1000, "a commit")
        assert age_s >= limit or first_time(api) == first
    assert first_time(api) > first


def test_view_keeps_only_so_much(tacho):
    limit, _ = limit_of(TEMPORARY, 1)
    api = capped_view(tacho, *interfaces(tacho.folder, 1), "-i", "100ms")
    first, sizes = wait_for(lambda: first_time(api), "a commit"), []

    def has_given_way():
        interfaces(tacho.folder, 5000, 1000)
        sizes.append(sum(file.stat().st_size for file in tacho.folder.glob("*/*.tacho")))
        return first_time(api) > first

    wait_for(has_given_way, lambda: f"the first rounds to give way, at {sizes[-1]}", timeout=300)
    assert 0.7 * limit < max(sizes) <= limit


def test_a_recording_of_too_many_series_is_not_listed(tacho):
    limit, named = limit_of("Series of a recording that are listed")
    (tacho.folder / "capture").write_bytes(blocks.capture(
        blocks.block(blocks.an_object(2 + 2 * number, 100, limit // 40 // 100 + 1))
        for number in range(40)))
    tacho.run("convert", "capture", "-o", "r.tacho", under=capped(1024), timeout=120)
    run = tacho.run("report", "r.tacho", "-o", "r.html", under=capped(1024), status=1)
    assert re.search(named, run.stderr)


def test_too_large_an_object_is_not_recorded(tacho):
    limit, named = limit_of("The names and help of an object in a recording")
    (tacho.folder / "capture").write_bytes(blocks.with_long_names("x" * 2000, 0, limit // 2000))
    run = tacho.run("convert", "capture", "-o", "r.tacho", under=capped(512), status=1)
    assert re.search(named, run.stderr) and not list(tacho.folder.glob("*r.tacho*"))


def test_a_recording_of_too_many_large_objects_is_not_read_to_its_end(tacho):
    limit, named = limit_of("The names and help of all objects in a recording")
    (tacho.folder / "capture").write_bytes(
        blocks.with_long_names("x" * 2000, 0, 4000, limit // 2000 // 4000 + 2))
    tacho.run("convert", "capture", "-o", "r.tacho", under=capped(1024), timeout=120)
    assert re.search(named, tacho.run("info", "r.tacho", under=capped(1024), status=1).stderr)


@pytest.mark.parametrize("count", [1, 300, 40_000])
def test_a_report_s_points_stand_for_buckets(tacho, count):
    most, _ = limit_of("Points of a series in [a report](report.md)")
    (in_all, _), (least, _) = (limit_of("Points of a report", place) for place in (0, 1))
    points = max(min(most, in_all // count), least)
    rows = [[number % 10] * count for number in range(5 * points)]
    (tacho.folder / "log.csv").write_text(
        perfmon_csv([rf"\o({number})\c" for number in range(count)], rows))
    tacho.run("report", "log.csv", "-o", "r.html", under=CAPS)
    for series in series_in(tacho.folder / "r.html").values():
        assert len(series["t"]) == pytest.approx(points, 0.25)
        assert (series["stats"]["count"], max(series["max"])) == (len(rows), 9)


def test_too_large_a_report_is_not_written(tacho):
    limit, named = limit_of("A report's page")
    # In the page a `<` takes six bytes.
    (tacho.folder / "capture").write_bytes(blocks.with_long_names("<" * 2000, limit // 12_000))
    run = tacho.run("report", "capture", "-o", "r.html", under=capped(1024), status=1)
    assert re.search(named, run.stderr) and not list(tacho.folder.glob("*r.html*"))
