"""Decodes remote write and OTLP strictly, with Google's protobuf and Snappy libraries."""

import struct
import subprocess
from collections import namedtuple
from functools import cache
from pathlib import Path

import snappy
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from google.protobuf.message_factory import GetMessages

STALE = "stale"
STALE_BITS = 0x7FF0000000000002

Written = namedtuple("Written", "name labels value time_ms")
Point = namedtuple("Point", "name labels value time_ns start_ns metric resource")


@cache
def messages():
    """The classes of wire.proto, by name."""
    compiled = subprocess.check_output(["protoc", "-o/dev/stdout", "wire.proto"],
                                       cwd=Path(__file__).parent)
    return GetMessages(FileDescriptorSet.FromString(compiled).file)


def _decode(name, data):
    message = messages()[name].FromString(data)
    message.DiscardUnknownFields()
    assert len(message.SerializeToString()) == len(data), "a field is unknown, or is there twice"
    return message


def _unique(pairs):
    assert len(dict(pairs)) == len(pairs), pairs
    assert all(isinstance(text, str) and text for pair in pairs for text in pair), pairs
    return dict(pairs)


@cache
def written(body):
    """The samples of a remote write's body, in order."""
    samples = []
    for series in _decode("WriteRequest", snappy.uncompress(body)).series:
        labels = _unique([(label.name, label.value) for label in series.labels])
        assert list(labels) == sorted(labels)
        name = labels.pop("__name__")
        for sample in series.samples:
            (value,) = struct.unpack("d", struct.pack("Q", sample.bits))
            samples.append(Written(name, labels, STALE if sample.bits == STALE_BITS else value,
                                   sample.time_ms))
    return samples


def samples_at(receiver, name=None):
    """Those that an HttpServer has been sent, or those of one name."""
    return [sample for request in list(receiver.requests) for sample in written(request.body)
            if name in (None, sample.name)]


def _attributes(message):
    return _unique([(attribute.key, attribute.value.text) for attribute in message.attributes])


@cache
def exported(body):
    """The points of an OTLP body, in order."""
    return [Point(metric.name, _attributes(point), point.value, point.time_ns,
                  point.start_ns if point.HasField("start_ns") else None, metric,
                  _attributes(resource.resource))
            for resource in _decode("ExportRequest", body).resources
            for scope in resource.scopes for metric in scope.metrics
            for point in getattr(metric, metric.WhichOneof("data")).points]
