"""Declares an option once, with its default, check and help, for Python and for the command."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple, Self

type Check = Callable[[str, Any], Any]
"""Takes an option's name and value. Returns the value to keep, or raises InputError."""


class Declaration(NamedTuple):
    """What the command and the reference need to know of an option."""

    help: str
    default: Any
    check: Check | None
    metavar: str | None
    parse: type  # what the command turns the flag's text into; a bool takes no text
    choices: Collection[str]
    is_repeatable: bool
    has_opposite: bool  # the command also has the flag with `no-` in front

    def description(self) -> str:
        """The help, with the default where that is a value worth showing."""
        if not self.default:
            return self.help
        shown = self.default if isinstance(self.default, str) else f"{self.default:,.10g}"
        return f"{self.help} Default: {shown}."


def declare(
    help: str,
    *,
    default: Any = None,
    check: Check | None = None,
    metavar: str | None = None,
    parse: type = str,
    choices: Collection[str] = (),
    is_repeatable: bool = False,
    has_opposite: bool = False,
) -> Any:
    """A field of an Options class. The help is read alone, so it names no other option."""
    declaration = Declaration(
        help, default, check, metavar, parse, choices, is_repeatable, has_opposite
    )
    return field(default=default, metadata={Declaration: declaration})


@dataclass(frozen=True, kw_only=True)
class Options:
    """A group of options, which are checked as the group is made."""

    @classmethod
    def declarations(cls) -> dict[str, Declaration]:
        return {each.name: each.metadata[Declaration] for each in fields(cls)}

    @classmethod
    def taken_from(cls, keywords: dict[str, Any]) -> Self:
        """Removes this group's options from `keywords`. A value of None stands for the default."""
        own = {name: keywords.pop(name, None) for name in cls.declarations()}
        return cls(**{name: value for name, value in own.items() if value is not None})

    def __post_init__(self) -> None:
        for name, declaration in self.declarations().items():
            if declaration.check and (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, declaration.check(name, value))
        self._check_together()

    def _check_together(self) -> None:
        """Refuses values that are valid alone and contradict each other."""
