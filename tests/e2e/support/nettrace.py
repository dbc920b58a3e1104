"""Writes .nettrace files of version 4, as stand-ins for what a runtime would write."""

import struct
from itertools import count, repeat

from support.etl import wide

STRUCTURE, INT32, STRING = 1, 9, 18
EVENTS_A_BLOCK = 1000


def fields(*members):
    return struct.pack("<I", len(members)) + b"".join(members)


def field(name, *members):
    """A structure of the members, or without any, a number."""
    return (struct.pack("<I", STRUCTURE) + fields(*members) if members
            else struct.pack("<I", INT32)) + wide(name)


def string(name):
    return struct.pack("<I", STRING) + wide(name)


def record(kind, number, payload, time_ms=None, thread=1):
    """Without a time, it comes a millisecond after the last, and says that none to come is
    earlier."""
    if time_ms is None:
        kind, time_ms = kind | 1 << 31, number
    body = struct.pack("<IIQQ8xQ32xI", kind, number, thread, thread, time_ms, len(payload))
    body += payload
    return struct.pack("<I", len(body)) + body + bytes(-len(body) % 4)


def add_object(stream, name, version, body):
    stream += b"\5\5\1" + struct.pack("<III", version, version, len(name)) + name + b"\6"
    if name != b"Trace":
        stream += struct.pack("<I", len(body)) + bytes(-len(stream) % 4)
    stream += body + b"\6"


def trace(members, payloads, kinds=1, provider="App", event=1, times_ms=None, threads=None):
    """Events that have these members, which it describes that many times."""
    stream = bytearray(b"Nettrace\x14\0\0\0!FastSerialization.1")
    header = struct.pack("<HH16x", 20, 0)
    add_object(stream, b"Trace", 4,
               struct.pack("<8HQQ4I", 2026, 1, 1, 5, 10, 0, 0, 0, 0, 1000, 8, 1, 1, 0))
    kind = (struct.pack("<I", 1) + wide(provider) + struct.pack("<I", event) + wide("Work")
            + bytes(16))
    for _ in range(kinds):
        add_object(stream, b"MetadataBlock", 2, header + record(0, 0, kind + fields(*members)))
    records = list(map(record, repeat(1), count(1), payloads, times_ms or repeat(None),
                       threads or repeat(1)))
    for at in range(0, len(records), EVENTS_A_BLOCK):
        add_object(stream, b"EventBlock", 2, header + b"".join(records[at:at + EVENTS_A_BLOCK]))
    return bytes(stream + b"\1")


def gauge(readings, name="level"):
    """An instrument of the meter `Shop`, which is 1 for each of these texts of tags."""
    names = "meterName", "instrumentName", "tags", "lastValue"
    return trace(list(map(string, names)),
                 [wide("Shop") + wide(name) + wide(tags) + wide("1") for tags in readings],
                 provider="System.Diagnostics.Metrics", event=5)
