"""What to read: the options that say how an input holds its baskets."""

import codecs
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from apriori_kit.errors import InputError
from apriori_kit.options.declaring import Options, declare
from apriori_kit.options.naming import option
from apriori_kit.options.values import choice, items, whole_number

LAYOUTS = ("baskets", "long", "one-hot", "attributes")

_CONDITION = re.compile(
    r"""\s*(?:"(.+?)"|'(.+?)'|([^<>=!]+?))\s*(!=|<=|>=|==?|<|>)"""
    r"""\s*(?:"([^"]*)"|'([^']*)'|([^<>=]*?))\s*"""
)


class Condition(NamedTuple):
    column: str
    operator: str
    value: str

    @classmethod
    def of(cls, text: object) -> Condition:
        found = _CONDITION.fullmatch(text) if isinstance(text, str) else None
        parts = [part for part in found.groups() if part is not None] if found else []
        if not parts or not (parts[2] or parts[1] in ("=", "==", "!=")):
            raise InputError(
                f"{option('where')} takes a column, one of = != < <= > >=, and a value, not "
                f"{text!r}.\nGive each condition apart, and quote a value that holds <, > or =."
            )
        return cls(parts[0], parts[1].replace("==", "="), parts[2].strip())


def _check_columns(_: str, value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, list | tuple) else (value,)


def _check_item(name: str, value: Any) -> Any:
    """One column is kept as its name, and several as a tuple."""
    columns = _check_columns(name, value)
    return columns[0] if len(columns) == 1 else columns or None


def _check_conditions(name: str, value: Any) -> tuple[str, ...]:
    texts = _check_columns(name, value)
    for text in texts:
        Condition.of(text)
    return texts


def _check_truth(name: str, value: Any) -> bool:
    if not isinstance(value, bool):
        raise InputError(f"{option(name)} must be True or False, not {value!r}.")
    return value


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
    item: Any = declare(
        "The column that holds the items, by its name or its number.",
        check=_check_item,
        metavar="COLUMN",
        is_repeatable=True,
    )
    header: bool | None = declare(
        "Whether a text file or a sheet starts with a header. By default its first rows decide.",
        check=_check_truth,
        parse=bool,
        has_opposite=True,
    )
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
    where: tuple[str, ...] = declare(
        "Read only the rows that meet a condition, such as 'Quantity>0'. It compares a column "
        "with a number, a date or text by =, !=, <, <=, > or >=.",
        default=(),
        check=_check_conditions,
        metavar="CONDITION",
        is_repeatable=True,
    )
    exclude: tuple[Any, ...] | None = items(
        "Leave this item out of every basket. Give its code or its label."
    )
    label: Any = declare(
        "Show each item of a long table by its commonest name in this column.", metavar="COLUMN"
    )
    bins: int | None = whole_number(
        "Cut each numeric column of a table of attributes into this many ranges of equal frequency."
    )

    @property
    def item_columns(self) -> tuple[Any, ...]:
        """The columns that hold the items."""
        return () if self.item is None else _check_columns("item", self.item)

    @property
    def conditions(self) -> list[Condition]:
        return [Condition.of(text) for text in self.where]

    @property
    def columns(self) -> list[Any]:
        """Every column that an option names."""
        label = [] if self.label is None else [self.label]
        return [
            *self.basket,
            *self.item_columns,
            *label,
            *(each.column for each in self.conditions),
        ]

    def _check_together(self) -> None:
        if self.label is not None and (len(self.item_columns) != 1 or not self.basket):
            raise InputError(
                f"{option('label')} names the items of a long table. "
                f"Give it with {option('basket')} and one {option('item')}."
            )
        if self.bins and (self.layout not in (None, "attributes") or self.item_columns):
            raise InputError(
                f"{option('bins')} cuts the columns of a table of attributes. "
                f"Give it with {option(layout='attributes')} and no {option('item')}."
            )
        if self.bins:
            object.__setattr__(self, "layout", "attributes")
