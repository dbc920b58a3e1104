"""Text logs to feed to tacho, and what it makes of them."""

import csv
from datetime import datetime, timedelta, timezone

HEADER = "(PDH-CSV 4.0) (Coordinated Universal Time)(0)"
START = datetime(2026, 1, 5, 10, tzinfo=timezone.utc)


def perfmon_time(time):
    return time.strftime("%m/%d/%Y %H:%M:%S.%f")[:-3]


def perfmon_csv(paths, rows, start=START, step_s=1, first=HEADER):
    """As PerfMon writes it. None is a blank."""
    lines = [[first, *paths]] + [
        [perfmon_time(start + timedelta(seconds=step_s * number)),
         *(" " if value is None else value for value in row)] for number, row in enumerate(rows)]
    return "".join(",".join(f'"{cell}"' for cell in line) + "\r\n" for line in lines)


def rows_of(file, **options):
    with file.open(newline="", encoding="utf-8") as stream:
        return list(csv.reader(stream, **options))


def read(tacho, file, *args, **options):
    """The process, with the file's `entries` of (time, host, object, instance, counter, value),
    and those as `points` of time of day and value."""
    process = tacho.run("watch", "--from", file, "--format", "json", *args, **options)
    process.entries = [tuple(record.values())[:6] for record in process.records()]
    process.points = [(entry[0][11:19], entry[5]) for entry in process.entries]
    return process
