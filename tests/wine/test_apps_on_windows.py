"""libtacho and its source, in separate Windows processes."""

import pytest

from support.apps import BUSY, BYTES_IN, App
from support.watching import Watch
from wine import windows_path


@pytest.fixture
def app(wine, windows_build):
    return lambda *names, **options: App(
        wine.start, *names, program=windows_build / "tests/programs/small_app.exe", **options)


def test_instances_come_and_go_in_the_default_folder(wine, app):
    blue = app("Server", "blue").do("add", BYTES_IN, 10**12).do("begin", BUSY)
    watch = Watch(wine, r"\Server(*)\*", interval="200ms")
    green = app("Server", "green").do("add", BYTES_IN, 5)
    both = watch.next(
        lambda round_: round_.get(("_Total", "Bytes In"), {}).get("value") == 10**12 + 5)
    assert "\\" in both["blue", "Bytes In"]["labels"]["owner"]
    assert watch.settle()["blue", "Threads Busy"]["value"] == 1

    blue.kill()
    alone = watch.next(lambda round_: ("blue", "Bytes In") not in round_)
    assert alone["_Total", "Bytes In"]["value"] == 5
    assert alone["_Total", "Bytes In/sec"]["value"] == 0
    green.end()
    assert "segment" not in watch.process.stderr


def test_a_crash_leaves_nothing_in_a_folder_of_any_name(wine, app, tmp_path):
    folder = tmp_path / "Zähler"
    env = {"TACHO_APP_DIR": windows_path(folder)}
    blue = app("Server", "blue", env=env)
    assert wine.run("list", r"\Server(b*)\Bytes In", env=env).lines() == [r"\Server(blue)\Bytes In"]
    assert len(list(folder.iterdir())) == 1
    blue.kill()
    wine.run("list", r"\Server\*", env=env, status=1)
    assert list(folder.iterdir()) == []


def test_an_imitation_gives_way_to_windows_own_object(stage, app):
    stage.set_names({4: "Vendor Memory"})
    stage.replay("Memory")
    app("Vendor Memory", "imitation")
    shown = stage.watch(r"\Vendor Memory\*").records()
    assert shown and {sample["instance"] for sample in shown} == {None}
