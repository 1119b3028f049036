"""Names an option in a message as the caller wrote it: as a keyword, or as a flag."""

import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from apriori_kit.errors import BudgetError


@dataclass(frozen=True)
class Naming:
    """How one interface names the options. `renamed` has a drop-in's own names for our keywords."""

    as_flags: bool = False
    renamed: Mapping[str, str] = field(default_factory=dict)


KEYWORDS, FLAGS = Naming(), Naming(as_flags=True)

current_naming: ContextVar[Naming] = ContextVar("naming", default=KEYWORDS)


def option(name: str | None = None, /, **values: object) -> str:
    """An option's name, or options with their values, for a message.

    `option("max_length")` is `max_length` in Python, and `--max-length` in the command.
    `option(kind="closed")` is `kind='closed'`, or `--kind closed`.
    """
    naming = current_naming.get()
    if name is not None:
        return flag_of(name) if naming.as_flags else naming.renamed.get(name, name)
    if naming.as_flags:
        return " ".join(_as_flag(name, value) for name, value in values.items())
    return ", ".join(f"{option(name)}={value!r}" for name, value in values.items())


def flag_of(keyword: str) -> str:
    return "--" + keyword.replace("_", "-")


@contextmanager
def as_drop_in(renamed: Mapping[str, str], ways_out: str) -> Iterator[None]:
    """A drop-in lacks most of our options, so its refusals give ways out of its own."""
    try:
        with current_naming.set(Naming(renamed=renamed)):
            yield
    except BudgetError as error:
        raise BudgetError(error.cause, ways_out, error.kind) from None


def _as_flag(keyword: str, value: object) -> str:
    if value is True:
        return flag_of(keyword)
    if value is False:
        return flag_of(f"no_{keyword}")
    if isinstance(value, list | tuple):
        return " ".join(_as_flag(keyword, each) for each in value)
    text = str(value)
    return f"{flag_of(keyword)} {shlex.quote(text) if text.isprintable() else repr(text)}"
