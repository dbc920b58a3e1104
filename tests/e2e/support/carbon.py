"""Graphite's carbon-cache, from Debian, on loopback."""

import struct

import whisper

from support.network import LOOPBACK, free_port, is_listening
from support.process import Process

CONFIG = """\
[cache]
STORAGE_DIR = {folder}
LOCAL_DATA_DIR = {folder}/whisper
CONF_DIR = {folder}
LOG_DIR = {folder}
PID_DIR = {folder}
MAX_CREATES_PER_MINUTE = inf
MAX_UPDATES_PER_SECOND = inf
CARBON_METRIC_INTERVAL = 0
ENABLE_TAGS = False
LINE_RECEIVER_INTERFACE = {host}
LINE_RECEIVER_PORT = {port}
ENABLE_UDP_LISTENER = True
UDP_RECEIVER_INTERFACE = {host}
UDP_RECEIVER_PORT = {port}
PICKLE_RECEIVER_PORT = 0
CACHE_QUERY_INTERFACE = {host}
CACHE_QUERY_PORT = 0
"""
SCHEMAS = "[all]\npattern = .*\nretentions = 1s:1h\n"


class Carbon(Process):
    """Listens on TCP and UDP at `address`, and keeps a point a second for the last hour."""

    def __init__(self, folder, port=None):
        self.port = port or free_port()
        self.address = f"{LOOPBACK}:{self.port}"
        folder = folder / "carbon"
        folder.mkdir()
        self._data = folder / "whisper"
        config = folder / "carbon.conf"
        config.write_text(CONFIG.format(folder=folder, host=LOOPBACK, port=self.port))
        (folder / "storage-schemas.conf").write_text(SCHEMAS)
        super().__init__(["carbon-cache", f"--config={config}", "--nodaemon", "start"])

    def wait_until_ready(self):
        self.wait_until(lambda: is_listening(self.port), "carbon to listen")
        # UDP opens just after TCP, and both before carbon serves its first connection.
        self.wait_for_line("connection with .* established")

    def names(self):
        """The series that it has stored."""
        return {".".join(file.relative_to(self._data).with_suffix("").parts)
                for file in self._data.rglob("*.wsp")}

    def points(self, name):
        """The stored values by their time in Unix seconds."""
        file = self._data / f"{name.replace('.', '/')}.wsp"
        try:
            (start, _, step), values = whisper.fetch(str(file), 0)
        except (FileNotFoundError, whisper.CorruptWhisperFile, struct.error):
            return {}  # Not made yet, or being made.
        return {start + i * step: value for i, value in enumerate(values) if value is not None}

    def wait_for_points(self, name, count=1):
        self.wait_until(lambda: len(self.points(name)) >= count, f"{count} points of {name}")
        return self.points(name)
