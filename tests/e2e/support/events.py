"""Logs of events, and queries of them."""

import csv
import json
from collections import Counter

ACCESS_LOG = [
    {"timestamp": f"2026-01-05T10:00:{second}Z", "path": path, "status": status, "bytes": size,
     "seconds": seconds, "client": {"ip": "10.0.0.1"}}
    for second, path, status, size, seconds in [
        ("00.100", "/", 200, 100, 0.25), ("00.900", "/café", 404, 50, 0.5),
        ("01.200", "/", 200, 200, 1.5), ("04.000", "/", 500, 100, 2.0)]]


def append(path, text):
    with path.open("a") as file:
        file.write(text)


def write_lines(path, events):
    path.write_text("".join(json.dumps(event) + "\n" for event in events))
    return path


def ask(tacho, *arguments, **options):
    """The rows of `tacho query`."""
    return tacho.run("query", *arguments, "--format", "json", **options).records()


def recv_rows(shared_data, trace):
    """The TCP bytes that a trace is known to hold, by second and address."""
    with (shared_data / f"etl/{trace}.recv.tsv").open() as file:
        rows = list(csv.reader(file, delimiter="\t"))[1:]
    return Counter({(row[0][:19], row[2]): int(row[3]) for row in rows if row[1].startswith("tcp")})
