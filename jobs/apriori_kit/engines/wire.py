"""Encodes a batch as an Arrow stream. In a file, each such stream follows its length."""

import struct
from collections.abc import Iterable, Iterator
from typing import IO

import pyarrow as pa

from apriori_kit.engines.contract import Batch

_LENGTH = struct.Struct("<Q")


def encode(batch: Batch, compression: str | None = None) -> pa.Buffer:
    sink, options = pa.BufferOutputStream(), pa.ipc.IpcWriteOptions(compression=compression)
    schema = batch.rows.schema.with_metadata({"name": batch.name})
    with pa.ipc.new_stream(sink, schema, options=options) as writer:
        writer.write_batch(batch.rows)
    return sink.getvalue()


def decode(data: bytes | pa.Buffer) -> Batch:
    reader = pa.ipc.open_stream(data)
    rows = reader.read_next_batch().replace_schema_metadata()
    return Batch(reader.schema.metadata[b"name"].decode(), rows)


def write(stream: IO[bytes], batches: Iterable[Batch]) -> None:
    for data in map(encode, batches):
        stream.write(_LENGTH.pack(data.size))
        stream.write(data)


def read(stream: IO[bytes]) -> Iterator[Batch]:
    while header := stream.read(_LENGTH.size):
        yield decode(stream.read(_LENGTH.unpack(header)[0]))
