"""Writes .nettrace files of version 4, as stand-ins for what a runtime would write."""

import struct

from support.etl import wide

STRUCTURE, INT32, STRING = 1, 9, 18
EVENTS_A_BLOCK = 1000


def fields(*members):
    return struct.pack("<I", len(members)) + b"".join(members)


def field(name, *members):
    """A structure of the members, or without any, a number."""
    return (struct.pack("<I", STRUCTURE) + fields(*members) if members
            else struct.pack("<I", INT32)) + wide(name)


def record(kind, number, payload):
    """It says that no later one is earlier. They are a millisecond apart."""
    body = struct.pack("<IIQQ8xQ32xI", kind | 1 << 31, number, 1, 1, number, len(payload)) + payload
    return struct.pack("<I", len(body)) + body + bytes(-len(body) % 4)


def add_object(stream, name, version, body):
    stream += b"\5\5\1" + struct.pack("<III", version, version, len(name)) + name + b"\6"
    if name != b"Trace":
        stream += struct.pack("<I", len(body)) + bytes(-len(stream) % 4)
    stream += body + b"\6"


def trace(members, payloads, kinds=1, provider="App", event=1):
    """Events that have these members, which it describes that many times."""
    stream = bytearray(b"Nettrace\x14\0\0\0!FastSerialization.1")
    header = struct.pack("<HH16x", 20, 0)
    add_object(stream, b"Trace", 4,
               struct.pack("<8HQQ4I", 2026, 1, 1, 5, 10, 0, 0, 0, 0, 1000, 8, 1, 1, 0))
    kind = (struct.pack("<I", 1) + wide(provider) + struct.pack("<I", event) + wide("Work")
            + bytes(16))
    for _ in range(kinds):
        add_object(stream, b"MetadataBlock", 2, header + record(0, 0, kind + fields(*members)))
    records = [record(1, number, payload) for number, payload in enumerate(payloads, 1)]
    for at in range(0, len(records), EVENTS_A_BLOCK):
        add_object(stream, b"EventBlock", 2, header + b"".join(records[at:at + EVENTS_A_BLOCK]))
    return bytes(stream + b"\1")


def gauge(readings):
    """The instrument `level` of the meter `Shop`, which is 1 for each of these texts of tags."""
    names = "meterName", "instrumentName", "tags", "lastValue"
    return trace([struct.pack("<I", STRING) + wide(name) for name in names],
                 [wide("Shop") + wide("level") + wide(tags) + wide("1") for tags in readings],
                 provider="System.Diagnostics.Metrics", event=5)
