"""Checks the values that a user's algorithm passes. `what` names the value in each message."""

import numbers
from collections.abc import Iterator

import numpy as np

from apriori_kit.arrays import Array
from apriori_kit.errors import InputError
from apriori_kit.kernels.codes import NO_CODE


def describe(value: object) -> str:
    """Says briefly what a wrong value is."""
    if isinstance(value, np.ndarray):
        return f"an array of {value.dtype} with shape {value.shape}"
    if value is None or isinstance(value, str | numbers.Number):
        return f"{value!r:.60}"
    return f"a value of type {type(value).__name__}"


def instance[T](what: str, value: object, expected: type[T], way_out: str = "") -> T:
    if not isinstance(value, expected):
        raise InputError(
            f"{what} must be a {expected.__name__}, and is {describe(value)}. {way_out}".rstrip()
        )
    return value


def function(what: str, value: object) -> None:
    if not callable(value):
        raise InputError(f"{what} must be a function, and is {describe(value)}.")


def iterator(what: str, result: object, expected: str) -> Iterator[object]:
    """Returns an iterator over what a user's function returned."""
    try:
        values: Iterator[object] = iter(result)  # type: ignore[call-overload]
    except TypeError:
        raise InputError(f"{what} must yield {expected}, and gave {describe(result)}.") from None
    return values


def whole_number(what: str, value: object, least: int, most: int | None = None) -> int:
    if isinstance(value, numbers.Real) and float(value).is_integer():
        number = int(float(value))
        if least <= number and (most is None or number <= most):
            return number
    allowed = f"of at least {least}" if most is None else f"from {least} to {most:,}"
    raise InputError(f"{what} must be a whole number {allowed}, and is {describe(value)}.")


def number_array(what: str, value: object) -> Array:
    """Returns the value as an array of numbers or of booleans. Nested lists are accepted."""
    try:
        array = np.asarray(value)
    except ValueError:
        raise InputError(f"{what} must have rows of one length.") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{what} must be an array of numbers, and is {describe(value)}.")
    return array


def matrix(what: str, value: object) -> Array:
    array = number_array(what, value)
    if array.ndim != 2 or array.shape[1] == 0 or array.dtype == bool:
        raise InputError(
            f"{what} must be a matrix of codes with a row for each itemset, and is "
            f"{describe(array)}. For single items, use codes.reshape(-1, 1)."
        )
    return array


def as_uint32(what: str, array: Array) -> Array:
    """Converts an array to the form that kernels read, unless that would change a value."""
    is_valid = (array >= 0) & (array < np.int64(NO_CODE))
    if array.dtype.kind == "f":
        is_valid &= array == np.floor(array)
    if not is_valid.all():
        raise InputError(
            f"{what} must be whole numbers from 0 to {NO_CODE - 1:,}, "
            f"and one is {array[~is_valid][0]}."
        )
    return np.require(array, np.uint32, ["C_CONTIGUOUS", "ALIGNED", "ENSUREARRAY"])


def codes_exist(what: str, items: Array, codes: int) -> None:
    if items.size and items.max() >= codes:
        raise InputError(
            f"The code {items.max()} in {what} is out of range: this run's items have the codes "
            f"0 to {codes - 1}. Use the codes from frequent_items, and not the items' own values."
        )


def codes_rise(what: str, items: Array) -> None:
    is_wrong = items[:, 1:] <= items[:, :-1]
    if is_wrong.any():
        row = is_wrong.any(axis=1).argmax()
        raise InputError(
            f"The codes do not rise within row {row} of {what}: {items[row].tolist()}. "
            "Sort each row with np.sort(items, axis=1), and give no code twice."
        )


def rows_are_sorted(what: str, items: Array) -> None:
    earlier, later = items[:-1], items[1:]
    first_difference = np.arange(len(later)), (earlier != later).argmax(axis=1)
    is_wrong = earlier[first_difference] >= later[first_difference]
    if not is_wrong.any():
        return
    row = is_wrong.argmax()
    one, other = earlier[row].tolist(), later[row].tolist()
    fault = f"The rows of {what} are not sorted: {one} comes before {other}"
    if one == other:
        fault = f"The itemset {one} is repeated in {what}"
    raise InputError(
        f"{fault}, at rows {row} and {row + 1}. "
        "np.unique(items, axis=0) sorts the rows and drops repeats."
    )
