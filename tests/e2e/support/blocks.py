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


def an_object(index, counters, instances, step=8, width=0):
    """Its counters have the indexes 10, 12 and so on, and lie `step` bytes apart. All are 0.
    Its instances' names are at least that wide."""
    definitions = b"".join(struct.pack("<II20xIII", 40, 10 + 2 * number, RAW, 8, 8 + step * number)
                           for number in range(counters))
    values = struct.pack(f"<I{12 + step * (counters - 1)}x", 16 + step * (counters - 1))
    names = (padded(wide(f"p{number}".ljust(width, "x"))) for number in range(instances))
    body = definitions + b"".join(
        struct.pack("<I8xiII", 24 + len(name), -1, 24, len(name)) + name + values for name in names)
    return struct.pack("<4I16xI4xI20x", 64 + len(body), 64 + len(definitions), 64, index, counters,
                       instances) + body


def block(*objects, host=None):
    name = padded(wide(host)) if host else b""
    body = name + b"".join(objects)
    return "PERF".encode("utf-16-le") + struct.pack(
        "<6I4x8H28xII", 1, 1, 1, 88 + len(body), 88 + len(name), len(objects),
        2026, 1, 1, 5, 10, 0, 0, 0, len(name), 88 if name else 0) + body


def with_long_names(name, series, counters=100, hosts=1):
    """A small capture of one object with over so many series, and a round for each host. The
    name of every counter ends in this."""
    names = "".join(f"{10 + 2 * number}\0{number}{name}\0" for number in range(counters))
    content = an_object(2, counters, series // counters + 1)
    return capture((block(content, host=f"h{number}") for number in range(hosts)), wide(names))
