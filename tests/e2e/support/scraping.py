"""Scrapes tacho as a client would, and has promtool judge the text."""

import http.client
import re

from support.network import LOOPBACK
from support.process import Process
from support.waiting import TIMEOUT_S


def fetch(port, path="/metrics", method="GET", headers=None, host=LOOPBACK):
    """The response, with its content as `body`."""
    connection = http.client.HTTPConnection(host, port, timeout=TIMEOUT_S)
    try:
        connection.request(method, path, headers=headers or {})
        response = connection.getresponse()
        response.body = response.read()
        return response
    finally:
        connection.close()


def status_of(port, path="/healthz", **options):
    """None if nothing listens."""
    try:
        return fetch(port, path, **options).status
    except ConnectionError:
        return None


def values_in(text):
    """By name and labels, as they are written."""
    pairs = [line.rsplit(" ", 1) for line in text.split("\n")[:-1] if not line.startswith("#")]
    assert len(dict(pairs)) == len(pairs), "a series occurs twice"
    return {series: float(value) for series, value in pairs}


def scrape(port, **options):
    response = fetch(port, **options)
    assert response.status == 200
    return values_in(response.body.decode())


def names_in(series):
    return {re.match(r"\w+", one)[0] for one in series}


def objections_to(text):
    """What `promtool check metrics` has to say, a line each."""
    with Process(["promtool", "check", "metrics"], input=text) as promtool:
        status = promtool.wait()
        assert (status == 0) == (promtool.stderr == ""), promtool
        return promtool.lines("stderr")
