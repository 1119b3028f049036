"""Opens the places where a run's rows and its record go."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import PurePath
from typing import Any, NamedTuple

from apriori_kit.answers.results import Result
from apriori_kit.errors import AprioriError, InputError
from apriori_kit.mining.record import of_failure
from apriori_kit.output import writers
from apriori_kit.output.writers import Sink
from apriori_kit.storage import files


class Outputs(NamedTuple):
    """With no sink for the rows, they are kept in memory. `record` is a binary stream, or None."""

    rows: Sink | None = None
    record: Any = None

    def write_record(self, result: Result) -> None:
        if self.record is not None:
            self.record.write(_as_json(result.record))


@contextmanager
def opened(
    source: Any,
    output: files.Location | None,
    record: files.Location | None,
    *,
    settings: dict[str, Any],
    print_to: Any = None,
) -> Iterator[Outputs]:
    """Opens them before the work, so that a place that cannot be written fails at once.

    If the run fails, the output is left as it was, and the record gets the error and `settings`.
    """
    _refuse_overwriting(source, output, record)
    start = time.perf_counter()
    try:
        with ExitStack() as stack:
            record_stream = None if record is None else stack.enter_context(files.replacing(record))
            sink = None if print_to is None else writers.printing(print_to)
            if output is not None:
                sink = stack.enter_context(writers.replacing(output))
            yield Outputs(sink, record_stream)
    except Exception as error:
        # A reader that closes the pipe, as `head` does, has stopped the run and not failed it.
        if record is not None and not isinstance(error, BrokenPipeError):
            # Failing to write the record must not hide the error that it is about.
            with suppress(AprioriError, OSError), files.replacing(record) as stream:
                stream.write(_as_json(of_failure(error, time.perf_counter() - start) | settings))
        raise


def _as_json(record: dict[str, Any]) -> bytes:
    return json.dumps(record, indent=2, default=str).encode() + b"\n"


def _refuse_overwriting(source: Any, *targets: Any) -> None:
    """An output may not be the input, or lie in its folder, where the next run would mine it."""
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
