"""Clients of examples/echo-server, and a view of its counters."""

import os
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

from support.waiting import TIMEOUT_S
from support.watching import Watch

EVERYTHING = r"\Echo Server(*)\*"

LEVELS = ["IO Buffers Total", "IO Buffers In Use", "Sockets Total", "Sockets In Use",
          "Business Logic Queue"]
COUNTERS = {
    "Bytes In", "Bytes In/sec", "Bytes Out", "Bytes Out/sec", "Connections Active",
    *(level + ending for level in LEVELS for ending in ("", " +/sec", " -/sec")),
    "IO Threads Active", "IO Threads Processing", "IO Thread Events/sec",
    "Business Logic Threads Active", "Business Logic Threads Processing",
    "Business Logic Thread Events/sec"}


def port_of(server):
    """Waits until the process listens."""
    return int(server.wait_for_line("^listening on ").split()[-1])


def connect(port):
    return socket.create_connection(("127.0.0.1", port), TIMEOUT_S)


def exchange(client, size):
    message = os.urandom(size)
    client.sendall(message)
    reply = b""
    while len(reply) < size:
        part = client.recv(size)
        assert part, "the server hung up"
        reply += part
    assert reply == message


def send_load(port, clients, messages):
    """The clients send at once, messages of many sizes. Returns how many bytes in all."""
    def converse(number):
        sizes = [1 + (number * 7919 + i * 4801) % 40000 for i in range(messages)]
        with connect(port) as client:
            for size in sizes:
                exchange(client, size)
        return sum(sizes)

    with ThreadPoolExecutor(clients) as pool:
        return sum(pool.map(converse, range(clients)))


class SteadyLoad:
    """Clients that each send a byte, wait for it, and after `pause_s` send the next. `sent` is
    known once the `with` has ended."""

    def __init__(self, port, clients, pause_s=0):
        self._ending = threading.Event()
        self._pool = ThreadPoolExecutor(clients)
        self._clients = [self._pool.submit(self._converse, port, pause_s) for _ in range(clients)]

    def _converse(self, port, pause_s):
        sent = 0
        with connect(port) as client:
            while not self._ending.wait(pause_s):
                exchange(client, 1)
                sent += 1
        return sent

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._ending.set()
        self.sent = sum(client.result() for client in self._clients)
        self._pool.shutdown()


class View(Watch):
    """Watches the servers' counters, and knows only their values."""

    def __init__(self, runner, *args, **options):
        super().__init__(runner, EVERYTHING, *args, **options)

    def rounds(self):
        """Each as {instance: {counter: value}}, but for the last, which may not be whole."""
        rounds = {}
        for sample in self.process.records():
            instance = rounds.setdefault(sample["time"], {}).setdefault(sample["instance"], {})
            assert sample["counter"] not in instance, f"shown twice: {sample}"
            instance[sample["counter"]] = sample["value"]
        return list(rounds.values())[:-1]

    def wait_for_round(self, condition, what):
        """The first round from now on that meets the condition; one that lacks a key does not."""
        def holds(values):
            try:
                return condition(values)
            except KeyError:
                return False

        return self.next(holds, what)

    def wait_for(self, instance, expected):
        """The instance's values, once these counters have these values all at once."""
        def holds(values):
            return all(values[instance][counter] == value for counter, value in expected.items())

        return self.wait_for_round(holds, f"{instance} to show {expected}")[instance]


def check_two_servers(view, blue_port, green_port, kill_green):
    """Both show exactly the bytes that were sent, and so does _Total. Then green is killed under
    blue's load, which goes on undisturbed."""
    def both(size):
        return {"Bytes In": size, "Bytes Out": size}

    view.wait_for("_Total", both(0))
    with ThreadPoolExecutor() as pool:
        blue, green = pool.map(send_load, (blue_port, green_port), (4, 8), (20, 30))
    assert set(view.wait_for("blue", both(blue))) == COUNTERS
    view.wait_for("green", both(green))
    assert set(view.wait_for("_Total", both(blue + green))) == COUNTERS

    view.wait_for("_Total", {"Bytes In/sec": 0, "Bytes Out/sec": 0})
    past = len(view.rounds())
    with SteadyLoad(blue_port, 2, pause_s=0.005) as load:
        view.wait_for_round(lambda values: values["blue"]["Bytes In/sec"] > 0, "blue's load")
        kill_green()
        view.wait_for_round(lambda values: "green" not in values, "green to go")
    view.wait_for("blue", both(blue + load.sent))
    view.wait_for("_Total", both(blue + load.sent))

    for values in view.rounds()[past:]:
        assert set(values["blue"]) == set(values["_Total"]) == COUNTERS, "a gap"
        total, own = values["_Total"]["Bytes In/sec"], values["blue"]["Bytes In/sec"]
        # The two may be timed moments apart. Green's bytes would be thousands of times blue's.
        assert own / 20 <= total <= own * 20
