"""Splits text that lists items, such as `tea, milk` or `['tea', 'milk']`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from apriori_kit import arrays
from apriori_kit.errors import InputError
from apriori_kit.inputs import cells

CSV_QUOTES = r'"(?:[^"]|"")*"'
CODE_QUOTES = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""  # Python, JSON and ARFF quote like this.

_END = "\x1f"  # This marks the end of each cell while a text is split.
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|.)", re.DOTALL)
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}
_CALL = r"(?s)^(?:frozenset|set|array|list)\((.*?)(?:,\s+dtype=.*)?\)$"
_BRACKETS = r"(?s)^c?[\[{(](.*)[\]})]$"
_TYPED_ITEM = rf"np\.\w+\(({CODE_QUOTES}|[^)]*)\)|\bu({CODE_QUOTES})(,|$)"


@dataclass(frozen=True)
class Notation:
    """How a text lists its cells."""

    separator: str = ","  # A space stands for any white space.
    quotes: str = ""  # This pattern matches a quoted cell.
    rewrites: tuple[tuple[str, str], ...] = ()  # These substitutions come before the split.
    gaps: tuple[str, ...] = ()  # These words stand for no value, unless they are quoted.

    def split(self, name: str, texts: pa.Array) -> pa.Array:
        """The list of each text's cells. `name` is the input's, for messages."""
        for pattern, replacement in self.rewrites:
            texts = pc.replace_substring_regex(texts, pattern, replacement)
        marks = "\"'" if self.quotes == CODE_QUOTES else '"' * bool(self.quotes)
        has_quotes = any(pc.match_substring(texts, mark).true_count for mark in marks)
        if has_quotes:
            lists = self._split_around_quotes(texts)
        elif self.separator == " ":
            lists = pc.ascii_split_whitespace(pc.ascii_trim(texts, cells.BLANKS))
        else:
            lists = pc.split_pattern(texts, self.separator)
        if not (has_quotes or self.gaps):
            return lists
        encoded = pc.dictionary_encode(lists.values)
        values = self._values(name, encoded.dictionary).take(encoded.indices)
        offsets = arrays.to_arrow(arrays.to_numpy(lists.offsets))
        return pa.ListArray.from_arrays(offsets, values, mask=pc.is_null(lists))

    def _split_around_quotes(self, texts: pa.Array) -> pa.Array:
        mark = rf"\x{ord(self.separator):02x}"
        cell = rf" *({self.quotes}) *{mark}|([^{mark}]*){mark}"
        if self.separator == " ":
            cell = rf"\s*({self.quotes}),?\s+|\s*(\S+)\s+"
        ended = pc.binary_join_element_wise(texts, *arrays.texts(["", self.separator]))
        marked = pc.replace_substring_regex(ended, cell, rf"\1\2{_END}")
        return pc.split_pattern(pc.binary_replace_slice(marked, -1, 2**31, ""), _END)

    def _values(self, name: str, distinct: pa.Array) -> pa.Array:
        texts = pc.ascii_trim(distinct, cells.BLANKS)
        cells.check_utf8(name, texts)
        if self.quotes == CODE_QUOTES and pc.equal(texts, arrays.text("...")).true_count:
            raise InputError(f"{name} has a list that was cut short with '...'. Save it whole.")
        texts = cells.without(texts, pc.is_in(texts, arrays.texts(self.gaps)))
        if not self.quotes:
            return texts
        is_quoted = pc.match_substring_regex(texts, f"(?s)^(?:{self.quotes})$")
        inner = pc.utf8_slice_codeunits(texts, 1, -1)
        if self.quotes == CSV_QUOTES:
            for cell in texts.filter(pc.and_not(pc.starts_with(texts, '"'), is_quoted))[:1]:
                raise InputError(
                    f"{name} has a quote that does not close at its cell's end, at "
                    f"{cells.shown(cell)!r}. Write a quote inside quotes twice."
                )
            inner = pc.replace_substring(inner, '""', '"')
        elif (has_escape := pc.match_substring(inner, "\\")).true_count:
            plain = arrays.texts([*map(_unescaped, inner.filter(has_escape).to_pylist())])
            inner = pc.replace_with_mask(inner, has_escape, plain)
        return pc.if_else(is_quoted, inner, texts)


def in_brackets(texts: Sequence[str], before: tuple[tuple[str, str], ...] = ()) -> Notation:
    """The notation of such lists as Python, NumPy, JSON, R and PostgreSQL print."""
    unquoted = [re.sub(CODE_QUOTES, "", re.sub(_CALL, r"\1", text)) for text in texts]
    marks = [mark for mark in ",;|" if any(mark in text for text in unquoted)]
    is_numpy = any(text.startswith("[") and " " in text for text in unquoted)
    rewrites = [*before, (_BRACKETS, r"\1")]
    if any("(" in text for text in texts):
        rewrites[-1:] = [(_CALL, r"\1"), (_BRACKETS, r"\1")]
    if any("np." in text or re.search(r"[\[({]u['\"]", text) for text in texts):
        rewrites.append((_TYPED_ITEM, r"\1\2\3"))
    separator = marks[0] if marks else " " if is_numpy else ","
    return Notation(separator, CODE_QUOTES, tuple(rewrites), ("None", "nan", "null", "NULL"))


def _unescaped(text: str) -> str:
    def character(escape: re.Match[str]) -> str:
        code = escape[1]
        return chr(int(code[1:], 16)) if len(code) > 1 else _CONTROLS.get(code, code)

    # JSON writes a character beyond U+FFFF as two escapes, which UTF-16 joins again.
    halves = _ESCAPE.sub(character, text).encode("utf-16", "surrogatepass")
    return halves.decode("utf-16", "replace")
