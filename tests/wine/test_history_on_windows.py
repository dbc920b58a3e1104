"""Recordings, their lock and their log, through the Windows API."""

import os
import signal

from support import ROOT

ROUNDS = ["-c", r"\Tacho\Rounds", "-i", "100ms"]
RAW = ["--format", "json", "--raw"]


def test_each_system_reads_what_the_other_wrote(wine, tacho, tmp_path):
    wine.run("record", "-o", "büro.tacho", "--set", "system", "-i", "100ms", "-n", "3")
    assert os.listdir(tmp_path) == ["büro.tacho"]

    for file in ("büro.tacho", ROOT / "tests/data/recording-v1.tacho"):
        on_linux = tacho.run("watch", "--from", file, *RAW).lines()
        assert len(on_linux) > 10
        assert wine.run("watch", "--from", file, *RAW).stdout.splitlines() == on_linux


def test_a_history_is_locked_read_meanwhile_and_outlasts_a_kill(wine, tmp_path):
    def rounds():
        reader = wine.run("watch", "--from", "r.tacho", *RAW, status=None)
        return [sample["value"] for sample in reader.records()]

    agent = wine.start("run", "--history", "r.tacho", *ROUNDS)
    seen = agent.wait_until(rounds)
    assert "another tacho" in wine.run("run", "--history", "r.tacho", status=1).stderr
    agent.stop(signal.SIGKILL)

    wine.run("run", "--history", "r.tacho", *ROUNDS, "-n", "2")
    after = rounds()
    assert after[:len(seen)] == seen and after[-2:] == [0, 1]
    assert os.listdir(tmp_path) == ["r.tacho"]
