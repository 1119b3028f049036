"""What to read: the options that say how an input holds its baskets."""

import codecs
from dataclasses import dataclass
from typing import Any

from apriori_kit.errors import InputError
from apriori_kit.options.declaring import Options, declare
from apriori_kit.options.naming import option
from apriori_kit.options.values import choice

LAYOUTS = ("baskets", "long", "one-hot", "attributes")


def _check_columns(_: str, value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, list | tuple) else (value,)


def _check_separator(name: str, value: Any) -> str:
    if value in ("\\t", "tab"):
        return "\t"
    if not isinstance(value, str) or len(value.encode()) != 1 or value in '"\r\n\0':
        raise InputError(f"{option(name)} must be one ASCII character, not {value!r}.")
    return value


def _check_encoding(_: str, value: Any) -> str:
    try:
        return codecs.lookup(str(value)).name
    except LookupError:
        raise InputError(f"There is no encoding {value!r}.") from None


@dataclass(frozen=True, kw_only=True)
class Reading(Options):
    layout: str | None = choice(
        "How the input holds its baskets. It is needed only where that is not evident.", LAYOUTS
    )
    basket: tuple[Any, ...] = declare(
        "The column that says which basket a row belongs to. Several columns may form the key.",
        default=(),
        check=_check_columns,
        metavar="COLUMN",
        is_repeatable=True,
    )
    item: Any = declare("The column that holds the items.", metavar="COLUMN")
    separator: str | None = declare(
        "The character between the items or the columns of a text file.",
        check=_check_separator,
        metavar="C",
    )
    encoding: str = declare(
        "The encoding of a text file, such as cp1252.",
        default="utf-8",
        check=_check_encoding,
        metavar="NAME",
    )
    sheet: str | None = declare("The sheet to read from a workbook.", metavar="NAME")
