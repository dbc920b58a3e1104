"""Shifts the clocks of one program, through tests/programs/clock_shift.c."""

import struct


class Clocks:
    """Start the program with `env`."""

    def __init__(self, tacho):
        self.file = tacho.folder / "shifts"
        self.file.write_bytes(bytes(24))
        self.env = {"LD_PRELOAD": tacho.program.parent / "tests/programs/libclock_shift.so",
                    "CLOCK_SHIFT_FILE": self.file, "ASAN_OPTIONS": "verify_asan_link_order=0"}

    def shift(self, process, day_s, boot_s=0, monotonic_s=0):
        """While the program is stopped, so that all move at one moment."""
        day, boot, monotonic = struct.unpack("3q", self.file.read_bytes())
        with process.paused(), self.file.open("r+b") as shifts:
            shifts.write(struct.pack("3q", day + day_s, boot + boot_s, monotonic + monotonic_s))

    def let_pass(self, process, seconds):
        self.shift(process, seconds, seconds, seconds)
