"""A strict stand-in for Application Insights' ingestion, written from its published contract."""

import json
import math
from datetime import datetime, timedelta, timezone

from support.http_server import HttpServer
from support.waiting import wait_for

KEY = "5ec2e7ab-91c4-4d3f-b6a8-f0e1d2c3b4a5"
VARIABLE = "APPLICATIONINSIGHTS_CONNECTION_STRING"


def environment(url):
    """Sends tacho there, and nowhere else: no proxy of this machine's is used."""
    return {VARIABLE: f"InstrumentationKey={KEY};IngestionEndpoint={url}/", "no_proxy": "*"}


def _unique(pairs):
    assert len(dict(pairs)) == len(pairs), "a key is repeated"
    return dict(pairs)


def _is_text(value, longest):
    return isinstance(value, str) and 0 < len(value.encode("utf-16-le")) // 2 <= longest


def _check_point(point):
    assert point.keys() == {"ns", "name", "kind", "value", "count", "min", "max", "stdDev"}
    assert _is_text(point["ns"], 256) and _is_text(point["name"], 150)
    assert point["kind"] == "Aggregation"
    assert type(point["count"]) is int and point["count"] > 0
    assert all(math.isfinite(point[key]) for key in ["value", "min", "max", "stdDev"])
    assert point["min"] <= point["max"] and point["stdDev"] >= 0


def read_item(line, key=KEY):
    """Checks an envelope, and returns its point with `time`, `tags` and `properties` added."""
    assert len(line) <= 64000
    envelope = json.loads(line, object_pairs_hook=_unique)
    assert envelope.keys() == {"name", "time", "iKey", "tags", "data"}
    assert envelope["name"] == "Microsoft.ApplicationInsights.Metric"
    assert envelope["iKey"] == key
    time = datetime.strptime(envelope["time"], "%Y-%m-%dT%H:%M:%S.%f%z")
    assert timedelta(0) <= datetime.now(timezone.utc) - time < timedelta(hours=48)
    assert envelope["tags"].keys() == {"ai.cloud.role", "ai.cloud.roleInstance"}
    assert all(_is_text(value, 256) for value in envelope["tags"].values())
    assert envelope["data"].keys() == {"baseType", "baseData"}
    assert envelope["data"]["baseType"] == "MetricData"

    data = envelope["data"]["baseData"]
    assert data.keys() == {"ver", "metrics", "properties"} and data["ver"] == 2
    assert all(_is_text(k, 150) and _is_text(v, 8192) for k, v in data["properties"].items())
    [point] = data["metrics"]
    _check_point(point)
    return point | {"time": time, "tags": envelope["tags"], "properties": data["properties"]}


class AppInsights(HttpServer):
    """`items` has what it accepted. Anything against the contract fails the test in the end."""

    def __init__(self, **options):
        self.items, self.violations = [], []
        super().__init__(**{"usual": self.failing({})} | options)
        self.env = environment(self.url)

    def __exit__(self, *details):
        super().__exit__(*details)
        assert not self.violations

    def failing(self, statuses):
        """An answer that gives the items at these indexes these statuses, and takes the rest."""
        def answer(_, request):
            try:
                items = self._read(request)
            except (AssertionError, KeyError, TypeError, ValueError) as violation:
                self.violations.append((violation, request.body[:1000]))
                return (400,)
            taken = [item for index, item in enumerate(items) if index not in statuses]
            self.items += taken
            errors = [{"index": index, "statusCode": status, "message": f"not number {index}"}
                      for index, status in statuses.items()]
            body = {"itemsReceived": len(items), "itemsAccepted": len(taken), "errors": errors}
            return 200 if not errors else 206 if taken else statuses[0], json.dumps(body).encode()

        return answer

    @staticmethod
    def _read(request):
        assert request.target.split("?")[0].endswith("/v2/track")
        assert request.headers.get_all("Content-Type") == ["application/x-json-stream"]
        lines = request.body.splitlines()
        assert 0 < len(lines) <= 64000
        return [read_item(line) for line in lines]

    def named(self, name):
        return [item for item in self.items if item["name"] == name]

    def wait_for_item(self, name, condition=lambda item: True):
        return wait_for(lambda: list(filter(condition, self.named(name))), f"an item {name}")[0]
