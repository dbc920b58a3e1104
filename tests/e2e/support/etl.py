"""Writes ETL files and PerfMon binary logs, for what no real sample shows. They follow the layout
of the real ones, and are stand-ins for what Windows would write."""

import struct
import uuid
from datetime import datetime, timedelta

PDH = uuid.UUID("933f3bb3-943e-490d-9ced-3cbb14c14479").bytes_le
BUFFER_SIZE = 4096
RAW, RATE, BUSY = 0x00010100, 0x10410500, 0x20510500

# The bias, and the month, week and hour of the changes to standard time and to daylight time.
UTC = (0, (0, 0, 0), (0, 0, 0))
PACIFIC = (480, (11, 1, 2), (3, 2, 2))


def filetime(text):
    return (datetime.fromisoformat(text) - datetime(1601, 1, 1)) // timedelta(microseconds=1) * 10


def wide(text):
    return (text + "\0").encode("utf-16-le")


def padded(data):
    return data + bytes(-len(data) % 8)


def buffer(records, sequence, processor=0, kind=0):
    body = b"".join(map(padded, records))
    assert len(body) <= BUFFER_SIZE - 72
    header = struct.pack("<II16xQ8xH6xIHH16x", BUFFER_SIZE, 72 + len(body), sequence, processor,
                         72 + len(body), 0x20, kind)
    return (header + body).ljust(BUFFER_SIZE, b"\xff")


def first_buffer(count, zone=UTC, is_circular=False, pointer_size=8, lost=0):
    start = filetime("2026-01-05T10:00")
    bias, *changes = zone
    standard, daylight = (struct.pack("<64x8H", 0, month, 0, week, hour, 0, 0, 0)
                          for month, week, hour in changes)
    payload = (struct.pack("<I28x6I", BUFFER_SIZE, 2 if is_circular else 1, count, 1, pointer_size,
                           lost, 2000) + bytes(2 * pointer_size)
               + struct.pack("<i", bias) + standard + bytes(4) + daylight + struct.pack("<i", -60)
               + struct.pack("<12xQQII", 10**7, start, 2, 0) + wide("session") + wide("file"))
    header = struct.pack("<HBBHH8xQ8x", 2, pointer_size // 4, 0xC0, 32 + len(payload), 0, start)
    return buffer([header + payload], 0, kind=4)


def pack(records):
    """Fills numbered buffers with the records."""
    groups = [[]]
    for record in map(padded, records):
        if sum(map(len, groups[-1])) + len(record) > BUFFER_SIZE - 72:
            groups.append([])
        groups[-1].append(record)
    return [buffer(group, number) for number, group in enumerate(groups, 1)]


def log(*messages, **options):
    buffers = pack(record for records in messages for record in records)
    return first_buffer(len(buffers) + 1, **options) + b"".join(buffers)


def event(provider, number, time, payload, pid=1, version=0):
    return struct.pack("<HBB4xIIQ16sHB37x", 80 + len(payload), 0x13, 0xC0, 1, pid, time,
                       uuid.UUID(provider).bytes_le, number, version) + payload


def message(kind, data, local="2026-01-05T10:00", run=1, part_size=2000):
    parts = [data[at:at + part_size] for at in range(0, len(data), part_size)]
    return [struct.pack("<HBBB11xQ16s8xQ8xII", 72 + len(part), 0x14, 0xC0, kind, filetime(local),
                        PDH, run, number, len(parts)) + part
            for number, part in enumerate(parts, 1)]


def path(name, counter, instance=None, parent=None, number=0, host="WEB01", kind=RAW):
    strings, offsets = b"", []
    for text in ("\\\\" + host, name, instance, parent, counter):
        offsets.append(-1 if text is None else len(strings))
        strings += b"" if text is None else wide(text)
    size = len(padded(bytes(52) + strings))
    flags = 0x10 if counter == "*" else int(instance == "*")
    return padded(struct.pack("<II4xIQ4x4iIi", size, flags, kind, 10**7, *offsets[:4], number,
                              offsets[4]) + strings)


def definitions(*paths, **options):
    return message(32, struct.pack("<IHH", 0x6FF, 8, 2) + b"".join(paths), **options)


def names(host, table, **options):
    return message(36, wide("\\\\" + host) + b"".join(wide(str(index)) + wide(name)
                                                      for index, name in table.items()), **options)


def item(kind, body):
    return struct.pack("<2sBBI", b"BL", 3, kind, 8 + len(body)) + body


def single(value, second=0, status=0, items=1):
    return item(1, struct.pack("<I12xQQI4x", status, value, second, items))


def instances(*pairs):
    entries, strings = b"", b""
    for name, value in pairs:
        entries += struct.pack("<IIQQ", 24 + 24 * len(pairs) + len(strings), 1, value, 0)
        strings += wide(name)
    body = padded(entries + strings)
    return item(2, struct.pack("<II16x", 24 + len(body), len(pairs)) + body)


def sample(local, *items, **options):
    return message(34, item(0, b"".join(items)), local, **options)
