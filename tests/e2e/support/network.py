"""Free ports, and plain receivers that keep the lines that they are sent. All on loopback."""

import re
import selectors
import socket
import threading

from support.waiting import POLL_S, TIMEOUT_S, wait_for

LOOPBACK = "127.0.0.1"
MAX_READ_BYTES = 65536


def _family(host):
    return socket.AF_INET6 if ":" in host else socket.AF_INET


def free_port(host=LOOPBACK):
    """A port that is free for both TCP and UDP."""
    def attempt():
        with socket.socket(_family(host)) as tcp:
            with socket.socket(_family(host), socket.SOCK_DGRAM) as udp:
                tcp.bind((host, 0))
                port = tcp.getsockname()[1]
                try:
                    udp.bind((host, port))
                except OSError:
                    return None
                return port

    return wait_for(attempt, "a free port")


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0


def connect(port, sending=b""):
    """With a small window, so that a long answer stalls unless it is read."""
    client = socket.socket()
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    client.settimeout(TIMEOUT_S)
    client.connect((LOOPBACK, port))
    client.sendall(sending)
    return client


class Collector:
    """Reads on a thread of its own until it is closed. `address` is HOST:PORT, as in a URL."""

    def __init__(self, listener, on_ready):
        self.host, self.port = listener.getsockname()[:2]
        self.address = f"[{self.host}]:{self.port}" if ":" in self.host else \
            f"{self.host}:{self.port}"
        self._selector = selectors.DefaultSelector()
        self._selector.register(listener, selectors.EVENT_READ, on_ready)
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _serve(self):
        while True:
            closing = self._closing.is_set()
            ready = self._selector.select(0 if closing else POLL_S)
            for key, _ in ready:
                key.data(key.fileobj)
            if closing and not ready:
                break
        for key in list(self._selector.get_map().values()):
            key.fileobj.close()
        self._selector.close()

    def close(self):
        """Reads what has arrived, then drops every connection and frees the port."""
        self._closing.set()
        self._thread.join(TIMEOUT_S)

    def matching(self, pattern):
        """The lines so far in which the regular expression is found."""
        return list(filter(re.compile(pattern).search, self.lines()))

    def values(self, pattern):
        """The values of those lines, which are StatsD's or Graphite's."""
        return [float(re.split("[: |]", line)[1]) for line in self.matching(pattern)]

    def wait_for_line(self, pattern, count=1, timeout=TIMEOUT_S):
        """Returns the count-th of them."""
        return wait_for(lambda: self.matching(pattern)[count - 1:],
                        lambda: f"{count} of /{pattern}/ after {self.lines()[-10:]}", timeout)[0]


class UdpCollector(Collector):
    """`datagrams` holds each one's bytes."""

    def __init__(self, host=LOOPBACK, port=0):
        self.datagrams = []
        listener = socket.socket(_family(host), socket.SOCK_DGRAM)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4 << 20)
        listener.bind((host, port))
        super().__init__(listener, self._read)

    def _read(self, listener):
        self.datagrams.append(listener.recv(MAX_READ_BYTES))

    def lines(self):
        return [line for datagram in list(self.datagrams)
                for line in datagram.decode().removesuffix("\n").split("\n")]


class TcpCollector(Collector):
    """`streams` holds each connection's bytes."""

    def __init__(self, host=LOOPBACK, port=0):
        self.streams = []
        super().__init__(socket.create_server((host, port), family=_family(host)), self._accept)

    def _accept(self, listener):
        stream = bytearray()
        self.streams.append(stream)
        self._selector.register(listener.accept()[0], selectors.EVENT_READ,
                                lambda connection: self._read(connection, stream))

    def _read(self, connection, stream):
        try:
            data = connection.recv(MAX_READ_BYTES)
        except ConnectionResetError:
            data = b""
        stream += data
        if not data:
            self._selector.unregister(connection)
            connection.close()

    def lines(self):
        """The whole lines so far."""
        return [line.decode() for stream in list(self.streams) for line in stream.split(b"\n")[:-1]]
