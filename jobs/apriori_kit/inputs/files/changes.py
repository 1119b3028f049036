"""Stops a run whose input changes while it is read.

The driver records each file's version when it lists the input, and compares the versions after
the loading job. Each loading task compares its own files too, because Spark runs a task again
when it loses that task's output, which may be long after the job.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from apriori_kit.errors import InputError
from apriori_kit.inputs.files.splits import Split, reading_errors
from apriori_kit.storage import files

_CHANGED = "{} changed during the run. Run again when nothing writes to it, or mine a copy."
_ON_A_CLUSTER = (
    "On a cluster, the file must be on a file system that all machines share, "
    "or be copied to each with its times, as by rsync -t."
)


def changed(name: str) -> InputError:
    return InputError(_CHANGED.format(name))


def check_files(whole_files: Sequence[Split]) -> None:
    for file in whole_files:
        with reading_errors(file.name):
            is_current = _is_current(file)
        if not is_current:
            raise changed(file.name)


@contextmanager
def guard(splits_by_block: Sequence[Sequence[Split]], part: int) -> Iterator[None]:
    """Fails a loading task if one of its files has changed before the task or during it.

    The error is an OSError, which makes an engine fail the task itself. Any other error would
    become part of the task's output, where nobody looks for it after a recomputation.
    """

    def check() -> None:
        for split in splits_by_block[part]:
            if not _is_current(split):
                raise OSError(f"{_CHANGED.format(split.name)} {_ON_A_CLUSTER}")

    check()
    try:
        yield
    except Exception:
        check()
        raise
    check()


def _is_current(split: Split) -> bool:
    return split.version is None or split.version.is_current(*files.resolve(split.location))
