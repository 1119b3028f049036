"""The failures that a user can act on. Each message names the thing, the cause and the way out."""


class AprioriError(Exception):
    exit_code = 1


class InputError(AprioriError, ValueError):
    """A wrong call or bad input."""

    exit_code = 2


class MissingSubsetError(InputError):
    """Itemsets from which no rules can be made."""


class RunError(AprioriError, RuntimeError):
    """A run that was called rightly and failed."""


class BudgetError(RunError):
    """A run that would pass its limit on memory or on results.

    An interface that lacks the command's flags keeps the `cause`, and gives ways out of its own.
    """

    def __init__(self, cause: str, ways_out: str) -> None:
        super().__init__(cause, ways_out)
        self.cause, self.ways_out = cause, ways_out

    def __str__(self) -> str:
        return f"{self.cause}.\n{self.ways_out}."


class AnswerTooLargeError(BudgetError):
    def __init__(self, excess: str, ways_out: str) -> None:
        """`excess` is the answer's size, and the budget that it passes."""
        super().__init__(excess, ways_out)
        self.excess, self.cause = excess, f"The answer has {excess}"
