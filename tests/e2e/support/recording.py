"""Reads a recording by docs/recording-format.md, and takes its formulas from that page."""

import io
import math
import re
import sqlite3
import struct
import zlib
from collections import defaultdict
from contextlib import closing
from datetime import datetime, timedelta

from support import ROOT

MASK = 2**64 - 1
FACTOR = 0x9E3779B97F4A7C15
REAL_BIT = 0x2000
TYPES = {int(code, 16): (formula, when_still)
         for codes, formula, when_still in re.findall(
             r"^\| ([0-9A-F ]+) \| `(.+?)` \| (?:`(.+)` )?\|$",
             (ROOT / "docs/recording-format.md").read_text(encoding="utf-8"), re.MULTILINE)
         for code in codes.split()}


def as_double(bits):
    return struct.unpack("<d", struct.pack("<Q", bits & MASK))[0]


def as_signed(bits):
    return (bits + 2**63 & MASK) - 2**63


def unfold(number):
    return number >> 1 ^ -(number & 1)


class Stream(io.BytesIO):
    def has_more(self):
        return self.tell() < len(self.getbuffer())

    def fixed(self, size):
        return int.from_bytes(self.read(size), "little")

    def number(self):
        byte = self.read(1)[0]
        return byte if byte < 128 else byte - 128 | self.number() << 7

    def bytes(self):
        return self.read(self.number())

    def string(self):
        return b"".join(iter(lambda: self.read(1), b"\0")).decode()

    def real(self):
        number = self.number()
        return as_double(self.fixed(8)) if number == 1 else float(unfold(number // 2))

    def names(self):
        """Gives the first."""
        return [self.string(), self.string(), self.string(), self.number()][0]


def unseal(row_id, blob):
    body = blob[:-8]
    checksum = FACTOR
    words = (int.from_bytes(body[at:at + 8], "little") for at in range(0, len(body) + 1, 8))
    for word in row_id & MASK, len(body), *words:
        checksum = (checksum ^ word) * FACTOR & MASK
        checksum ^= checksum >> 32
    assert checksum == int.from_bytes(blob[-8:], "little")
    stream = Stream(body)
    return Stream(zlib.decompress(stream.read()) if stream.number() else stream.read())


def residuals_of(stream, coding):
    scale = stream.number() if coding < 3 and stream.has_more() else 1
    while stream.has_more():
        if coding == 3:
            skipped, size = divmod(stream.fixed(1), 16)
            residual = stream.fixed(size) << 8 * skipped
        else:
            residual = unfold(stream.number()) * scale
        yield from [residual] if residual else [0] * (1 + stream.number())


def read_column(content, count):
    stream = Stream(content)
    decimals, coding = divmod(stream.fixed(1), 4)
    values, step = [unfold(stream.number()) & MASK], 0
    for residual in residuals_of(stream, coding):
        step = step + residual if coding == 2 else residual
        last = values[-1]
        values.append([residual, last + step, last + step, last ^ residual][coding] & MASK)
    assert len(values) == count
    if not decimals:
        return values
    reals = (float(as_signed(value)) / float(10 ** (decimals - 1)) for value in values)
    return [struct.unpack("<Q", struct.pack("<d", real))[0] for real in reals]


def read_object(stream):
    """The host, the name, and each counter's name, type and frequency."""
    host, name, _, count = stream.string(), stream.names(), stream.number(), stream.number()
    fields = [[stream.names(), *(stream.number() for _ in range(4))] for _ in range(count)]
    return host, name, [(counter, kind, frequency or 10**7)
                        for counter, kind, _, _, frequency in fields]


def value_of(kind, frequency, lanes, before):
    formula, when_still = TYPES[kind]
    if lanes[6]:
        return as_double(~lanes[6])
    terms = {"N": as_signed(lanes[1]) if formula == "N" else lanes[1], "D": lanes[2],
             "B": lanes[3], "F": frequency, "L": lanes[2] - lanes[1], "gap": math.nan}
    if before:
        terms["n"], terms["d"] = (lanes[i] + lanes[i + 3] - before[i] - before[i + 3] & MASK
                                  for i in (1, 2))
    elif re.search(r"\bn\b", formula):
        return math.nan
    if kind & REAL_BIT:
        terms["N"] = as_double(lanes[1])
        terms["n"] = before and terms["N"] - as_double(before[1])
    return eval(when_still if when_still and terms["d"] == 0 else formula,
                {name: float(term or 0) for name, term in terms.items()})


class Chunk:
    def __init__(self, database, first_round):
        self.database, self.first_round = database, first_round
        self.changes = self.part(0)
        self.count = self.changes.number()
        self.times, _, self.priming, self.change_counts = (
            read_column(self.changes.bytes(), self.count) for _ in range(4))
        self.block, self.columns, self.latest = 0, [], {}
        self.content = None
        directory = self.part(1)
        objects = [read_object(self.row("objects", as_signed(directory.fixed(8))))
                   for _ in range(directory.number())]
        self.members = []
        while directory.has_more():
            self.members.append(self.read_member(directory, *objects[directory.number()]))

    def row(self, table, row_id):
        [[blob]] = self.database.execute(f"SELECT bytes FROM {table} WHERE id = ?", [row_id])
        return unseal(row_id, blob)

    def part(self, number):
        return self.row("parts", self.first_round * 65536 + number)

    def read_member(self, directory, host, name, counters):
        """By round, its lines."""
        instance, labels, lines = None, {}, defaultdict(list)
        if directory.number():
            directory.fixed(8)
            instance = directory.bytes().decode()
            texts = directory.bytes().decode().split("\0")[:-1]
            labels = dict(zip(texts[::2], texts[1::2]))
        for position in iter(directory.number, 0):
            counter, kind, frequency = counters[position - 1]
            for number, value in self.read_series(directory, kind, frequency).items():
                lines[number].append((host, name, instance, counter, labels, value))
        return lines

    def read_lane(self, directory, lane, count):
        reference = directory.number()
        if reference == 0:
            self.content = self.content if self.columns else self.part(2 + self.block)
            self.columns.append(self.content.bytes())
        if reference != 1:
            self.latest[lane] = self.columns[reference - 2 if reference else -1]
        return read_column(self.latest[lane], count)

    def read_series(self, directory, kind, frequency):
        """By round, the values that are shown. They must agree with the summary."""
        has, traits = directory.read(2)
        if has & 128:
            self.block, self.columns, self.latest = self.block + 1, [], {}
        count = directory.number() if has & 1 else self.count
        shown, least = (count - directory.number(), directory.real()) if traits & 64 else (0, 0)
        most, total = (directory.real(), directory.real()) if traits & 128 else (least,
                                                                                 least * shown)
        samples = list(zip(*(self.read_lane(directory, lane, count) if has >> lane & 1
                             else [0] * count if lane else range(count) for lane in range(7))))
        values = {lanes[0]: value for lanes, before in zip(samples, [None, *samples])
                  if math.isfinite(value := value_of(kind, frequency, lanes, before))
                  and not self.priming[lanes[0]]}
        found = list(values.values())
        assert (len(found), min(found, default=0), max(found, default=0)) == (shown, least, most)
        assert math.isclose(sum(found), total) or not math.isfinite(total)
        return values

    def lines(self):
        follower = {number: number + 1 for number in range(len(self.members) + 1)}
        for number, time_ns in enumerate(self.times):
            time = datetime(1970, 1, 1) + timedelta(microseconds=time_ns // 1000)
            follower.update((self.changes.number(), self.changes.number())
                            for _ in range(self.change_counts[number]))
            member = 0
            while member := follower[member]:
                for line in self.members[member - 1][number]:
                    yield time.isoformat(timespec="milliseconds") + "Z", *line


def values_in(file):
    """Each as (time, host, object, instance, counter, labels, value)."""
    with closing(sqlite3.connect(f"{file.as_uri()}?immutable=1", uri=True)) as database:
        for [first_round] in database.execute("SELECT id FROM chunks ORDER BY id"):
            yield from Chunk(database, first_round).lines()
