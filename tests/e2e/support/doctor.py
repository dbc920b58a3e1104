"""Reads what `tacho doctor` prints."""


def finding(doctor, start):
    """The one line that starts so and the line below it, each with single spaces."""
    lines = [" ".join(line.split()) for line in doctor.lines()] + [""]
    found = [i for i, line in enumerate(lines) if line.startswith(start)]
    assert len(found) == 1, f"expected one line with {start!r}: {doctor}"
    return lines[found[0]], lines[found[0] + 1]
