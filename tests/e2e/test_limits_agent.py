"""Past a limit of docs/limits.md an agent says so once, counts it, goes on and recovers, all under
a memory cap. A made-up /proc stands in for a machine of that size."""

import os
import re
import signal
from contextlib import ExitStack
from pathlib import Path

import pytest

from support import blocks
from support.capped_agent import CappedAgent, capped
from support.events import write_lines
from support.limits import CAPS, limit_of
from support.logs import perfmon_csv
from support.tmux import Tmux

pytestmark = pytest.mark.unsanitized

DISK = "8 {0} nvme{0}n1" + " 1" * 17
INTERFACE = "e{}:" + " 1" * 16
MOUNT = "1{0} 1 0:{0} / /m{0} rw - proc proc rw"
SOME_DEVICES = "Disks or network interfaces on Linux"
SYNTHETIC = ("synthetic: [{{object: o, %s, "
             "query: 'events | summarize count() by bin(timestamp, 1s)'}}]")


def put(file, form, numbers):
    """A line for each number, all at once."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name("draft")
    draft.write_text("".join(form.format(number) + "\n" for number in numbers))
    draft.replace(file)


def test_health_is_followed_past_the_limit_on_series(tacho, tmp_path):
    limit, named = limit_of("Series")
    put(tmp_path / "proc/diskstats", DISK, range(limit // 19))
    config = tmp_path / "tacho.yaml"
    config.write_text(r"collect: [{path: '\PhysicalDisk(*)\*', interval: 1h}]")
    # Only the first read has the disks, so that no round has to be written out for them.
    run = tacho.start("run", config, "--proc-root", "proc", "-c", r"\Tacho\*", "-i", "2s",
                      "--to", "statsd://127.0.0.1", "--dry-run", under=capped(768))
    run.wait_for_line(r"tacho\.values_lost:[1-9]")
    run.wait_for_line(rf"tacho\.series:{limit // 10}\d\|")
    config.write_text("")
    run.signal(signal.SIGHUP)
    run.wait_for_line(r"tacho\.series:\d\|")
    assert len(re.findall(named, run.stderr)) == 1 and "series: recovered" in run.stderr


@pytest.mark.parametrize("what, file, form, path, source", [
    (SOME_DEVICES, "diskstats", DISK, r"\PhysicalDisk(nvme{}n1)\Disk Reads/sec", "physical-disk"),
    (SOME_DEVICES, "1/net/dev", INTERFACE, r"\Network Interface(e{})\Bytes Total/sec",
     "network-interface"),
    ("Processors on Linux", "stat", "cpu{} 1 1 1 1", r"\Processor({})\% User Time", "processor"),
], ids=["disks", "interfaces", "processors"])
def test_further_instances_are_left_out(tacho, tmp_path, what, file, form, path, source):
    limit, named = limit_of(what)
    put(tmp_path / "proc" / file, form, range(limit + 1))
    agent = CappedAgent(tacho, "--proc-root", "proc", "-c", path.format(limit - 1),
                        "-c", path.format(limit))
    agent.says_once(f"instances of .*{named}")
    agent.wait_for(rf"\Tacho Source({source})\Errors", lambda errors: errors > 0)
    (last,) = agent.objects()[path[1:path.index("(")]]["instances"]
    assert f"({last})" in path.format(limit - 1)
    put(tmp_path / "proc" / file, form, [limit - 1])
    agent.says_once("instances of .*: recovered")


@pytest.mark.parametrize("what, form", [
    ("Mounts", MOUNT),
    ("Filesystems", "1{0} 1 8:{0} / /m{0} rw - ext4 disk rw"),
    ("A file of `/proc`", "#" * 1023)], ids=["mounts", "filesystems", "size"])
def test_an_object_fails_until_it_is_within_its_limit(tacho, tmp_path, what, form):
    limit, named = limit_of(what)
    table, up = tmp_path / "proc/self/mountinfo", r"\Tacho Source(logical-disk)\Up"
    put(table, form, range((limit // 1024 if form[0] == "#" else limit) + 1))
    agent = CappedAgent(tacho, "--proc-root", "proc", "-c", r"\LogicalDisk(/)\Free Megabytes")
    agent.says_once(named)
    assert agent.wait_for(up) == 0
    put(table, "1 1 9:9 / / rw - ext4 disk rw", [0])
    agent.wait_for(r"\LogicalDisk(/)\Free Megabytes")
    agent.says_once("logical-disk: recovered")
    assert agent.wait_for(up) == 1


def test_a_source_that_was_slow_to_reach_its_limit_still_names_it(tacho, tmp_path):
    limit, named = limit_of("Mounts")
    table = tmp_path / "proc/self/mountinfo"
    table.parent.mkdir(parents=True)
    os.mkfifo(table)
    agent = CappedAgent(tacho, "--proc-root", "proc", "-c", r"\LogicalDisk(*)\Free Megabytes")
    agent.says_once("no answer")
    table.write_text("".join(MOUNT.format(number) + "\n" for number in range(limit + 1)))
    agent.says_once(named)


def test_too_many_processes_fail_their_object(tacho, namespace):
    limit, named = limit_of("Processes on Linux")
    proc = namespace.point("proc")
    namespace.run("mount", "-t", "tmpfs", "-o", "nr_inodes=0", "tmpfs", proc)
    folder = os.open(namespace.root + proc, os.O_RDONLY)
    os.symlink("gone", "1", dir_fd=folder)
    for pid in range(2, limit + 2):
        os.link("1", str(pid), src_dir_fd=folder, dst_dir_fd=folder, follow_symlinks=False)
    os.close(folder)
    agent = CappedAgent(tacho, "--proc-root", proc, "-c", r"\Process(*)\Thread Count",
                        under=namespace.enter, megabytes=512)
    agent.says_once(named)
    assert agent.wait_for(r"\Tacho Source(process)\Up") == 0


def test_mounts_past_those_that_hang_are_not_asked_nor_are_all_problems_logged(tacho, namespace):
    limit, named = limit_of("Mounts that hang at one time")
    problems, problems_named = limit_of("Problems of one read")
    live, *dead = (namespace.point(str(number)) for number in range(limit + 1))
    namespace.mount_fuse(live, *dead)
    free = rf"\LogicalDisk({live})\Free Megabytes"
    # Most reads are of one mount, and so have few problems.
    config = tacho.folder / "tacho.yaml"
    config.write_text(r"collect: [{path: '\LogicalDisk(*)\Free Megabytes', interval: 600ms}]")
    agent = CappedAgent(tacho, config, "-c", free, under=namespace.enter)
    agent.wait_for(free)
    with ExitStack() as stack:
        for point in dead:
            Path(point + ".hang").touch()
            stack.callback(os.unlink, point + ".hang")
        agent.says_once(f"{live}\\): .*{named}")
        agent.says_once(f"further problems: .*{problems_named}")
        agent.goes_on()
        assert agent.process.stderr.count("LogicalDisk(") <= problems + 1
        assert "recovered" not in agent.process.stderr
    agent.says_once("further problems: recovered")
    agent.wait_for(free)


def test_the_screen_counts_further_series(tacho, tmp_path):
    limit, _ = limit_of("Series on the screen of `watch`")
    (tmp_path / "capture").write_bytes(
        blocks.capture([blocks.block(blocks.an_object(2, 1, limit + 1))]))
    with Tmux(tmp_path) as terminal:
        terminal.type(*CAPS, tacho.program, "watch", "--from", "capture")
        assert f"series past {limit} are left out" in terminal.wait_for_prompt()


def test_a_crowd_in_one_window_pushes_out_a_known_instance(tacho, tmp_path):
    limit, named = limit_of("Groups in a synthetic object's window")
    (tmp_path / "tacho.yaml").write_text(
        "synthetic: [{object: o, max_instances: 2, "
        "query: 'events | summarize n = count() by key, bin(timestamp, 1s)'}]")
    for past in 0, 1:
        write_lines(tmp_path / "log", [{"timestamp": 100, "key": "known"}] + [
            {"timestamp": 101, "key": key} for key in [*range(limit + 1 + past), "known"]])
        run = tacho.run("watch", "--config", "tacho.yaml", "--from", "log", "--format", "json",
                        "-i", "1s", r"\o(known)\n", under=CAPS)
        assert [row["value"] for row in run.records()] == [1, 1 - past]
        assert len(re.findall(named, run.stderr)) == past


def test_an_instance_that_comes_twice_is_not_blamed_on_a_limit(tacho, tmp_path):
    put(tmp_path / "proc/1/net/dev", INTERFACE, [1, 1])
    agent = CappedAgent(tacho, "--proc-root", "proc", "-c", r"\Network Interface(*)\Bytes Sent/sec")
    agent.says_once("gives one instance twice")
    agent.wait_for(r"\Tacho\Values Lost", lambda lost: lost > 0)
    assert "limit" not in agent.process.stderr


def test_a_long_name_is_cut(tacho, tmp_path):
    limit, _ = limit_of("An instance's name, or a label")
    put(tmp_path / "proc/1/net/dev", "x" * 10 * limit + INTERFACE, [0, 1])
    agent = CappedAgent(tacho, "--proc-root", "proc", "-c", r"\Network Interface(*)\*")
    agent.goes_on()
    assert agent.objects()["Network Interface"]["instances"] == ["x" * limit, "x" * limit + "#1"]


def test_further_counters_get_no_metric_and_few_warnings(tacho):
    limit, named = limit_of("Counters that get a metric's name")
    warnings, _ = limit_of(
        "Warnings of series that an output drops or renames, of each kind")
    paths = [rf"\o{number // 100}\c{number}" for number in range(limit + 100)]
    (tacho.folder / "log.csv").write_text(perfmon_csv(paths, [[1] * len(paths)]))
    run = tacho.run("run", "--from", "log.csv", "--to", "remote-write+http://127.0.0.1:1/",
                    "--dry-run", under=CAPS)
    assert len(run.lines()) == limit
    assert len(re.findall(named, run.stderr)) == warnings


@pytest.mark.parametrize("what, url, part", [
    ("A node of a dotted name, except PerfTap's for StatsD and statsite", "graphite://127.0.0.1",
     r"x+[^.]*"),
    ("A tag with its key, or a DogStatsD name", "dogstatsd://127.0.0.1", r"\w+:x+[^,|]*")],
    ids=["node", "tag"])
def test_long_parts_of_names_are_cut_and_stay_apart(tacho, what, url, part):
    put(tacho.folder / "proc/1/net/dev", "x" * 1000 + INTERFACE, [0, 1])
    run = tacho.run("run", "--proc-root", "proc", "-c", r"\Network Interface(*)\Bytes Total/sec",
                    "-i", "200ms", "-n", "3", "--to", url, "--dry-run", under=CAPS)
    parts = {max(re.findall(part, line), key=len) for line in run.lines()}
    assert [len(each) for each in parts] == [limit_of(what)[0]] * 2


def test_labels_past_their_limits(tacho, tmp_path):
    def sent(url, labels):
        write_lines(tmp_path / "log", [{"time": "2026-01-05T10:00:00Z", "host": "h", "object": "o",
                                        "instance": "i", "counter": "c", "value": 1,
                                        "labels": labels}])
        return tacho.run("run", "--from", "log", "--to", url, "--dry-run", under=CAPS)

    many = {f"k{number}": "v" * 190 for number in range(60)}
    limit, named = limit_of("Labels of a metric, with its host and its instance's name")
    for count in limit - 2, limit - 1, len(many):  # Beside `instance` and `name`.
        run = sent("remote-write+http://127.0.0.1:1/", dict(list(many.items())[:count]))
        assert len(re.findall(r"(instance|name|k\d+)=", run.stdout)) == limit
        assert len(re.findall(rf"o\(i\)\\c .*{named}", run.stderr)) == (count + 2 > limit)

    tagged = "graphite://127.0.0.1?tags=true"
    key = re.search(r";(kk[^=]*)=", sent(tagged, {"k" * 300: "v"}).stdout)[1]
    assert len(key) == limit_of("A tag's key")[0]
    run, (size, _) = sent(tagged, many), limit_of("A name with its tags")
    assert not run.stdout and f"longer than {size}" in run.stderr


def test_a_synthetic_object_fails_past_its_memory_and_recovers(tacho, tmp_path):
    limit, named = limit_of("The open windows of a synthetic object")
    query = ("events" + " | extend key = strcat(key, key)" * 7 +
             " | summarize count() by key, bin(timestamp, 1d)")
    (tmp_path / "tacho.yaml").write_text(
        f"synthetic: [{{object: Web, from: log, follow: true, query: '{query}'}}]")
    line = '{{"key": "{:01024}"}}'
    put(tmp_path / "log", line, range(limit >> 16))
    agent = CappedAgent(tacho, "tacho.yaml", megabytes=512)
    agent.process.wait_for_line(f"Web: .*{named}", "stderr")
    put(tmp_path / "log", line, [0])
    agent.process.wait_for_line("Web: recovered", "stderr")
    agent.wait_for(r"\Tacho Source(synthetic)\Errors", lambda errors: errors > 0)


def test_a_spool_of_too_many_files_is_used_once_it_has_fewer(tacho, tmp_path):
    limit, named = limit_of("Files of the spool")
    files = [tmp_path / f"spool/{1:016x}-{number:016x}.spool" for number in range(limit + 1)]
    files[0].parent.mkdir()
    for file in files:
        file.touch()
    (tmp_path / "tacho.yaml").write_text("spool: {dir: spool}")
    agent = CappedAgent(tacho, "tacho.yaml", "--to", "graphite://127.0.0.1:1")
    agent.says_once(named)
    files[0].unlink()
    agent.says_once("spool.*: recovered")


@pytest.mark.parametrize("what, config, named", [
    ("`queue_size`", "send: [{{url: 'graphite://127.0.0.1', queue_size: {}B}}]", "to {gb}GB"),
    ("`queue_size`", "send: [{{url: 'otlp+http://127.0.0.1', queue_size: {}B}}]", "to {gb}GB"),
    ("`spool.max`", "spool: {{dir: spool, max: {}B}}", "to {gb}GB"),
    ("`max_instances`", SYNTHETIC % "max_instances: {}", "to {}"),
    ("An interval", "interval: {}s", "from 100ms to {days}d"),
    ("A `prefix`", "send: [{{url: 'graphite://127.0.0.1', prefix: {text}}}]", "{} bytes"),
    ("A password or a token of an output",
     "send: [{{url: 'otlp+http://127.0.0.1', token: {text}}}]", "{} bytes"),
    ("Providers or manifests of a synthetic object", SYNTHETIC % "events: {items}", "at most {}"),
    ("Providers or manifests of a synthetic object", SYNTHETIC % "manifest: {items}", "at most {}"),
])
def test_a_setting_past_its_limit_is_refused(tacho, tmp_path, what, config, named):
    limit, _ = limit_of(what)
    text = "x" * min(limit + 1, 60_000)
    (tmp_path / "tacho.yaml").write_text(config.format(limit + 1, text=text, items=list(text)))
    said = tacho.run("check", "tacho.yaml", under=CAPS, status=1).stderr
    assert named.format(limit, gb=limit >> 30, days=limit // 86400) in said
