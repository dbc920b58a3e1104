"""Receivers on loopback. Those that are threads last as long as this process."""

import json
import socket
import ssl
import subprocess
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from bench.harness.programs import comes_true
from bench.harness.senders import LOOPBACK


def free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as probe:
        return int(probe.getsockname()[1])


class VictoriaMetrics:
    def __init__(self, folder: Path) -> None:
        self.address = f"{LOOPBACK}:{free_port()}"
        self._command = ["victoria-metrics", f"-storageDataPath={folder / 'victoria'}",
                         f"-httpListenAddr={self.address}", "-loggerLevel=FATAL"]

    def start(self) -> None:
        self._process = subprocess.Popen(self._command)
        if not comes_true(self._is_up, 20):
            self.stop()
            raise SystemExit("victoria-metrics did not start")

    def stop(self) -> None:
        """Gracefully."""
        self._process.terminate()
        self._process.wait()

    def _get(self, path: str) -> bytes:
        with build_opener(ProxyHandler({})).open(f"http://{self.address}{path}", None, 30) as reply:
            return bytes(reply.read())

    def _is_up(self) -> bool:
        try:
            return bool(self._get("/health"))
        except OSError:
            return False

    def export(self, selector: str) -> Iterator[dict[str, Any]]:
        """Each series, as `metric`, `timestamps` and `values`."""
        self._get("/internal/force_flush")
        return map(json.loads,
                   self._get(f"/api/v1/export?{urlencode({'match[]': selector})}").splitlines())


class HttpsReceiver:
    """A stand-in that takes every post while `is_up`, and otherwise answers 503."""

    def __init__(self, folder: Path) -> None:
        self.is_up = True
        self.posts = 0
        self.ca_file = folder / "ca.pem"
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(*self._certify(folder))
        server = ThreadingHTTPServer((LOOPBACK, 0), self._handler())
        server.socket = context.wrap_socket(server.socket, server_side=True)
        self.address = f"{LOOPBACK}:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()

    def _certify(self, folder: Path) -> tuple[Path, Path]:
        make = "openssl req -x509 -newkey rsa:2048 -nodes -days 1"
        for words in (f"{make} -subj /CN=bench-ca -keyout ca.key -out ca.pem",
                      f"{make} -subj /CN=bench -keyout server.key -out server.pem -CA ca.pem "
                      f"-CAkey ca.key -addext subjectAltName=IP:{LOOPBACK}"):
            subprocess.run(words.split(), cwd=folder, check=True, capture_output=True)
        return folder / "server.pem", folder / "server.key"

    def _handler(self) -> type[BaseHTTPRequestHandler]:
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def do_POST(self) -> None:
                self.rfile.read(int(self.headers["Content-Length"]))
                receiver.posts += receiver.is_up
                self.send_response_only(200 if receiver.is_up else 503)
                self.send_header("Content-Length", "0")
                if not receiver.is_up:
                    self.send_header("Connection", "close")  # Each try costs a handshake.
                self.end_headers()

        return Handler


class Gauges:
    """Keeps the latest value of each StatsD gauge."""

    def __init__(self) -> None:
        self._values: dict[str, float] = {}
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.bind((LOOPBACK, 0))
        self.address = f"{LOOPBACK}:{self._socket.getsockname()[1]}"
        threading.Thread(target=self._keep, daemon=True).start()

    def _keep(self) -> None:
        while True:
            for line in self._socket.recv(65536).decode().splitlines():
                name, _, value = line.removesuffix("|g").partition(":")
                self._values[name] = float(value)

    def read(self, ending: str) -> int:
        (value,) = (value for name, value in self._values.copy().items() if name.endswith(ending))
        return round(value)
