"""Where a run's rows and record go."""

import json
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import PurePath
from typing import Any, NamedTuple

from apriori_kit.errors import InputError
from apriori_kit.output import writers
from apriori_kit.output.writers import Sink
from apriori_kit.storage import files


class Outputs(NamedTuple):
    rows: Sink | None = None  # with none, they are kept in memory
    record: Any = None

    def write_record(self, result: Any) -> None:
        if self.record is not None:
            self.record.write(json.dumps(result.record, indent=2, default=str).encode() + b"\n")


@contextmanager
def opened(
    source: Any, output: files.Location | None, record: files.Location | None, print_to: Any = None
) -> Iterator[Outputs]:
    """Opened before the work, so that a place that cannot be written fails at once."""
    _refuse_overwriting(source, output, record)
    with ExitStack() as stack:
        record_stream = None if record is None else stack.enter_context(files.replacing(record))
        sink = None if print_to is None else Sink.printing(print_to)
        if output is not None:
            sink = stack.enter_context(writers.replacing(output))
        yield Outputs(sink, record_stream)


def _refuse_overwriting(source: Any, *targets: Any) -> None:
    """Nor may a run write into the folder that it reads: the next would mine that file too."""
    places = [_place(source)] if isinstance(source, str | os.PathLike) else []
    for target in (each for each in targets if each is not None):
        if not isinstance(target, str | os.PathLike):
            raise InputError(f"An output is a path or a URI, not {type(target).__name__}.")
        place = _place(target)
        if place in places:
            raise InputError(
                f"{target} is given twice, and would be overwritten. Use another name."
            )
        if any(place.is_relative_to(other) for other in places):
            raise InputError(f"{target} is inside the input's folder. Write it somewhere else.")
        places.append(place)


def _place(location: files.Location) -> PurePath:
    filesystem, path = files.resolve(location)
    is_local = filesystem.type_name == "local"
    return PurePath(os.path.realpath(path) if is_local else f"{filesystem.type_name}:/{path}")
