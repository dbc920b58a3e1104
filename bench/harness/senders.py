"""Programs that send lines over UDP, each to a receiver of its own, measured side by side."""

import socket
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from bench.harness import usage
from bench.harness.programs import started

LOOPBACK = "127.0.0.1"


@dataclass(frozen=True)
class Tally:
    cpu_ns: float
    lines: float
    packets: float
    bytes: float


class Receiver:
    """Counts what arrives, for as long as this process lives. If it keeps, that is in `kept`."""

    def __init__(self, buffer_bytes: int = 4 << 20, keeps: bool = False) -> None:
        self.kept: list[bytes] = []
        self._keeps = keeps
        self.lines = self.packets = self.bytes = 0
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, buffer_bytes)
        self._socket.bind((LOOPBACK, 0))
        self.port: int = self._socket.getsockname()[1]
        threading.Thread(target=self._count, daemon=True).start()

    def _count(self) -> None:
        while True:
            packet = self._socket.recv(65536)
            self.lines += len(packet.splitlines())
            self.packets += 1
            self.bytes += len(packet)
            if self._keeps:
                self.kept.append(packet)


@dataclass(frozen=True)
class Sender:
    name: str
    process: subprocess.Popen[bytes]
    receiver: Receiver

    def tally(self) -> Tally:
        if self.process.poll() is not None:
            raise SystemExit(f"{self.name} ended with status {self.process.returncode}")
        received = self.receiver
        return Tally(usage.cpu_ns(self.process.pid), received.lines, received.packets,
                     received.bytes)


@contextmanager
def running(name: str, command_for_port: Callable[[int], Sequence[object]],
            env: Mapping[str, str] | None = None,
            receiver: Receiver | None = None) -> Iterator[Sender]:
    receiver = receiver or Receiver()
    with started(command_for_port(receiver.port), env) as process:
        yield Sender(name, process, receiver)


def per_second(senders: Sequence[Sender], seconds: int) -> list[Tally]:
    """What each spends and sends in a second, over the same stretch of time."""
    start = time.monotonic()
    before = [sender.tally() for sender in senders]
    time.sleep(max(0, start + seconds - time.monotonic()))
    after = [sender.tally() for sender in senders]
    for sender, old, new in zip(senders, before, after):
        if new.packets == old.packets:
            raise SystemExit(f"{sender.name} sent nothing in {seconds} s")
    return [Tally((new.cpu_ns - old.cpu_ns) / seconds, (new.lines - old.lines) / seconds,
                  (new.packets - old.packets) / seconds, (new.bytes - old.bytes) / seconds)
            for old, new in zip(before, after)]
