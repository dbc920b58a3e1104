"""Counts a program's heap allocations from outside it, through allocation_counter.c."""

import sys
from pathlib import Path

COUNT_BYTES = 8


class AllocationCounter:
    """Add `env` to the program's environment. It cannot be a sanitized build."""

    def __init__(self, build: Path, folder: Path) -> None:
        self._file = folder / "allocations"
        self._file.write_bytes(bytes(COUNT_BYTES))
        self.env = {"LD_PRELOAD": str(build / "bench/liballocation_counter.so"),
                    "ALLOCATION_COUNT_FILE": str(self._file)}

    def read(self) -> int:
        return int.from_bytes(self._file.read_bytes(), sys.byteorder)
