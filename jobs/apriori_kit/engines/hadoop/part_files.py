"""Stores a dataset as a folder with a file for each part and name, so a task opens only one."""

import posixpath
from collections.abc import Iterable, Iterator
from contextlib import ExitStack

import pyarrow as pa
from pyarrow import fs

from apriori_kit.engines import wire
from apriori_kit.engines.contract import Batch
from apriori_kit.storage import files


def write(folder: str, part: int, batches: Iterable[Batch]) -> None:
    streams: dict[str, pa.NativeFile] = {}
    with ExitStack() as stack:
        for batch in batches:
            if batch.name not in streams:
                stream = files.create(posixpath.join(folder, _file_name(batch.name, part)))
                streams[batch.name] = stack.enter_context(stream)
            wire.write(streams[batch.name], [batch])


def read(folder: str, name: str, part: int) -> Iterator[Batch]:
    filesystem, path = files.resolve(posixpath.join(folder, _file_name(name, part)))
    if filesystem.get_file_info(path).type == fs.FileType.File:
        with filesystem.open_input_stream(path, compression=None) as stream:
            yield from wire.read(stream)


def _file_name(name: str, part: int) -> str:
    return f"{name}.{part:05d}.arrows"
