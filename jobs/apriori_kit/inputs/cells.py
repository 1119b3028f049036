"""Converts Arrow columns of any type to the few forms that loading works with."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from apriori_kit import arrays
from apriori_kit.arrays import Array
from apriori_kit.errors import InputError
from apriori_kit.kernels.loading.dictionary import SLACK
from apriori_kit.options.naming import option

BLANKS = "".join(map(chr, range(33)))  # The kernels trim these characters from an item.
MISSING = ("NA", "N/A", "#N/A", "NaN", "nan", "NULL", "null", "None", "<NA>", "?")
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d\d?)?$"
# A comma before three digits may separate thousands, so `1,234` is not read as a number.
_DECIMAL_COMMA = r"^(-?\d+),(\d\d?|\d{4,})$"
_TEXTS = (pa.string(), pa.large_string(), pa.string_view())
_BINARIES = (pa.binary(), pa.large_binary(), pa.binary_view())


def is_text(kind: pa.DataType) -> bool:
    return kind in _TEXTS


def is_list(kind: pa.DataType) -> bool:
    return hasattr(kind, "value_field") and not pa.types.is_map(kind)


def value_type(kind: pa.DataType) -> pa.DataType:
    return kind.value_type if pa.types.is_dictionary(kind) else kind


def joined_by_type(columns: Sequence[pa.Array]) -> Iterator[tuple[list[int], pa.Array]]:
    """Yields the positions of the columns of each type, and those columns' values end to end.

    One Arrow call for each type is far quicker than one for each column of a wide table.
    """
    by_type = defaultdict(list)
    for at, column in enumerate(columns):
        by_type[column.type].append(at)
    for positions in by_type.values():
        yield positions, pa.concat_arrays([columns[at] for at in positions])


def without(values: pa.Array, unwanted: pa.Array) -> pa.Array:
    """The values, with a null in place of each unwanted one."""
    # Passing None for the null would make Arrow import pandas.
    return pc.if_else(unwanted, pa.nulls(1, values.type)[0], values)


def not_utf8(name: str) -> InputError:
    return InputError(
        f"{name} is not UTF-8 text. Name its encoding, such as {option(encoding='cp1252')}."
    )


def check_utf8(name: str, values: pa.Array) -> None:
    try:
        values.validate(full=True)
    except pa.ArrowInvalid:
        raise not_utf8(name) from None


def plain(values: pa.Array) -> pa.Array:
    """The same values, in a form where equal values have equal bytes. NaN becomes null."""
    if isinstance(values, pa.ExtensionArray):
        values = values.storage
    if pa.types.is_dictionary(values.type):
        return plain(plain(values.dictionary).take(values.indices))
    if pa.types.is_nested(values.type):
        raise InputError(f"An item or a key must be text or a number, not a {values.type}.")
    if values.type in (pa.string_view(), pa.binary_view()):
        return values.cast(pa.large_string() if is_text(values.type) else pa.large_binary())
    if pa.types.is_floating(values.type):
        values = values.cast(pa.float32()) if values.type == pa.float16() else values
        zero = arrays.to_arrow(np.zeros(1)).cast(values.type)[0]  # Adding 0 turns -0.0 into 0.0.
        return without(pc.add(values, zero), pc.is_nan(values))
    return values


def as_text(values: pa.Array) -> pa.Array:
    """The values as text without surrounding white space. Empty text becomes null."""
    texts = pc.ascii_trim(plain(values).cast(pa.large_string()), BLANKS)
    is_empty = pc.equal(texts, arrays.text(""))
    return without(texts, is_empty) if is_empty.true_count else texts


def as_numbers(texts: pa.Array, kind: pa.DataType) -> pa.Array:
    """The numbers that the texts spell. Any other text becomes null."""
    texts = pc.replace_substring_regex(texts, _DECIMAL_COMMA, r"\1.\2")
    return without(texts, pc.invert(pc.match_substring_regex(texts, _NUMBER))).cast(
        kind, safe=False
    )


def is_missing(texts: pa.Array) -> pa.Array:
    return pc.or_(pc.is_null(texts), pc.is_in(texts, arrays.texts(MISSING)))


def with_plain_booleans(texts: pa.Array) -> pa.Array:
    """Spells `True` and `TRUE` as `true`, which is how a boolean column becomes text."""
    is_boolean = pc.is_in(texts, arrays.texts(["True", "TRUE", "False", "FALSE"]))
    return pc.if_else(is_boolean, pc.ascii_lower(texts), texts) if is_boolean.true_count else texts


def as_attributes(name: str, values: pa.Array) -> pa.Array:
    """The items `name=value`."""
    texts = with_plain_booleans(as_text(values))
    return pc.binary_join_element_wise(arrays.text(name), texts, arrays.text("="))


def filtered(values: pa.Array, is_kept: pa.Array) -> pa.Array:
    """Arrow cannot filter text that is held as views, so that is converted first."""
    return values.cast(without_views(values.type)).filter(is_kept)


def without_views(kind: pa.DataType) -> pa.DataType:
    if is_list(kind) and (inner := without_views(kind.value_type)) != kind.value_type:
        return pa.large_list(inner)
    views = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
    return next((plain for view, plain in views.items() if kind == view), kind)


def is_trimmed(texts: pa.Array) -> bool:
    """Whether no value is empty or has any white space, so that `as_text` would change nothing."""
    data, bounds = as_bytes(texts)
    return bool((bounds[1:] > bounds[:-1]).all() and data[:-SLACK].min(initial=255) > ord(" "))


def shown(cell: pa.Scalar, most: int | None = 60) -> object:
    """A cell's value for a message. Bytes that are not UTF-8 are replaced."""
    if is_text(cell.type):
        return cell.as_buffer().to_pybytes().decode(errors="replace")[:most]
    return cell.as_py()


