"""Usage: seeds.py FOLDER

Writes FOLDER/TARGET/*, the inputs that fuzzing starts from: the strings in our tests, what their
builders make, the files that they read, and the start of each real sample that is at hand."""

import ast
import hashlib
import re
import sqlite3
import struct
import sys
import zlib
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
SHARED = TESTS.parents[1] / "shared/data"
MARK = b"<|>"
STRING = r'"((?:[^"\\\n]|\\.)*)"'

sys.path.insert(0, str(TESTS / "e2e"))
from support import etl, logs  # noqa: E402


def files(*patterns, under=TESTS, head=None):
    return [file.read_bytes()[:head] for pattern in patterns for file in under.glob(pattern)]


def strings(*patterns, like=b""):
    """The literals in C and Python files. Those of C that stand side by side are joined."""
    found = []
    for file in (file for pattern in patterns for file in TESTS.glob(pattern)):
        if file.suffix == ".py":
            found += [node.value.encode(errors="replace")
                      for node in ast.walk(ast.parse(file.read_bytes()))
                      if isinstance(node, ast.Constant) and isinstance(node.value, str)]
            continue
        for run in re.finditer(rf"(?:{STRING}[\s\\]*)+", file.read_text("latin-1")):
            joined = "".join(part.encode("latin-1").decode("unicode_escape", "ignore")
                             for part in re.findall(STRING, run[0]))
            found.append(joined.encode("latin-1", "ignore"))
    return [text for text in found if re.search(like, text)]


def blg():
    paths = (etl.path("Memory", "Pages/sec", kind=etl.RATE), etl.path("Process", "Threads", "*"),
             etl.path("Thread", "Time", "0", "a", 1, kind=etl.BUSY))
    samples = [etl.sample(f"2026-01-05T10:00:0{n}", etl.single(n, n),
                          etl.instances(("a", n), ("a", 2)), etl.single(n, 2 * n))
               for n in range(3)]
    blocks = [etl.sample(f"2026-01-05T10:00:0{n}", etl.item(5, block)) for n, block in
              enumerate(files("perfblocks/s?_Processor.bin", under=SHARED))]
    names = etl.names("WEB01", {238: "Processor", 6: "% Processor Time"})
    return [etl.log(etl.definitions(*paths), *samples),
            etl.log(etl.definitions(*paths, part_size=99), *samples, zone=etl.PACIFIC,
                    is_circular=True, pointer_size=4),
            etl.log(names, etl.definitions(etl.path("Processor", "*", "*")), *blocks),
            *(small for real in files("blg/*.blg", under=SHARED) for small in shrink(real))]


def shrink(trace):
    """A real trace's records, a few at a time in small buffers, after the first few each time."""
    records, at = [], 0
    while at + 72 <= len(trace) and len(records) < 3000:
        size, used, flags = struct.unpack_from("<I44xIH", trace, at)
        if size < 72 or flags & 0x40:  # compressed
            break
        start = at + 72
        while start + 8 <= at + used:
            is_kernel = trace[start + 2] in (1, 2, 3, 4, 16, 17)
            length, = struct.unpack_from("<H", trace, start + 4 * is_kernel)
            if length < 8:
                break
            records += [trace[start:start + length]] * (length <= 4000)
            start += length + -length % 8
        at += size
    first = etl.buffer(records[:1], 0, kind=4)
    return [first + b"".join(etl.pack(records[1:4] + records[i:i + 20]))
            for i in range(4, len(records), 20)]


def traces():
    return [*files("etl/*.etl", under=SHARED, head=16384),
            *(small for real in files("etl/*.etl", under=SHARED) for small in shrink(real))]


def text():
    csv = logs.perfmon_csv([r"\\A\Memory\Pages/sec", r"\\A\Process(a/b#1)\ID Process"],
                           [[1.5, 4], [None, 4], [2e9, 5]])
    return [csv.encode(), csv.encode("utf-16"), csv.replace(",", "\t").encode(),
            csv.replace(",", ";").replace("1.5", "1,5").replace('"', "").encode(),
            b'{"time":"2026-01-05T10:00:00.000Z","host":"A","object":"Process","instance":"a",'
            b'"counter":"Threads","value":1.5,"labels":{"pid":"4"}}\n' * 2,
            *strings("e2e/test_text_logs.py", "e2e/test_convert.py", "e2e/test_saved*.py",
                     "unit/sources/events/test_json_lines.c", like=rb"[,;\t{]"),
            *files("csv/*", under=SHARED, head=2000)]


def manifests():
    frame = (b'<instrumentationManifest><instrumentation><events><provider name="Shop" '
             b'guid="{11111111-2222-3333-4444-555555555555}"><events><event value="1" template="t"'
             b'/></events><templates><template tid="t">%s</template></templates></provider>'
             b"</events></instrumentation></instrumentationManifest>")
    pieces = strings("unit/sources/events/test_et*.c", "e2e/test_etl.py", like=b"<")
    types = set(re.findall(rb'"win:(\w+)"', b"".join(files("manifests/*", under=SHARED) + pieces)))
    pieces += [b'<data name="n" inType="win:UInt8"/><data name="a" inType="win:%s" count="n"/>'
               % name for name in types]
    # A TRACE_EVENT_INFO: a count, and a structure of that many strings.
    info = (struct.pack("<32xH18xI44x2I4x", 1, 184, 3, 2)
            + b"".join(struct.pack("<IIHH4xHH4x", *row) for row in (
                (0, 194, 4, 0, 1, 0), (5, 184, 2, 1, 0, 0), (0, 186, 1, 0, 1, 0)))
            + etl.wide("Shop") + etl.wide("n"))
    schemas = [b"\0\0\0Sale\0s\0\x98\1a\0%c" % kind for kind in range(1, 0x60)]
    return [each + MARK + bytes(range(2, 60))
            for each in (*pieces, *(frame % piece for piece in pieces), info, *schemas)]


