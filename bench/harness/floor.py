"""Has bench/floor read the files that a running tacho reads, and send as much."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

from bench.harness.senders import Sender, per_second

WATCHED_S = 4


def files_read_by(tacho: Sender) -> list[Path]:
    """It keeps open the files of every round, and the mount table, which it reads on a change."""
    files = {link.readlink() for link in Path(f"/proc/{tacho.process.pid}/fd").iterdir()}
    return sorted(file for file in files if file.parts[:2] in {("/", "proc"), ("/", "sys")}
                  and file.name != "mountinfo")


def mounts_read_by_tacho(build: Path) -> list[str]:
    disks = subprocess.check_output([build / "tacho", "list", r"\LogicalDisk(*)\Free Megabytes"],
                                    text=True).splitlines()
    instances = [path[path.index("(") + 1:path.rindex(")")] for path in disks]
    return [name for name in instances if name != "_Total"]


def command(build: Path, tacho: Sender, port: int) -> Sequence[object]:
    """Watches tacho for a while, to ask the same of the floor."""
    sent = per_second([tacho], WATCHED_S)[0]
    bytes_a_round = round(sent.bytes)
    packet_bytes = -(-bytes_a_round // round(sent.packets))
    paths = [*files_read_by(tacho), *mounts_read_by_tacho(build)]
    print("The floor reads", *paths, flush=True)
    return [build / "bench/floor", port, bytes_a_round, packet_bytes, *paths]
