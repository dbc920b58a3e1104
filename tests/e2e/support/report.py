"""Reads the data in a report's page."""

import json
from html.parser import HTMLParser


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.scripts, self.is_in_data, self.data = 0, False, None
        self.feed(file.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.scripts += tag == "script"
        self.is_in_data = ("id", "data") in attrs

    def handle_data(self, data):
        if self.is_in_data:
            assert "<" not in data
            self.data, self.is_in_data = json.loads(data), False


def series_in(file):
    return {series["path"]: series for series in Page(file).data["series"]["series"]}
