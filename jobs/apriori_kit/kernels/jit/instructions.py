"""Provides the CPU instructions that Numba has no name for, and a hash function.

A lane is one of the 32-bit elements of a vector. This is the only module that uses llvmlite.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from apriori_kit.kernels.jit.compiler import inlined
from apriori_kit.kernels.jit.numba_internals import (
    array_data,
    call_python,
    counted_loop,
    declare_function,
    has_cpu_feature,
    new_variable,
    no_value,
)

_WORD = ir.IntType(64)
_INT = ir.IntType(32)
_ADDRESS = ir.IntType(8).as_pointer()

# A vector holds LANES codes, or WIDE 64-bit words. An array that is read or written by vectors
# needs LANES spare codes at its end, which are called its slack.
LANES = 16
_VECTOR = ir.VectorType(_INT, LANES)
WIDE = LANES // 2
_WORDS = ir.VectorType(_WORD, WIDE)

signed = cast(Callable[[Any], int], np.int64)

# This is 2**64 divided by the golden ratio, the usual multiplier of a hash.
GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    return builder.gep(array_data(context, builder, kind, array), [index])


def _vector_at(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    return builder.bitcast(_address(context, builder, kind, array, index), _VECTOR.as_pointer())


def _count_ones(typing: Any, word: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), build


def _trailing_zeros(typing: Any, word: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.uint64), build


def _load_word(typing: Any, array: Any, index: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, array, *arguments)
        return builder.load(builder.bitcast(address, _WORD.as_pointer()), align=1)

    return types.uint64(array, types.int64), build


def _prefetch(typing: Any, array: Any, index: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.bitcast(_address(context, builder, array, *arguments), _ADDRESS)
        kind = ir.FunctionType(ir.VoidType(), [_ADDRESS, _INT, _INT, _INT])
        function = declare_function(builder, kind, "llvm.prefetch.p0")
        read, keep_close, data = _INT(0), _INT(3), _INT(1)
        builder.call(function, [address, read, keep_close, data])
        return no_value(context)

    return types.void(array, types.int64), build


def _broadcast(builder: Any, code: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), builder.trunc(code, _INT), _INT(0))
    return builder.shuffle_vector(first, first, _VECTOR(None))


def _lanes_below(typing: Any, array: Any, index: Any, code: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = builder.load(_vector_at(context, builder, array, *arguments[:2]), align=4)
        below = builder.icmp_unsigned("<", lanes, _broadcast(builder, arguments[2]))
        return builder.zext(builder.bitcast(below, ir.IntType(LANES)), _WORD)

    return types.int64(array, types.int64, types.int64), build


def _copy_lanes(typing: Any, source: Any, start: Any, target: Any, at: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = builder.load(_vector_at(context, builder, source, *arguments[:2]), align=4)
        builder.store(lanes, _vector_at(context, builder, target, *arguments[2:]), align=4)
        return no_value(context)

    return types.void(source, types.int64, target, types.int64), build


def _fill_lanes(typing: Any, array: Any, index: Any, code: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _vector_at(context, builder, array, *arguments[:2])
        builder.store(_broadcast(builder, arguments[2]), address, align=4)
        return no_value(context)

    return types.void(array, types.int64, types.int64), build


def _pick_lanes(typing: Any, source: Any, start: Any, picked: Any, target: Any, at: Any) -> Any:
    signature = types.void(source, types.int64, types.int64, target, types.int64)

    def one_by_one(source: Any, start: int, picked: int, target: Any, at: int) -> None:
        while picked:
            target[at] = source[start + trailing_zeros(np.uint64(picked))]
            picked, at = picked & (picked - 1), at + 1

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if not has_cpu_feature(context, "avx512f"):
            return call_python(context, builder, one_by_one, signature, arguments)
        lanes = builder.load(_vector_at(context, builder, source, *arguments[:2]), align=4)
        flags = ir.VectorType(ir.IntType(1), LANES)
        mask = builder.bitcast(builder.trunc(arguments[2], ir.IntType(LANES)), flags)
        kind = ir.FunctionType(_VECTOR, [_VECTOR, _VECTOR, flags])
        name = f"llvm.x86.avx512.mask.compress.v{LANES}i32"
        compress = declare_function(builder, kind, name)
        packed = builder.call(compress, [lanes, lanes, mask])
        builder.store(packed, _vector_at(context, builder, target, *arguments[3:]), align=4)
        return no_value(context)

    return signature, build


def _intersect_wide(
    typing: Any, words: Any, one: Any, other: Any, both: Any, shifts: Any, width: Any
) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def declare(name: str, result: Any) -> Any:
            kind = ir.FunctionType(result, [_WORDS])
            return declare_function(builder, kind, f"llvm.{name}.v{WIDE}i64")

        array, *starts, stop = arguments
        total = new_variable(builder, _WORDS(None))
        with counted_loop(builder, _WORD(0), stop, _WORD(WIDE)) as (index, _):
            places = (
                _address(context, builder, words, array, builder.add(s, index)) for s in starts
            )
            left, right, result, shift = (builder.bitcast(p, _WORDS.as_pointer()) for p in places)
            shared = builder.and_(builder.load(left, align=8), builder.load(right, align=8))
            builder.store(shared, result, align=8)
            ones = builder.call(declare("ctpop", _WORDS), [shared])
            weighed = builder.shl(ones, builder.load(shift, align=8))
            builder.store(builder.add(builder.load(total), weighed), total)
        return builder.call(declare("vector.reduce.add", _WORD), [builder.load(total)])

    return types.int64(words, *[types.int64] * 5), build


count_ones = intrinsic(_count_ones)
trailing_zeros = intrinsic(_trailing_zeros)
# load_word(array, index) reads the eight bytes from array[index] on, aligned or not.
load_word = intrinsic(_load_word)
# prefetch(array, index) asks the CPU to cache an element. It is harmless past the array's end.
prefetch = intrinsic(_prefetch)
# lanes_below(array, index, code) returns a mask whose bit i is set if array[index + i] < code.
lanes_below = intrinsic(_lanes_below)
# copy_lanes(source, start, target, at) copies one vector.
copy_lanes = intrinsic(_copy_lanes)
# fill_lanes(array, index, code) writes the code LANES times.
fill_lanes = intrinsic(_fill_lanes)
# pick_lanes(source, start, picked, target, at) copies the lanes whose bits are set in `picked`, and
# leaves no gaps. It is one instruction with AVX-512, and a loop on any other CPU.
pick_lanes = intrinsic(_pick_lanes)
# intersect_wide does what `bitmaps.intersect` does, WIDE words at a time.
intersect_wide = intrinsic(_intersect_wide)


@inlined
def scramble(word: np.uint64) -> np.uint64:
    """Hashes a word with SplitMix64's finaliser, in which every bit affects every other."""
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))
