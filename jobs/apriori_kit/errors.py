"""The failures that a user can act on. Each message names the thing, the cause and the way out."""

from enum import StrEnum


class ErrorKind(StrEnum):
    """Why a run failed. Programs decide by the kind, so that a message's wording can change."""

    BAD_INPUT = "bad-input"
    OUT_OF_MEMORY = "out-of-memory"
    TOO_MANY_RESULTS = "too-many-results"
    FAILED = "failed"


class AprioriError(Exception):
    """The base of this package's errors. Each has a `kind`, which the run record holds too."""

    kind = ErrorKind.FAILED
    exit_code = 1


class InputError(AprioriError, ValueError):
    """The call was wrong, or the input is bad. The kind is `bad-input`."""

    kind = ErrorKind.BAD_INPUT
    exit_code = 2


class MissingSubsetError(InputError):
    """Rules cannot be made, because the itemsets lack the count of a subset."""


class MalformedRowError(InputError):
    """A row of delimited text has a stray quote, or the wrong number of cells."""


class QuantityError(InputError):
    """A one-hot table has a number other than 0 and 1."""


class LargeIntegerError(InputError):
    """A JSON file has an integer that does not fit in 64 bits."""


class RunError(AprioriError, RuntimeError):
    """The call was right, and the run failed. The kind is `failed`."""


class BudgetError(RunError):
    """The run would pass a budget. The kind is `out-of-memory` or `too-many-results`."""

    def __init__(self, cause: str, ways_out: str, kind: str = ErrorKind.OUT_OF_MEMORY) -> None:
        super().__init__(cause, ways_out, kind)
        self.cause, self.ways_out, self.kind = cause, ways_out, ErrorKind(kind)

    def __str__(self) -> str:
        return f"{self.cause}.\n{self.ways_out}."

    def add_way_out(self, sentence: str) -> None:
        self.ways_out += f". {sentence}"
        self.args = (self.args[0], self.ways_out, *self.args[2:])


class AnswerTooLargeError(BudgetError):
    """The answer itself would pass a budget. `excess` gives its size and that budget."""

    def __init__(self, excess: str, ways_out: str, kind: str) -> None:
        super().__init__(excess, ways_out, kind)
        self.excess, self.cause = excess, f"The answer has {excess}"


def kind_of(error: BaseException) -> ErrorKind:
    if isinstance(error, AprioriError):
        return error.kind
    return ErrorKind.OUT_OF_MEMORY if isinstance(error, MemoryError) else ErrorKind.FAILED
