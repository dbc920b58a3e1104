"""Any number of moving series, from the libtacho applications of many_series.c."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench.harness.programs import ready

# Selects exactly the series that were asked for: `_Total` would add to them.
PATH = r"\Shop(worker-*)\*"


@contextmanager
def published(build: Path, count: int) -> Iterator[dict[str, str]]:
    """Gives what to add to the environment of an agent that is to see them, and no others.

    More than 32,000 need root. Half are rates, which have a value from an agent's first round on.
    """
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        os.chmod(folder, 0o1777)
        env = {"TACHO_APP_DIR": folder}
        with ready([build / "bench/many_series", count], env):
            yield env
