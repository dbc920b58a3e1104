"""Recorded .NET traces as counters, against what their programs and other readers say of them."""

import json
import struct
from collections import Counter

import pytest

from support.dotnet import SIZES

OUR_RUNTIMES = ["3.1.32", "6.0.36", "8.0.15", "10.0.0"]
WINDOWS_TRACE = "eventpipe-dotnetcore3.0-win-x64-objver4"


@pytest.fixture
def traces(shared_data):
    return shared_data / "nettrace"


class Replay:
    def __init__(self, tacho, file, *args, interval="1h", **options):
        self.process = tacho.run("watch", "--from", file, "-i", interval, "--format", "json",
                                 "--raw", *args, **options)
        self.samples = self.process.records()

    def of(self, counter, **labels):
        return [each for each in self.samples if each["counter"] == counter
                and labels.items() <= each.get("labels", {}).items()]

    def last(self, counter, **labels):
        return self.of(counter, **labels)[-1]["raw"]

    def collections(self):
        return [self.last(f"Gen {generation} Collections") for generation in range(3)]

    def allocated(self):
        """Sums what is shown, not what is stored, so that a round that went missing would tell."""
        types = Counter()
        for each in self.of("Allocated Memory"):
            types[each["labels"]["Type"]] += each["value"]
        return types


@pytest.mark.parametrize("interval", ["100ms", "1h"])
@pytest.mark.parametrize("runtime, pause_ms, allocated", zip(
    OUR_RUNTIMES, [4.115, 22.123, 19.08, 17.099], [190014768, 185943144, 185754304, 185778840]))
def test_collections_are_as_the_program_counted(tacho, traces, interval, runtime, pause_ms,
                                                allocated):
    truth = json.loads((traces / f"net{runtime}.truth.json").read_text())
    before, after = truth["before"], truth["after"]
    replay = Replay(tacho, traces / f"net{runtime}.nettrace", interval=interval)

    assert {each["instance"] for each in replay.of("Pause Time")} == {"workload"}
    assert replay.collections() == [
        now - then for now, then in zip(after["collection_count"], before["collection_count"])]
    assert sum(each["value"] for each in replay.of("Pause Time")) == pytest.approx(pause_ms, 1e-3)
    assert replay.allocated().total() == allocated
    for name in "Workload.Small", "Workload.Medium", "System.Double[]":
        assert replay.allocated()[name] == pytest.approx(after["allocated_by_type"][name], 0.01)
    if runtime == "3.1.32":
        assert not replay.of(SIZES[-1])
    else:
        assert [replay.last(size) for size in SIZES] == after["generation_size_after"]


@pytest.mark.parametrize("runtime", OUR_RUNTIMES)
def test_counters_and_meters_are_as_the_program_published(tacho, traces, runtime):
    replay = Replay(tacho, traces / f"net{runtime}.nettrace")

    assert replay.of("latency")[0]["object"] == ".NET Counters:Workload-Counters"
    assert [replay.last("latency" + part) for part in ("", ".count", ".sum", ".min", ".max")] == [
        50.5, 100, 5050, 1, 100]
    assert (replay.last("orders"), replay.last("answer")) == (100, 42)
    assert not replay.of("answer.count")
    assert replay.last("Total Memory") == round(replay.last("gc-heap-size") * 1e6)
    if runtime != "3.1.32":
        assert replay.of("requests")[0]["object"] == ".NET Meter:Workload.Meter"
        assert replay.last("requests", route="/home") == 75
        assert replay.last("requests", route="/a,b=c") == 25
        assert replay.last("temperature") == 21.5
        assert [replay.last("duration", quantile=q) for q in ("0.5", "0.95", "0.99")] == [
            51, 96, 100]
    if runtime in ("8.0.15", "10.0.0"):
        assert (replay.last("duration.count"), replay.last("duration.sum")) == (100, 5050)


@pytest.mark.parametrize("kind", ["nettrace", "tacho", "csv"])
def test_the_name_of_an_application_selects_its_parts(tacho, traces, tmp_path, kind):
    file = traces / "net10.0.0.nettrace"
    if kind != "nettrace":
        tacho.run("convert", file, "-o", file := tmp_path / f"log.{kind}")

    def listed(instance, *args):
        return tacho.run("list", "--from", file, rf"\.NET Meter:*({instance})\requests",
                         rf"\.NET Allocations({instance})\*", *args, status=None)

    everything = listed("*").lines()
    assert r"\.NET Meter:Workload.Meter(workload//home)\requests" in everything
    assert r"\.NET Allocations(workload/Workload.Small)\Allocated Memory" in everything
    for instance in "Workload", "workload#*", "*load":
        assert (listed(instance).lines(), listed(instance).stderr) == (everything, "")
    assert listed("work").lines() == listed("workload#1").lines() == []
    assert listed("*", "--exclude", r"\*(workload)\*").lines() == []


def test_a_profiled_run_on_windows(tacho, traces):
    replay = Replay(tacho, traces / f"{WINDOWS_TRACE}.nettrace", interval="1s")
    allocated = replay.allocated()

    assert replay.collections() == [478, 5, 0]
    assert replay.last("Pause Count") == 478
    assert replay.last("Pause Time") == pytest.approx(7730.34, abs=0.01)
    assert [replay.last(size) for size in SIZES[:4]] == [2778616, 306760, 191944, 36016]
    assert allocated.total() == 4235066536
    assert allocated.most_common(3) == [("System.Char[]", 2828290272),
                                        ("System.Xml.BitStack", 696879128),
                                        ("System.String", 682153296)]


def test_lost_events_are_counted_and_collections_survive_them(tacho, traces):
    replay = Replay(tacho, traces / "net10.0.0-dropped.nettrace")

    assert "32276 events were lost" in replay.process.stderr
    assert replay.collections() == [233, 1, 0]
    assert replay.allocated().total() == 796529512


def test_requests_of_a_web_server(tacho, traces):
    replay = Replay(tacho, traces / "net10.0.0-web.nettrace")
    count = "http.server.request.duration.count"

    assert replay.last(count, **{"http.route": "/hello/{name}"}) == 45
    assert replay.last(count, **{"http.response.status_code": "500"}) == 5
    assert (replay.last("total-requests"), replay.last("failed-requests")) == (50, 5)


def test_a_pipe_reads_as_the_file_does(tacho, traces):
    file = traces / "net8.0.15.nettrace"
    piped = Replay(tacho, "-", under=["sh", "-c", 'cat "$0" | "$@"', file])

    assert piped.samples == Replay(tacho, file).samples


def test_a_cut_file_gives_its_whole_events(tacho, traces, tmp_path):
    whole = (traces / "net10.0.0.nettrace").read_bytes()
    (tmp_path / "cut").write_bytes(whole[:len(whole) // 2])
    replay = Replay(tacho, "cut", status=3)

    assert f"cut short at byte {len(whole) // 2}" in replay.process.stderr
    assert 0 < replay.collections()[0] < 18


def test_version_6_is_refused_by_name(tacho, tmp_path):
    (tmp_path / "new").write_bytes(b"Nettrace" + struct.pack("<III", 0, 6, 0))

    assert "version 6 of nettrace" in tacho.run("watch", "--from", "new", status=1).stderr