def flags(mask: pa.Array) -> Array:
    """Arrow's booleans as NumPy's. A null becomes false."""
    if mask.null_count:
        mask = pc.and_kleene(mask, pc.is_valid(mask))
    return arrays.to_numpy(mask.cast(pa.uint8())).view(bool)


def list_lengths(lists: pa.Array) -> Array:
    """The length of each list. A null has length 0."""
    sizes = pc.list_value_length(lists).cast(pa.int64())
    return np.where(flags(pc.is_valid(sizes)), arrays.to_numpy(sizes), 0)


def mask(given: Array) -> pa.Array:
    return arrays.to_arrow(given.view(np.uint8)).cast(pa.bool_())


def as_bytes(values: pa.Array) -> tuple[Array, Array]:
    """The bytes of plain values: value i is `data[bounds[i]:bounds[i + 1]]`.

    Returns (data, bounds). The data ends with SLACK spare bytes, which a kernel may read.
    """
    if values.type == pa.bool_():
        values = values.cast(pa.uint8())
    places, buffers = len(values) + 1, values.buffers()
    if values.type in _TEXTS + _BINARIES:
        kind = np.int32 if values.type in (pa.string(), pa.binary()) else np.int64
        bounds = np.frombuffer(buffers[1], kind, values.offset + places)[values.offset :]
    else:
        bounds = np.arange(values.offset, values.offset + places) * values.type.byte_width
    data = arrays.empty(int(bounds[-1] - bounds[0]) + SLACK, np.uint8)
    data[:-SLACK] = np.frombuffer(buffers[-1] or b"", np.uint8)[bounds[0] : bounds[-1]]
    return data, np.subtract(bounds, bounds[0], dtype=np.int64)


def from_bytes(data: Array, bounds: Array, kind: pa.DataType) -> pa.Array:
    if kind in _TEXTS + _BINARIES:
        values = arrays.binaries(bounds, data)
        return values.view(pa.large_string()) if is_text(kind) else values
    stored = pa.uint8() if kind == pa.bool_() else kind
    return pa.Array.from_buffers(stored, len(bounds) - 1, [None, pa.py_buffer(data)]).cast(kind)
