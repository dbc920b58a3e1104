"""Asks the page's API, as a script would."""

import http.client
import json
import re
from urllib.parse import urlencode

from support.network import LOOPBACK
from support.waiting import TIMEOUT_S, wait_for


class Api:
    def __init__(self, port, token=None):
        self.port = port
        self.token = token

    @classmethod
    def of_view(cls, process):
        """Of the address that `tacho view` prints."""
        port, token = re.fullmatch(r"http://127\.0\.0\.1:(\d+)/\?token=([0-9a-f]{32})",
                                   process.wait_for_line("^http").strip()).groups()
        api = cls(int(port), token)
        api.process = process
        return api

    def send(self, target, body=None, headers=None, **parameters):
        """The connection, once the request is on its way. A body makes it a POST."""
        connection = http.client.HTTPConnection(LOOPBACK, self.port, timeout=TIMEOUT_S)
        query = f"?{urlencode(parameters, doseq=True)}" if parameters else ""
        bearer = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        connection.request("GET" if body is None else "POST", target + query, body,
                           bearer | (headers or {}))
        return connection

    def fetch(self, target, *args, **options):
        """The response, with its content as `body`."""
        connection = self.send(target, *args, **options)
        try:
            response = connection.getresponse()
            response.body = response.read()
            return response
        finally:
            connection.close()

    def ask(self, name, *args, status=200, **options):
        response = self.fetch(f"/api/v1/{name}", *args, **options)
        assert response.status == status, response.body
        assert response.headers["Content-Type"] == "application/json"
        return json.loads(response.body)

    def objects(self):
        return {entry["name"]: entry for entry in self.ask("tree")["objects"]}

    def live(self, *paths):
        return Stream(self.send("/api/v1/live", path=paths))


class Stream:
    """Keeps the `names` by id, and the `notices`."""

    def __init__(self, connection):
        self.response = connection.getresponse()
        self.names = {}
        self.notices = []
        assert self.response.status == 200, self.response.read()
        assert self.response.headers["Content-Type"] == "text/event-stream"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.response.close()

    def next_round(self):
        """Its values by path, and its time under the key "t"."""
        for line in self.response:
            field, _, value = line.decode().rstrip("\n").partition(": ")
            if field == "event":
                event = value
            elif field == "data" and event == "series":
                self.names |= {name["id"]: name for name in json.loads(value)}
            elif field == "data" and event == "notice":
                self.notices.append(json.loads(value)["message"])
            elif field == "data":
                data = json.loads(value)
                paths = [self.names[number]["path"] for number in data["v"][::2]]
                return dict(zip(paths, data["v"][1::2]), t=data["t"])
        raise AssertionError("the stream has ended")

    def wait_for(self, condition, what="a round"):
        """The first round that meets the condition."""
        return wait_for(lambda: condition(values := self.next_round()) and values, what)
