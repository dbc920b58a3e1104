"""An HTTP or HTTPS server that records what it is posted, a proxy, and a certificate authority."""

import selectors
import socket
import ssl
import subprocess
import threading
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from time import monotonic

from support.network import LOOPBACK, MAX_READ_BYTES
from support.waiting import POLL_S, wait_for


class Authority:
    """A new CA in a folder of its own. `file` is its certificate."""

    def __init__(self, folder):
        self.folder = folder
        self.file = self._make("ca", "-subj", f"/CN={folder.name}")[0]

    def _make(self, name, *options):
        files = self.folder / f"{name}.pem", self.folder / f"{name}.key"
        subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2",
                        "-out", files[0], "-keyout", files[1], *options],
                       check=True, capture_output=True)
        return files

    def issue(self, host, shows_root=False):
        """The `tls` of a server by that name."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(*self._make(
            host, "-subj", f"/CN={host}", "-CA", self.file, "-CAkey", self.folder / "ca.key",
            "-addext", f"subjectAltName=DNS:{host}", "-addext", "basicConstraints=CA:FALSE"))
        if shows_root:
            context.load_verify_locations(self.file)  # which completes the chain that it sends
        return context


@dataclass
class Request:
    method: str
    target: str
    headers: Message
    body: bytes
    client_port: int
    time: float = field(default_factory=monotonic)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_POST(self):
        request = Request(self.command, self.path, self.headers, b"", self.client_address[1])
        self.server.heads.append(request)
        size = int(self.headers.get("Content-Length", 0))
        request.body = self.rfile.read(size)
        if len(request.body) == size:
            self.server.answer(self, request)

    do_HEAD = do_CONNECT = do_POST

    def reply(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


class HttpServer(ThreadingHTTPServer):
    """Answers each post with the next of `script`, and when that is empty with `usual`.

    An answer is (status[, body[, headers]]), or a function of the handler and the request that
    returns one or else writes its own. `heads` has every request whose headers came, and
    `requests` the whole posts.
    """

    def __init__(self, *, port=0, tls=None, script=(), usual=(200,)):
        super().__init__((LOOPBACK, port), _Handler)
        self.tls, self.script, self.usual = tls, list(script), usual
        self.port = self.server_address[1]
        self.url = f"https://localhost:{self.port}" if tls else f"http://{LOOPBACK}:{self.port}"
        self.heads, self.requests = [], []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[POLL_S], daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def finish_request(self, request, client_address):
        try:
            with self.tls.wrap_socket(request, server_side=True) if self.tls else request as peer:
                super().finish_request(peer, client_address)
        except OSError:
            pass  # the client has hung up, as many tests want it to

    def answer(self, handler, request):
        if request.method == "HEAD":
            return handler.reply(405)
        answer = self.script.pop(0) if self.script else self.usual
        self.requests.append(request)
        if callable(answer):
            answer = answer(handler, request)
        if answer:
            handler.reply(*answer)
        else:
            handler.close_connection = True

    def wait_for_requests(self, count):
        wait_for(lambda: len(self.requests) >= count, f"{count} requests")
        return self.requests[:count]


def silence(handler, _):
    handler.server.closing.wait()


def garbage(handler, _):
    handler.wfile.write(b"\x00\x1b[2J220 this is no web server\r\n\r\n")


def endless(start, part, pause_s=0):
    def answer(handler, _):
        handler.wfile.write(start)
        while not handler.server.closing.wait(pause_s):
            handler.wfile.write(part)

    return answer


def tunnel_to(server):
    """A proxy's answer to CONNECT. Whatever is asked for, it connects to this server."""
    def answer(handler, _):
        with socket.create_connection((LOOPBACK, server.port)) as far, \
                selectors.DefaultSelector() as selector:
            handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            selector.register(far, selectors.EVENT_READ, handler.connection)
            selector.register(handler.connection, selectors.EVENT_READ, far)
            while not handler.server.closing.is_set():
                for key, _ in selector.select(POLL_S):
                    if not (data := key.fileobj.recv(MAX_READ_BYTES)):
                        return
                    key.data.sendall(data)

    return answer
