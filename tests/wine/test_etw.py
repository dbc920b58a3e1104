"""Logs and traces on Windows, and live ETW as far as Wine goes: it refuses to deliver events."""

import pytest

from support.doctor import finding


@pytest.mark.parametrize("file, command", [
    ("etl/KernelNetwork.etl", ["query", "tcp | summarize sum(size) by remote_addr, direction"]),
    ("blg/CounterSamples.blg", ["watch"]),
])
def test_a_pipe_gives_what_it_does_on_linux(wine, tacho, shared_data, file, command):
    arguments = [*command, "--format", "json", "--from", "-"]
    content = (shared_data / file).read_bytes()
    expected = tacho.run(*arguments, input=content).lines()
    assert expected and wine.run(*arguments, input=content).lines() == expected


def test_a_session_that_cannot_be_listened_to_is_an_error(wine):
    assert "cannot listen to the ETW session" in wine.run("query", "tcp | take 1", status=1).stderr


def test_doctor_names_the_group_that_may_listen(stage):
    stage.put("outsider")
    _, repair = finding(stage.run("doctor", status=None), "limited etw:")
    assert repair.startswith('repair: net localgroup "Performance Log Users" "')
