"""Directs the stand-ins of programs/, through the files of a folder."""

import shutil
import struct
from signal import SIGINT

from wine import windows_path

INDEXES = {"System": 2, "Memory": 4, "Process": 230, "PhysicalDisk": 234, "LogicalDisk": 236,
           "Processor": 238, "Network Interface": 510, "TCPv4": 638}
PERFLIB_KEY = r"HKLM\SOFTWARE\Microsoft\Windows NT\CurrentVersion\Perflib"

# Made up: only the English table of the recorded machine exists.
GERMAN = {4: "Arbeitsspeicher", 6: "Prozessorzeit (%)", 230: "Prozess", 238: "Prozessor",
          784: "Prozesskennung", 1382: "Verfügbare MB"}

# What the two recorded samples come to, worked out apart from tacho.
EXPECTED = {
    r"\Processor(_Total)\% Processor Time": 82.1481131553226,
    r"\Process(Idle)\% Processor Time": 17.8518868446774,
    r"\Memory\Available MBytes": 107,
    r"\Memory\Pages/sec": 346.885918732562,
    r"\LogicalDisk(C:)\% Free Space": 75.1880114255751,
    r"\LogicalDisk(C:)\% Disk Time": 31.1731441601715,
    r"\LogicalDisk(C:)\Avg. Disk sec/Read": 0.00780314393816928,
    r"\System\System Up Time": 2062.1157831,
    r"\System\Processes": 50,
}


def _instances(block, at, count):
    """(name, offset of its values) for each."""
    if count < 0:
        yield "-", at
    for _ in range(count):
        size, _, _, _, name_at, name_size = struct.unpack_from("<6I", block, at)
        yield block[at + name_at:at + name_at + name_size - 2].decode("utf-16le"), at + size
        at += size + struct.unpack_from("<I", block, at + size)[0]


def raw_values(block):
    """(counter's index, type, time base, instance, first, second) for each value of a block's one
    object, as PDH_RAW_COUNTER has them."""
    start = struct.unpack_from("<I", block, 24)[0]
    ticks, frequency, time_100ns = struct.unpack_from("<3q", block, 56)
    _, values_at, definitions_at = struct.unpack_from("<3I", block, start)
    count, _, instance_count, _, own_ticks, own_frequency = struct.unpack_from(
        "<IIiIqq", block, start + 32)
    clocks = [(ticks, frequency), (time_100ns, 10**7), (own_ticks, own_frequency)]
    definitions = [struct.unpack_from("<10I", block, start + definitions_at + 40 * i)
                   for i in range(count)]
    is_base = [definition[7] & 0x70C00 == 0x30400 for definition in definitions] + [False]

    for instance, at in _instances(block, start + values_at, instance_count):
        numbers = [int.from_bytes(block[at + offset:at + offset + size], "little")
                   for *_, size, offset in definitions]
        for i, (_, index, *_, kind, _, _) in enumerate(definitions):
            clock, time_base = clocks[kind >> 20 & 3] if kind & 0x400 else (0, 0)
            if not is_base[i]:
                second = numbers[i + 1] if is_base[i + 1] else clock
                yield index, kind, time_base, instance, numbers[i], second


class Stage:
    """run and start are Wine's, for tacho_staged.exe, or with `shipped` for tacho.exe itself."""

    def __init__(self, wine, programs, recordings, folder):
        self.wine = wine
        self.programs = programs
        self.recordings = recordings
        self.folder = folder
        folder.mkdir()
        lines = (recordings / "names.tsv").read_text().splitlines()
        self.names = {int(index): name for index, name in (line.split("\t") for line in lines)}

    def _options(self, shipped):
        return {"program": None if shipped else self.programs / "tacho_staged.exe",
                "env": {"TACHO_STAGE": windows_path(self.folder)}}

    def start(self, *args, shipped=False):
        return self.wine.start(*args, **self._options(shipped))

    def run(self, *args, shipped=False, **options):
        return self.wine.run(*args, **self._options(shipped), **options)

    def watch(self, *args, **options):
        """One round, with time enough for a loaded machine: a late answer would be lost."""
        return self.run("watch", "--format", "json", "-i", "1500ms", "-n", 1, *args, **options)

    def watch_rounds(self, count, *args):
        """Until so many rounds have had values, however late they come. Ctrl-C ends it."""
        watch = self.keep_watching(*args)
        watch.wait_until(lambda: len({sample["time"] for sample in watch.records()}) >= count)
        assert watch.stop(SIGINT) == 0, watch
        return watch

    def keep_watching(self, *args):
        return self.start("watch", "--format", "json", "-i", "200ms", *args)

    def put(self, name, content=b""):
        """A reader sees all of the file or none."""
        (self.folder / "draft").write_bytes(content)
        (self.folder / "draft").replace(self.folder / name)

    def remove(self, name):
        (self.folder / name).unlink()

    def calls(self, kind):
        """The details of what the stand-ins have logged under that word."""
        log = self.folder / "calls"
        lines = log.read_text().split("\n")[:-1] if log.exists() else []
        return [line.partition(" ")[2] for line in lines if line.startswith(kind + " ")]

    def set_table(self, file, texts):
        pairs = "".join(f"{index}\0{text}\0" for index, text in texts.items())
        self.put(file, (pairs + "\0").encode("utf-16le"))

    def set_names(self, more=None, without=(), local=None):
        names = {index: name for index, name in self.names.items() if index not in without}
        self.set_table("Counter.en", names | (more or {}))
        if local:
            self.set_table("Counter.local", names | local)

    def block(self, name, sample):
        return (self.recordings / f"s{sample}_{name.replace(' ', '_')}.bin").read_bytes()

    def replay(self, *names):
        """The registry gives these objects' first sample once, and their second from then on."""
        for name in names:
            self.put(f"{INDEXES[name]}.next", self.block(name, 1))
            self.put(f"{INDEXES[name]}.bin", self.block(name, 0))

    def withdraw(self, name):
        self.remove(f"{INDEXES[name]}.bin")

    def offer_in_pdh(self, *names, local=None, status=lambda counter, instance: 0):
        """Likewise for the stand-in for PDH."""
        local_names = self.names | (local or {})
        lines = [
            (name, local_names[INDEXES[name]], self.names[index], local_names[index], kind,
             time_base, sample, instance, status(self.names[index], instance), first, second)
            for name in names for sample in (0, 1)
            for index, kind, time_base, instance, first, second
            in raw_values(self.block(name, sample))]
        text = "".join("\t".join(map(str, line)) + "\n" for line in lines)
        self.put("pdh.tsv", text.encode("utf-16le"))
        shutil.copy(self.programs / "pdh_stand_in.dll", self.folder / "pdh.dll")