def proc():
    wanted = {"processor": "stat interrupts softirqs online cpulist", "memory": "meminfo vmstat",
              "system": "stat loadavg uptime file-nr", "paging-file": "swaps",
              "pressure": "cpu io memory", "physical-disk": "diskstats",
              "network-interface": "dev", "transport": "snmp snmp6"}
    for tree in TESTS.glob("fixtures/linux-*"):
        for source, names in wanted.items():
            parts = [f"{file.relative_to(tree)}\n".encode() + file.read_bytes()
                     for name in names.split() for file in tree.rglob(name) if file.is_file()]
            yield MARK.join([source.encode(), *parts, *parts[:1]])
    own = [f"proc/7/{name}\n".encode() + Path("/proc/self", name).read_bytes()
           for name in ("statm", "status", "io", "cgroup", "stat", "stat")]
    for cgroup in strings("unit/sources/linux/test_process*.c", like=rb":/"):
        yield MARK.join([b"process", b"proc/uptime\n9.5 9.5\n", b"proc/stat\ncpu0 1 1 1 1\n",
                         *own[:3], b"proc/7/cgroup\n" + cgroup, *own[4:]])
    for table in strings("unit/sources/linux/test_mount_table.c", like=b" - "):
        yield b"mounts" + MARK + table


def unseal(row):
    start = next(at for at, byte in enumerate(row) if byte < 0x80) + 1
    return zlib.decompress(row[start:-8]) if row[0] else row[1:-8]


def recordings():
    database = sqlite3.connect(f"{(TESTS / 'data/recording-v1.tacho').as_uri()}?immutable=1",
                               uri=True)
    objects = [b"o" + struct.pack("<2q", *row[:2]) + unseal(row[2])
               for row in database.execute("SELECT * FROM objects")]
    for chunk in database.execute("SELECT * FROM chunks").fetchall():
        parts = database.execute("SELECT * FROM parts WHERE id >> 16 = ?", chunk[:1])
        rows = MARK.join([b"c" + struct.pack("<4q", *chunk), *objects,
                          *(b"p" + struct.pack("<q", key) + unseal(row) for key, row in parts)])
        yield from (rows, rows + MARK)


def queries():
    pieces = strings("unit/query/*.c", "unit/query/*/*.c", "e2e/test_query.py")
    return [*files("queries/*", under=SHARED),
            *(piece if re.match(rb"tcp|events|counters|customM|let", piece)
              else b"events | project v = " + piece for piece in pieces)]


def seeds():
    who = bytes(24) + b"".join(struct.pack("<I", 2) + etl.wide("a") for _ in range(5))
    segment, = files("data/segment-v1.bin")
    return {
        "blg": blg(),
        "blocks": [*files("data/capture-v1.bin"), etl.wide("1\0" "9\0" "2\0System\0"),
                   *files("perfblocks/*.bin", under=SHARED, head=4096)],
        "config": [*strings("unit/config/*.c", "e2e/test_*.py", like=rb"(?s)^<|^\w+:.*\n"),
                   *(b"send: " + url for url in strings("unit/sinks/**/*.c", like=rb"^\S+://")),
                   *files("perftap/*/App.config", "dcs/*", under=SHARED),
                   b"collect: [a.counters]" + MARK + b"# a\n\\Memory\\*\n"],
        "delivery": [*files("data/spool-v1.bin"),
                     *strings("unit/web/test_request.c", "unit/sinks/appinsights/test_reply.c"),
                     *(b"GET /?%s HTTP/1.1\r\nAccept-Encoding: gzip;q=0.5\r\n\r\n" % query
                       for query in strings("unit/web/*.c", "e2e/test_api.py", like=rb"\w=\S*$"))],
        "etl": traces(),
        "manifest": manifests(),
        "nettrace": [*files("nettrace/*.nettrace", under=SHARED, head=32768),
                     b"DOTNET_IPC_V1\0" + struct.pack("<HBB2x", 20 + len(who), 255, 0) + who],
        "path": [path + MARK + b"w3wp#1" for path in strings("unit/model/*.c", like=rb"\\")],
        "proc": proc(),
        "query": queries(),
        "recording": recordings(),
        "segment": [segment, MARK.join([segment] * 4)],
        "text": text(),
    }


if __name__ == "__main__":
    for target, inputs in seeds().items():
        folder = Path(sys.argv[1], target)
        folder.mkdir(parents=True, exist_ok=True)
        for content in inputs:
            (folder / hashlib.sha1(content).hexdigest()).write_bytes(content)
