"""otel-tui, a terminal program around the OpenTelemetry Collector's own OTLP receiver."""

import fcntl
import os
import re
import struct
import termios
import threading

from support.network import LOOPBACK, free_port, is_listening
from support.process import Process

ROWS, COLUMNS = 50, 250
ESCAPE_SEQUENCE = re.compile(rb"\x1b(\[[0-?]*[ -/]*[@-~]|\(B)")


class OtelTui(Process):
    """Takes OTLP over HTTP at `address`, and draws on a terminal of its own."""

    def __init__(self, program, folder):
        self.port = free_port()
        self.address = f"{LOOPBACK}:{self.port}"
        self._drawn = bytearray()
        self._terminal, screen = os.openpty()
        fcntl.ioctl(screen, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
        super().__init__(["setsid", "--ctty", program, "--host", LOOPBACK, "--http", self.port,
                          "--grpc", free_port(), "--disable-internal-metrics"],
                         env={"TERM": "xterm", "HOME": folder}, stdin=screen, stdout=screen)
        os.close(screen)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __exit__(self, *_):
        self.stop()
        self._reader.join()
        os.close(self._terminal)

    def _read(self):
        try:
            while data := os.read(self._terminal, 65536):
                self._drawn += data
        except OSError:
            pass  # It has ended.

    def wait_until_ready(self):
        self.wait_until(lambda: is_listening(self.port), "otel-tui to listen")
        self.wait_for_text("Traces")

    def press(self, keys):
        os.write(self._terminal, keys.encode())

    def wait_for_text(self, text):
        """Until it has been drawn, at any time."""
        self.wait_until(lambda: text.encode() in ESCAPE_SEQUENCE.sub(b"", bytes(self._drawn)), text)
