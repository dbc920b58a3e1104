"""Writes blocks of performance data, as stand-ins for Windows' own, and captures of them. Those are
written from docs/capture-format.md, so that the page is tested too."""

import struct

from support.etl import RAW, padded, wide

CAPTURE = b"TACHOCAP\1\0\0\0"


def record_header(tag, argument, size):
    return struct.pack("<4sIQI", tag, size, argument,
                       ~(size ^ argument ^ argument >> 32) & 0xFFFFFFFF)


def record(tag, argument, payload):
    return record_header(tag, argument, len(payload)) + payload


def capture(rounds, names=b""):
    """The rounds are a second apart."""
    records = (record(b"ROUN", 10**18 + second * 10**9, each) for second, each in enumerate(rounds))
    return b"".join([CAPTURE, record(b"TABL", 0, names), *records, record(b"DONE", 0, b"")])


def an_object(index, counters, instances, step=8):
    """Its counters have the indexes 10, 12 and so on, and lie `step` bytes apart. All are 0."""
    definitions = b"".join(struct.pack("<II20xIII", 40, 10 + 2 * number, RAW, 8, 8 + step * number)
                           for number in range(counters))
    values = struct.pack(f"<I{12 + step * (counters - 1)}x", 16 + step * (counters - 1))
    names = (padded(wide(f"p{number}")) for number in range(instances))
    body = definitions + b"".join(
        struct.pack("<I8xiII", 24 + len(name), -1, 24, len(name)) + name + values for name in names)
    return struct.pack("<4I16xI4xI20x", 64 + len(body), 64 + len(definitions), 64, index, counters,
                       instances) + body


def block(*objects):
    body = b"".join(objects)
    return "PERF".encode("utf-16-le") + struct.pack(
        "<6I4x8H36x", 1, 1, 1, 88 + len(body), 88, len(objects), 2026, 1, 1, 5, 10, 0, 0, 0) + body
