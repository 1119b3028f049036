"""Prints docs/reference.md, which is made from the docstrings of the public names."""

import annotationlib
import importlib
import inspect
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from apriori_kit.api.keywords import RuleMiningKeywords

MODULES = ("apriori_kit", "apriori_kit.mlxtend", "apriori_kit.spark", "apriori_kit.research")
INTRODUCTION = """\
# API reference

Every public name, from its docstring. `make reference` writes this page, so edit the docstrings
and not the page. The [glossary](glossary.md) explains the terms.
"""
_AS_TEXT = annotationlib.Format.STRING


def page() -> str:
    sections = [INTRODUCTION]
    for module in map(importlib.import_module, MODULES):
        # A package's docstring may end with a doctest, which the manual's own examples replace.
        about = (inspect.getdoc(module) or "").partition(">>>")[0].strip()
        sections.append(f"## `{module.__name__}`\n\n{about}\n")
        for name in sorted(module.__all__, key=lambda name: name[0].isupper()):
            sections += _describe(name, getattr(module, name), heading="###")
    return "\n".join(sections)


def _describe(name: str, value: Any, *, heading: str) -> Iterator[str]:
    if not (callable(value) or isinstance(value, property | cached_property)):
        yield f"{heading} `{name}`\n\nThe constant `{value!r}`.\n"
        return
    text, _, arguments = (inspect.getdoc(value) or "").partition("\nArgs:\n")
    if not text:
        raise SystemExit(f"{name} is public, and has no docstring.")
    yield f"{heading} `{name}`\n"
    if inspect.isfunction(value):
        yield f"```text\n{name.rpartition('.')[2]}{_signature(value)}\n```\n"
    yield f"{text.strip()}\n"
    if arguments:
        yield _arguments(value, arguments)
    if inspect.isclass(value):
        for member_name, member in _members(value):
            yield from _describe(f"{name}.{member_name}", member, heading="####")


def _signature(function: Any) -> str:
    signature = inspect.signature(function, annotation_format=_AS_TEXT)
    parameters = [
        each for each in signature.parameters.values() if each.name not in ("self", "cls")
    ]
    shown = signature.replace(parameters=parameters)
    return shown.format(max_width=84, quote_annotation_strings=False)


def _arguments(function: Any, section: str) -> str:
    """A table of a docstring's arguments. An argument's later lines are indented further."""
    types = RuleMiningKeywords.__annotations__
    types = {name: annotationlib.type_repr(kind) for name, kind in types.items()}
    types |= annotationlib.get_annotations(function, format=_AS_TEXT)
    rows = ["| Argument | Type | Meaning |", "|---|---|---|"]
    for name, meaning in re.findall(r"^    (\w+): (.*(?:\n     .*)*)", section, re.MULTILINE):
        kind = re.sub(r"\b(typing|collections\.abc)\.| \| None", "", types.get(name, ""))
        cells = f"`{name}`", f"`{kind}`" if kind else "", " ".join(meaning.split())
        rows.append(f"| {' | '.join(cell.replace('|', r'\|') for cell in cells)} |")
    return "\n".join(rows) + "\n"


def _members(kind: type) -> Iterator[tuple[str, Any]]:
    """The class's own documented methods and properties, and those of our base classes."""
    ours = [base for base in kind.__mro__ if base.__module__.startswith("apriori_kit")]
    for name in dict.fromkeys(name for base in ours for name in vars(base)):
        member = inspect.getattr_static(kind, name)
        member = member.__func__ if isinstance(member, classmethod | staticmethod) else member
        is_shown = inspect.isfunction(member) or isinstance(member, property | cached_property)
        if is_shown and not name.startswith("_") and member.__doc__:
            yield name, member


if __name__ == "__main__":
    print(page(), end="")
