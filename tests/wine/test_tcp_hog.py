"""examples/tcp-hog, as built for Windows."""


def test_it_sends_from_several_addresses_and_adds_up(wine, windows_build):
    hog = wine.run("--sources", 2, "--size", "40KB", "--reply", 3, "--count", 5, "--bursts", 2,
                   "--reconnect", 3, program=windows_build / "examples/tcp-hog.exe")
    assert [line.split()[::2] for line in hog.lines()] == [
        ["127.0.0.2", "409600", "30"], ["127.0.0.3", "409600", "30"], ["127.0.0.1", "60", "819200"]]
