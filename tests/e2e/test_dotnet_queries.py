"""A real .NET program's counters in Application Insights, and queries on its recording."""

from collections import defaultdict
from datetime import datetime
from statistics import fmean

import pytest

from support.dotnet import SIZES, ask
from support.waiting import wait_for

PATHS = [word for name in ["GC", "Allocations", "CPU", "Memory"]
         for word in ["-c", rf"\.NET {name}(*)\*"]]
MODES = ["User % Used", "Privileged % Used"]
BIN_S = 300


def grouped(pairs):
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


def binned_means(samples):
    groups = grouped(((sample["counter"], bin_of(sample["time"])), sample["value"])
                     for sample in samples)
    return {key: fmean(values) for key, values in groups.items()}


def seconds(time):
    return datetime.fromisoformat(time).timestamp()


def bin_of(time):
    return seconds(time) // BIN_S * BIN_S


def test_application_insights_gets_the_namespaces_names_and_types(tacho, dotnet, appinsights):
    service, workload = appinsights(), dotnet.start()
    agent = tacho.start("run", *dotnet.flags, *PATHS, "--host", "SERVER_NAME", "-i", "200ms",
                        "--to", "appinsights?window=400ms", env=service.env)
    service.wait_for_item("Total Memory")
    service.wait_for_item("Pause Count")
    own = ask(workload, "allocate", "collect 2")

    def allocated():
        groups = grouped((item["properties"]["Type"], item["value"])
                         for item in service.named("Allocated Memory"))
        return {name: sum(groups[name]) for name in own["allocated"]}

    wait_for(lambda: allocated() == pytest.approx(own["allocated"], 0.03), allocated)
    service.wait_for_item("Gen 2 Collections", lambda item: item["max"] == own["collections"][2])
    for name, size in zip(SIZES, own["sizes"]):
        service.wait_for_item(name, lambda item: item["min"] == item["max"] == size)
    assert agent.stop() == 0

    names = grouped((item["ns"], item["name"]) for item in service.items)
    assert names.keys() == {"dotnet.gc", "system.cpu", "system.memory"}
    assert set(names["system.cpu"]) == {"Total % Used", *MODES}
    assert set(names["system.memory"]) == {"Working Set", "Private Memory", "Virtual Memory"}
    assert set(names["dotnet.gc"]) >= {
        "Allocated Memory", "Total Memory", "Gen 0 Collections", "Bytes Promoted From Gen 0",
        "Bytes Survived Gen 2", "Bytes Survived Large Object Heap", *SIZES}
    for item in service.items:
        assert ("Type" in item["properties"]) == (item["name"] == "Allocated Memory")
        assert item["tags"]["ai.cloud.roleInstance"] == "SERVER_NAME"


class Recording:
    """Of a program from before it works until after. `before` and `after` are its own figures,
    and `last` those once the recording has ended."""

    def __init__(self, tacho, dotnet, queries):
        self.tacho, self.queries = tacho, queries
        workload = dotnet.start()
        recorder = tacho.start("record", "-o", "app.tacho", *dotnet.flags, *PATHS, "-i", "200ms",
                               "--host", "SERVER_NAME")
        wait_for(lambda: self.read("Pause Count") and self.read("Total Memory"), "the sessions")
        self.before = self.collect(workload)
        ask(workload, "allocate", "allocate", "throw 20000")
        self.after = self.collect(workload)
        assert recorder.stop() == 0
        self.last = ask(workload, "collect 0")

    def collect(self, workload):
        """Returns the program's figures once the recording has caught up with them."""
        own = ask(workload, "collect 2")
        wait_for(lambda: [sample["value"] for sample in self.read(*SIZES)[-len(SIZES):]] ==
                 own["sizes"], "the heap's sizes")
        return own

    def read(self, *counters):
        samples = self.tacho.run("watch", "--from", "app.tacho", "--raw", "--format", "json",
                                 status=None).records()
        return [sample for sample in samples if sample["counter"] in counters]

    def query(self, name):
        text = (self.queries / f"{name}.kql").read_text()
        rows = self.tacho.run("query", text, "--from", "app.tacho", "--format", "json").records()
        assert rows
        return rows

    def query_bins(self, name, column):
        rows = self.query(name)
        bins = {(row["name"], seconds(row["timestamp"])): row[column] for row in rows}
        assert len(bins) == len(rows)
        return bins


def whole(means, samples, name):
    """The sum of a counter's samples, as the means of its bins give it."""
    return sum(means[name, bin_of(sample["time"])] for sample in samples
               if sample["counter"] == name)


def check_allocations(recording):
    rows = [(row["type"], row["bytesAllocated"]) for row in recording.query("allocations-by-type")]
    groups = grouped((sample["labels"]["Type"], sample["value"])
                     for sample in recording.read("Allocated Memory"))
    sums = {name: sum(values) for name, values in groups.items()}
    assert [size for _, size in rows] == sorted(sums.values(), reverse=True)[:20]
    assert dict(rows).items() <= sums.items()
    for name, size in recording.after["allocated"].items():
        assert dict(rows)[name] == pytest.approx(size, 0.03)


def check_cpu(recording):
    samples = recording.read(*MODES)
    means = recording.query_bins("cpu-by-mode", "CPU")
    assert means == pytest.approx(binned_means(samples))

    # Late rounds are longer than the rest, and the query's mean does not weigh that. So the
    # program's own figure is held against the samples, by their bases: the time of all processors.
    used_ms = 0
    for series in grouped((sample["counter"], sample) for sample in samples).values():
        used_ms += sum((sample["base"] - former["base"]) / 1e7 * sample["value"]
                       for former, sample in zip(series, series[1:])) * 10
    assert recording.after["cpu_ms"] - recording.before["cpu_ms"] < used_ms * 1.1 + 50
    assert 0 < used_ms < recording.last["cpu_ms"] + 50


def check_heap_sizes(recording):
    samples = recording.read(*SIZES)
    assert recording.query_bins("heap-size", "heapSize") == pytest.approx(binned_means(samples))

    changes = [sample | {"value": sample["value"] - former["value"]}
               for series in grouped((sample["counter"], sample) for sample in samples).values()
               for former, sample in zip(series[:1] + series, series)]
    means = recording.query_bins("heap-size-changes", "heapSizeDiff")
    assert means == pytest.approx(binned_means(changes), abs=1e-6)
    assert recording.before["sizes"] != recording.after["sizes"]
    for name, before, after in zip(SIZES, recording.before["sizes"], recording.after["sizes"]):
        assert whole(means, samples, name) == pytest.approx(after - before, abs=0.01)


def test_the_shared_queries_answer_from_a_recording(tacho, dotnet, shared_data):
    recording = Recording(tacho, dotnet, shared_data / "queries")
    check_allocations(recording)
    check_cpu(recording)
    check_heap_sizes(recording)
