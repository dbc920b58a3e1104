"""JSON lines on Windows: replayed and followed, as a synthetic object."""

from support.events import ACCESS_LOG, append, write_lines

CONFIG = """\
interval: 200ms
synthetic:
  - object: Web
    from: log
    follow: true
    query: events | summarize Requests = count() by path, bin(timestamp, 200ms)
"""


def test_a_replay_gives_what_it_does_on_linux(wine, tacho, tmp_path):
    (tmp_path / "web.yaml").write_text(CONFIG)
    write_lines(tmp_path / "log", ACCESS_LOG[::-1])
    arguments = ["watch", "--config", "web.yaml", "--from", "log", "--format", "json"]
    found, expected = ([sample | {"host": ""} for sample in each.run(*arguments).records()]
                       for each in (wine, tacho))
    assert expected and found == expected


def test_a_followed_log_is_counted_through_rotation_and_truncation(wine, tmp_path):
    def count(lines, total):
        append(log, '{"path": "/"}\n' * lines)
        run.wait_until(lambda: total in [sample["raw"] for sample in run.records()])

    (tmp_path / "web.yaml").write_text(CONFIG)
    log = write_lines(tmp_path / "log", [])
    run = wine.start("watch", "--config", "web.yaml", "--format", "json", "--raw")
    count(500, 500)
    log.rename(tmp_path / "log.1")
    count(20, 520)
    log.write_text("")
    count(3, 523)
