"""An outage with a kill in the middle, for the tests of any output that has a spool.

Each run of the agent has a host name of its own and sends `\\Tacho\\Rounds`, which counts up.
So a receiver has missed nothing if it has an unbroken run of numbers for each host.
"""

import signal

ROUNDS = r"^\w+\.tacho\.rounds:\d+\|"


def spool_files(folder):
    return sorted(folder.glob("*.spool"))


def spool_bytes(folder):
    try:
        return sum(file.stat().st_size for file in spool_files(folder))
    except FileNotFoundError:  # One has just been delivered, or has given way.
        return spool_bytes(folder)


def in_order_of_arrival(numbers):
    """Without those that were sent again."""
    return list(dict.fromkeys(numbers))


class SpoolingAgent:
    """`tacho run --spool`, with a StatsD output beside the others that tells of each round."""

    def __init__(self, tacho, witness, host, *args, interval="100ms", **options):
        self.folder = tacho.folder / "spool"
        self.witness = witness
        self.process = tacho.start(
            "run", "--host", host, "-i", interval, "-c", r"\Tacho\Rounds", "--spool", "spool",
            *args, "--to", f"statsd://{witness.address}", **options)

    def rounds(self):
        """The value of `\\Tacho\\Rounds` in each round that it has finished."""
        return list(map(int, self.witness.values(ROUNDS)))

    def wait_for_rounds(self, more):
        count = len(self.rounds()) + more
        self.process.wait_until(lambda: len(self.rounds()) >= count, f"{count} rounds")

    def kill_once_spooling(self):
        """Gives the rounds that must survive: all but those that the kill may have caught on their
        way to the disk."""
        self.wait_for_rounds(2)
        finished = self.rounds()
        for _ in range(2):  # The first write may have begun before those rounds.
            size = spool_bytes(self.folder)
            self.process.wait_until(lambda: spool_bytes(self.folder) > size, "the spool to grow")
        self.process.stop(signal.SIGKILL)
        return finished

    def stop(self):
        """Gives all its rounds, since a stop loses none."""
        assert self.process.stop() == 0
        self.witness.close()
        return self.rounds()
