"""Follows a running `tacho watch`, round by round."""

from itertools import groupby


class Watch:
    """Watches the paths until the test ends. Options are those of Tacho.start."""

    def __init__(self, tacho, *paths, interval="100ms", **options):
        self.process = tacho.start("watch", "--format", "json", "-i", interval, *paths, **options)

    def rounds(self):
        """The whole rounds so far, each a dict from (instance, counter) to its JSON object."""
        samples = self.process.records()
        return [{(sample["instance"], sample["counter"]): sample for sample in group}
                for _, group in groupby(samples, key=lambda sample: sample["time"])][:-1]

    def next(self, condition=bool, what="a round"):
        """The first round that meets the condition, of those that are not yet whole."""
        seen = len(self.rounds())
        return self.process.wait_until(
            lambda: next(filter(condition, self.rounds()[seen:]), None), what)

    def settle(self):
        """Returns a round that was begun after this call."""
        self.next()
        self.next()
        return self.next()

    def values(self, instance, counter):
        return [each[instance, counter]["value"] for each in self.rounds()
                if (instance, counter) in each]
